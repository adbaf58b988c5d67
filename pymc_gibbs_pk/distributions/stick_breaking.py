"""The weights of the random measure, in size-biased order."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.multivariate import SimplexContinuous
from pytensor.graph import Constant
from pytensor.tensor import TensorVariable

from .._kernels import draws
from .._ops import as_float
from ..priors import GibbsPrior
from .gibbs import GibbsDistribution, GibbsRV

MAX_STICKS = 10**7


class StickBreakingWeightsRV(GibbsRV):
    name = "gibbs_stick_breaking_weights"
    signature = "(),(),()->(weights)"
    dtype = "float64"
    _print_name = ("StickBreakingWeights", r"\operatorname{StickBreakingWeights}")
    draw = draws.sticks

    def core_shape(self, length: Any) -> tuple[Any, ...]:
        return (length + 1,)

    def logp(self, value: TensorVariable, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        (count,) = counts
        possible = (value > 0).all(-1) & pt.isclose(value.sum(-1), 1)
        possible &= pt.eq(value.shape[-1], count + 1)
        weights = pt.switch(possible[..., None], as_float(value), 1 / (count[..., None] + 1))
        # Summed from the end: one minus the weights so far would cancel.
        log_left = pt.log(pt.cumsum(weights[..., ::-1], axis=-1))[..., ::-1]
        logp = prior._log_stick_factor(log_left[..., -1], count) - log_left[..., :-1].sum(-1)
        logp -= prior.alpha * pt.log(weights[..., :-1]).sum(-1) + count * pt.gammaln(
            1 - prior.alpha
        )
        return prior.check(pt.switch(possible, logp, -np.inf))

    def support_point(self, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        """Each stick breaks at the first one's mean, short of making the remainder tiny."""
        count = counts[0].squeeze()
        kept = pt.clip(prior.discovery_probability(1, 1), pt.exp(-10 / count), 1 - 1e-12)[..., None]
        index = pt.arange(count + 1)
        return kept**index * pt.switch(index < count, 1 - kept, 1)


class StickBreakingWeights(GibbsDistribution, SimplexContinuous):
    r"""The weights of the first K blocks to appear, followed by the remainder.

    With :math:`r_i = 1 - p_1 - \ldots - p_i`, and a factor g that is the prior's own,

    .. math::

        f(p_1, \ldots, p_K) = g(r_K)
            \prod_{i=1}^K \frac{p_i^{-\alpha}}{\Gamma(1 - \alpha) \, r_{i-1}}

    The density is exact, but a mixture on these weights puts all later blocks in one component.
    The remainder falls only like :math:`K^{1 - 1/\alpha}`: at β = 1 and K = 20 it averages about
    0.15% for α = 0.25, 9% for α = 0.5 and 44% for α = 0.75. See `remainder`. Sorted, the weights
    that exceed the remainder are the largest atoms of the whole measure.

    ========  =========================================
    Support   the simplex of K + 1 positive weights
    ========  =========================================

    Parameters
    ----------
    prior : GibbsPrior
    K : int
        Number of sticks (1 <= K <= 1e7).

    Examples
    --------
    .. code-block:: python

        with pm.Model():
            w = gpk.StickBreakingWeights("w", gpk.NGG(0.25, beta=1), K=10)
            mu = pm.Normal("mu", 0, 3, shape=11)
            pm.Mixture("y", w, pm.Normal.dist(mu, 1), observed=[-2.1, -1.8, 3.0])
    """

    rv_type = StickBreakingWeightsRV

    @classmethod
    def dist(cls, prior: GibbsPrior, K: Any, **kwargs: Any) -> TensorVariable:
        count = as_float(K)
        literal = isinstance(count, Constant)
        if count.ndim or (literal and not (1 <= count.data <= MAX_STICKS and count.data % 1 == 0)):
            raise ValueError(f"K must be one whole number from 1 to {MAX_STICKS:.0e}")
        return cls._dist(prior, count, **kwargs)

    @classmethod
    def remainder(
        cls, prior: GibbsPrior, K: int, draws: int = 1000, random_seed: Any = None
    ) -> np.ndarray:
        """Prior draws of the mass that K sticks leave over, to choose K by."""
        return pm.draw(cls.dist(prior, K)[..., -1], draws, random_seed=random_seed)
