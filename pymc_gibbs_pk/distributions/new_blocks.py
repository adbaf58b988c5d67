"""The number of new blocks in further draws."""

from typing import Any

import pytensor.tensor as pt
from pymc.distributions.distribution import Discrete
from pytensor.tensor import TensorVariable

from .._kernels import blocks, draws
from .._ops import KernelOp
from .._tensors import check_counts
from ..priors import GibbsPrior
from .gibbs import GibbsDistribution, GibbsRV, observed_counts


def new_blocks_logp(value: Any, prior: GibbsPrior, n: Any, k: Any, m: Any) -> TensorVariable:
    op = KernelOp(blocks.log_pmf, prior.kernels, wrt=2)
    return check_counts(prior._apply(op, value, n, k, m), n, k, m)


def new_blocks_log_tail(
    upper: bool, value: Any, prior: GibbsPrior, n: Any, k: Any, m: Any
) -> TensorVariable:
    op = KernelOp(blocks.log_tail, prior.kernels, wrt=2)
    return check_counts(prior._apply(op, float(upper), value, n, k, m), n, k, m)


class NewBlocksRV(GibbsRV):
    name = "new_blocks"
    signature = "(),(),(),(),()->()"
    dtype = "int64"
    _print_name = ("NewBlocks", r"\operatorname{NewBlocks}")
    draw = draws.new_blocks
    logp = staticmethod(new_blocks_logp)
    log_tail = staticmethod(new_blocks_log_tail)

    def support_point(self, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        return pt.round(prior.expected_new_blocks(*counts))


class NewBlocks(GibbsDistribution, Discrete):
    r"""The number of new blocks in m further draws, given k blocks in the first n.

    .. math::

        P(j) = \frac{V(n + m, k + j)}{V(n, k)} \frac{m!}{j! \, \alpha^j}
            [z^m] \, (1 - (1 - z)^\alpha)^j (1 - z)^{-(n - k\alpha)}

    ========  ======================================
    Support   :math:`j \in \{0, \ldots, m\}`
    Mean      ``prior.expected_new_blocks(n, k, m)``
    ========  ======================================

    Parameters
    ----------
    prior : GibbsPrior
    n, k : tensor_like of int
        Draws and blocks so far (n >= k >= 1).
    m : tensor_like of int
        Further draws (m >= 0).

    Examples
    --------
    .. code-block:: python

        pm.draw(gpk.NewBlocks.dist(gpk.NGG(0.67, beta=69), n=959, k=473, m=1000), 100)
    """

    rv_type = NewBlocksRV

    def __new__(cls, name: str, *args: Any, observed: Any = None, **kwargs: Any) -> TensorVariable:
        return super().__new__(cls, name, *args, observed=observed_counts(observed), **kwargs)

    @classmethod
    def dist(cls, prior: GibbsPrior, n: Any, k: Any, m: Any, **kwargs: Any) -> TensorVariable:
        return cls._dist(prior, n, k, m, **kwargs)
