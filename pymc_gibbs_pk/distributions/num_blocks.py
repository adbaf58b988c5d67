"""The number of blocks K_n: the first draw's block, and the new blocks after it."""

from typing import Any

import pytensor.tensor as pt
from pymc.distributions.distribution import Discrete
from pytensor.tensor import TensorVariable

from .._kernels import draws
from .._ops import as_float
from ..priors import GibbsPrior
from .gibbs import GibbsDistribution, GibbsRV, observed_counts
from .new_blocks import new_blocks_log_tail, new_blocks_logp


class NumBlocksRV(GibbsRV):
    name = "num_blocks"
    signature = "(),(),()->()"
    dtype = "int64"
    _print_name = ("NumBlocks", r"\operatorname{NumBlocks}")
    draw = draws.num_blocks

    def logp(self, value: TensorVariable, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        (n,) = counts
        return new_blocks_logp(as_float(value) - 1, prior, 1, 1, n - 1)

    def log_tail(
        self, upper: bool, value: TensorVariable, prior: GibbsPrior, *counts: Any
    ) -> TensorVariable:
        (n,) = counts
        return new_blocks_log_tail(upper, as_float(value) - 1, prior, 1, 1, n - 1)

    def support_point(self, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        return pt.round(prior.mean_blocks(*counts))


class NumBlocks(GibbsDistribution, Discrete):
    r"""The number of blocks :math:`K_n` among n draws.

    .. math::

        P(K_n = k) = V(n, k) \, S_\alpha(n, k)

    ========  ==============================
    Support   :math:`k \in \{1, \ldots, n\}`
    Mean      ``prior.mean_blocks(n)``
    Variance  ``prior.variance_blocks(n)``
    ========  ==============================

    Parameters
    ----------
    prior : GibbsPrior
    n : tensor_like of int
        Number of draws (n >= 1).

    Examples
    --------
    .. code-block:: python

        with pm.Model():
            prior = gpk.NGG(alpha=pm.Beta("alpha", 2, 2), beta=pm.LogNormal("beta", 0, 3))
            gpk.NumBlocks("k", prior, n=[100, 1000, 10_000], observed=[31, 118, 402])
    """

    rv_type = NumBlocksRV

    def __new__(cls, name: str, *args: Any, observed: Any = None, **kwargs: Any) -> TensorVariable:
        return super().__new__(cls, name, *args, observed=observed_counts(observed), **kwargs)

    @classmethod
    def dist(cls, prior: GibbsPrior, n: Any, **kwargs: Any) -> TensorVariable:
        return cls._dist(prior, n, **kwargs)
