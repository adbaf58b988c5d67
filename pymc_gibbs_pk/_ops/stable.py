"""The tempered stable law's Ops, which the α-diversity uses too."""

from .._kernels import stable, stable_tails
from .kernel_op import KernelOp

LOG_DENSITY = KernelOp(stable.log_density, wrt=4, batch=stable.log_densities)
LOG_TAIL = KernelOp(stable_tails.log_tail, wrt=4)
QUANTILE = KernelOp(stable_tails.quantile, wrt=4, exact=False)
