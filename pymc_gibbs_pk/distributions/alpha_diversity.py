"""The limit of K_n / n^α."""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pymc.distributions.continuous import PositiveContinuous
from pytensor.tensor import TensorVariable

from .._kernels import draws
from .._tensors import is_positive
from ..priors import GibbsPrior
from .gibbs import GibbsDistribution, GibbsRV


class AlphaDiversityRV(GibbsRV):
    name = "alpha_diversity"
    signature = "(),()->()"
    dtype = "float64"
    _print_name = ("AlphaDiversity", r"\operatorname{AlphaDiversity}")
    draw = draws.diversity

    def logp(self, value: TensorVariable, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        inside = is_positive(value)
        logp = prior._log_diversity_density(pt.switch(inside, value, np.float64(1)))
        return prior.check(pt.switch(inside, logp, -np.inf))

    def log_tail(
        self, upper: bool, value: TensorVariable, prior: GibbsPrior, *counts: Any
    ) -> TensorVariable:
        inside = is_positive(value)
        tail = prior._log_diversity_tail(pt.switch(inside, value, np.float64(1)), upper)
        return prior.check(
            pt.switch(inside, tail, pt.switch(pt.eq(value <= 0, int(upper)), 0, -np.inf))
        )

    def support_point(self, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        """About the mean: the chance of a new block, α K_n / n, falls like α S n^(α-1)."""
        m = 1e15 - 1
        return prior.discovery_probability(1, 1, m) * m ** (1 - prior.alpha) / prior.alpha


class AlphaDiversity(GibbsDistribution, PositiveContinuous):
    r"""The α-diversity S, the almost sure limit of :math:`K_n / n^\alpha`.

    For a total mass T it is :math:`S = \delta \, 2^\alpha \, T^{-\alpha}`. Under the NGG, with f
    the standard stable density,

    .. math::

        f_S(s) = e^{\beta - (\beta / s)^{1/\alpha}} \frac{f(s^{-1/\alpha})}{\alpha s^{1 + 1/\alpha}}

    A Dirichlet process has none, and under `PoissonKingman` it is not random.

    ========  ==========================
    Support   :math:`s \in (0, \infty)`
    ========  ==========================

    Parameters
    ----------
    prior : GibbsPrior
        An `NGG`, or a `PitmanYor` with alpha > 0.

    Examples
    --------
    .. code-block:: python

        pm.draw(gpk.AlphaDiversity.dist(gpk.NGG(0.5, beta=1)), 100)
    """

    rv_type = AlphaDiversityRV

    @classmethod
    def dist(cls, prior: GibbsPrior, **kwargs: Any) -> TensorVariable:
        rv = cls._dist(prior, **kwargs)
        prior._check_has_diversity()
        return rv
