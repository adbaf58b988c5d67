"""The bridge from a kernel to PyTensor, for the C, numba and JAX backends."""

from importlib import import_module

import wrapt

from .kernel_op import KernelOp, as_float
from .random_op import KernelRV, draw_array
from .rowwise_op import RowwiseOp

__all__ = ["KernelOp", "KernelRV", "RowwiseOp", "as_float", "draw_array"]

# Importing PyTensor's JAX dispatch is slow and turns on x64 globally, so wait until it is used.
wrapt.register_post_import_hook(
    lambda _: import_module(f"{__name__}.jax_support"), "pytensor.link.jax.dispatch"
)
wrapt.register_post_import_hook(
    lambda _: import_module(f"{__name__}.numba_support"), "pytensor.link.numba.dispatch"
)
