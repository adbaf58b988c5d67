"""The normalised generalised gamma prior and its named cases."""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pytensor.tensor import TensorVariable

from .._kernels import ngg
from .._kernels.family import Family
from .._ops import KernelOp, as_float, stable
from .._tensors import is_positive
from .base import GibbsPrior

_LOG_INTEGRAL = KernelOp(ngg.log_integral, wrt=3)


class NGG(GibbsPrior):
    r"""Normalised generalised gamma prior: the exponentially tilted Poisson-Kingman model.

    .. math::

        V(n, k) = \frac{(\alpha\beta)^k}{\Gamma(n)} \int_0^\infty
            u^{n-1} (1 + u)^{k\alpha - n} e^{-\beta((1 + u)^\alpha - 1)} \, du

    Give exactly one of `beta`, the pair `delta` and `gamma`, or `theta`. A partition depends on
    δ and γ only through β = δγ, so partitions alone teach nothing about δ / γ.

    Parameters
    ----------
    alpha : tensor_like of float
        Discount (0 < alpha < 1). The number of blocks grows like n^α.
    beta : tensor_like of float, optional
        Tilt (beta >= 0).
    delta, gamma : tensor_like of float, optional
        Scale (delta > 0) and tempering (gamma >= 0) of the total mass.
    theta : tensor_like of float, optional
        αβ (theta >= 0). As α goes to 0 the prior becomes ``DirichletProcess(theta)``, so this form
        samples best when α may be small.

    Examples
    --------
    .. code-block:: python

        with pm.Model():
            prior = gpk.NGG(alpha=pm.Beta("alpha", 2, 2), beta=pm.LogNormal("beta", 0, 3))
            gpk.BlockSizes("genes", prior, observed=gpk.datasets.naegleria("aerobic"))
    """

    kernels = Family(
        ngg.is_valid,
        ngg.log_weight,
        ngg.forecast,
        ngg.draw_log_rate,
        log_reduced_weight=ngg.log_reduced_weight,
    )
    parameter_name = "beta"

    def __init__(
        self,
        alpha: Any,
        beta: Any = None,
        *,
        delta: Any = None,
        gamma: Any = None,
        theta: Any = None,
    ) -> None:
        given = [x is not None for x in (beta, delta, gamma, theta)]
        if given == [False, True, True, False]:
            delta, gamma = as_float(delta), as_float(gamma)
            beta = check_parameters(delta * gamma, is_positive(delta), msg="delta > 0")
            beta = check_parameters(beta, gamma >= 0, msg="gamma >= 0")
        elif given == [False, False, False, True]:
            alpha, theta = as_float(alpha), as_float(theta)
            # In logs: the gradient of a quotient squares α, which may underflow.
            beta = check_parameters(
                pt.exp(pt.log(theta) - pt.log(alpha)), theta >= 0, msg="theta >= 0"
            )
        elif given != [True, False, False, False]:
            raise ValueError("NGG takes exactly one of: beta; delta and gamma; theta")
        super().__init__(alpha, beta)

    @property
    def beta(self) -> TensorVariable:
        return self.parameter

    @property
    def theta(self) -> TensorVariable:
        return self.alpha * self.beta

    def check(self, expression: TensorVariable) -> TensorVariable:
        expression = check_parameters(
            expression, self.alpha > 0, self.alpha < 1, msg="0 < alpha < 1"
        )
        return check_parameters(
            expression, self.beta >= 0, self.beta < np.inf, msg="0 <= beta < inf"
        )

    def _log_stick_factor(
        self, log_remainder: TensorVariable, count: TensorVariable
    ) -> TensorVariable:
        n, rise = count * self.alpha, self.beta * pt.expm1(-self.alpha * log_remainder)
        log_v = _LOG_INTEGRAL.apply(count, n, self.alpha, self.beta + rise)
        log_v += pt.gammaln(count) - pt.gammaln(n)
        return (n - 1) * log_remainder - rise + log_v

    # S = δ (2 / T)^α, so the law of S is that of T = 2 with δ = S. No power 1 / α can overflow.

    def _log_diversity_density(self, s: TensorVariable) -> TensorVariable:
        return stable.LOG_DENSITY.apply(2, self.alpha, s, self.beta / s) - pt.log(
            self.alpha * s / 2
        )

    def _log_diversity_tail(self, s: TensorVariable, upper: bool) -> TensorVariable:
        return stable.LOG_TAIL.apply(1 - upper, 2, self.alpha, s, self.beta / s)


class NormalizedInverseGaussian(NGG):
    """Normalised inverse Gaussian prior: ``NGG(0.5, beta)``.

    Parameters
    ----------
    beta : tensor_like of float
        Tilt (beta >= 0).
    """

    def __init__(self, beta: Any) -> None:
        super().__init__(0.5, beta)


class NormalizedStable(NGG):
    """Normalised stable prior: ``NGG(alpha, 0)``, which is also ``PitmanYor(alpha, 0)``.

    Parameters
    ----------
    alpha : tensor_like of float
        Discount (0 < alpha < 1).
    """

    def __init__(self, alpha: Any) -> None:
        super().__init__(alpha, 0.0)
