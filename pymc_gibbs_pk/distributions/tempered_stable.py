"""The tempered stable law: the total mass of an NGG measure."""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pymc.distributions.continuous import PositiveContinuous
from pymc.distributions.dist_math import check_icdf_value, check_parameters
from pytensor.tensor import TensorVariable

from .._kernels import stable_draws
from .._kernels.jit import Kernel
from .._ops import KernelRV, as_float, stable
from .._tensors import is_positive


def _check(
    expression: TensorVariable, alpha: Any, delta: Any, gamma: Any, as_logp: bool = True
) -> TensorVariable:
    for condition, message in (
        ((alpha > 0) & (alpha < 1), "0 < alpha < 1"),
        (is_positive(delta), "delta > 0"),
        ((gamma >= 0) & (delta * gamma < np.inf), "0 <= gamma < inf"),
    ):
        expression = check_parameters(
            expression, condition, msg=message, can_be_replaced_by_ninf=as_logp
        )
    return expression


def _parameters(
    alpha: Any, delta: Any = None, gamma: Any = None, mu: Any = None, sigma: Any = None
) -> tuple[TensorVariable, TensorVariable, TensorVariable]:
    """α, δ and γ, from either form."""
    alpha, given = as_float(alpha), [x is not None for x in (delta, gamma, mu, sigma)]
    if given == [True, True, False, False]:
        return alpha, as_float(delta), as_float(gamma)
    if given != [False, False, True, True]:
        raise ValueError("TemperedStable takes either delta and gamma, or mu and sigma")
    mu, sigma = as_float(mu), as_float(sigma)
    log_beta = pt.log1p(-alpha) - pt.log(alpha) + 2 * pt.log(mu / sigma)
    log_delta = alpha * pt.log(mu / (2 * alpha)) + (1 - alpha) * log_beta
    delta = check_parameters(pt.exp(log_delta), is_positive(mu), msg="mu > 0")
    delta = check_parameters(delta, is_positive(sigma), msg="sigma > 0")
    return alpha, delta, pt.exp(log_beta - log_delta)


class TemperedStableRV(KernelRV):
    name = "tempered_stable"
    signature = "(),(),()->()"
    dtype = "float64"
    _print_name = ("TemperedStable", r"\operatorname{TemperedStable}")

    @property
    def kernel(self) -> Kernel:
        return stable_draws.draw


class TemperedStable(PositiveContinuous):
    r"""Tempered (exponentially tilted) positive stable distribution.

    With :math:`f_{\alpha,\delta}` the stable density, whose Laplace exponent is δ (2s)^α,

    .. math::

        f(t \mid \alpha, \delta, \gamma) =
            e^{\delta\gamma - \gamma^{1/\alpha} t / 2} f_{\alpha,\delta}(t)

    It is the stable law at γ = 0, the inverse Gaussian at α = 1/2, and tends to the gamma law as
    α goes to 0. It is also the Tweedie law with power above 2.

    ========  ===========================================================
    Support   :math:`t \in (0, \infty)`
    Mean      :math:`2 \alpha \delta \gamma^{1 - 1/\alpha}`
    Variance  :math:`4 \alpha (1 - \alpha) \delta \gamma^{1 - 2/\alpha}`
    ========  ===========================================================

    Parameters
    ----------
    alpha : tensor_like of float
        Stability index (0 < alpha < 1).
    delta, gamma : tensor_like of float, optional
        Scale (delta > 0) and tempering (gamma >= 0).
    mu, sigma : tensor_like of float, optional
        Mean and standard deviation (both > 0), in place of `delta` and `gamma`.

    Examples
    --------
    .. code-block:: python

        with pm.Model():
            alpha, mu = pm.Beta("alpha", 2, 2), pm.LogNormal("mu", 0, 1)
            gpk.TemperedStable("t", alpha, mu=mu, sigma=1, observed=[0.4, 0.9, 2.7])
    """

    rv_op = TemperedStableRV()

    @classmethod
    def dist(
        cls,
        alpha: Any,
        delta: Any = None,
        gamma: Any = None,
        *,
        mu: Any = None,
        sigma: Any = None,
        **kwargs: Any,
    ) -> TensorVariable:
        return super().dist(_parameters(alpha, delta, gamma, mu, sigma), **kwargs)

    @staticmethod
    def support_point(rv: Any, size: Any, alpha: Any, delta: Any, gamma: Any) -> TensorVariable:
        """The mean, with β held at one or more: below that, the mean is far out in the tail."""
        log_beta = pt.log(pt.maximum(delta * gamma, 1))
        log_point = pt.log(2 * alpha) + log_beta + (pt.log(delta) - log_beta) / alpha
        return pt.full(rv.shape, pt.exp(pt.clip(log_point, -700, 700)))

    @staticmethod
    def logp(value: Any, alpha: Any, delta: Any, gamma: Any) -> TensorVariable:
        return _check(stable.LOG_DENSITY.apply(value, alpha, delta, gamma), alpha, delta, gamma)

    @staticmethod
    def logcdf(value: Any, alpha: Any, delta: Any, gamma: Any) -> TensorVariable:
        return _check(stable.LOG_TAIL.apply(0, value, alpha, delta, gamma), alpha, delta, gamma)

    @staticmethod
    def logccdf(value: Any, alpha: Any, delta: Any, gamma: Any) -> TensorVariable:
        return _check(stable.LOG_TAIL.apply(1, value, alpha, delta, gamma), alpha, delta, gamma)

    @staticmethod
    def icdf(value: Any, alpha: Any, delta: Any, gamma: Any) -> TensorVariable:
        quantile = check_icdf_value(stable.QUANTILE.apply(value, alpha, delta, gamma), value)
        return _check(quantile, alpha, delta, gamma, as_logp=False)

    @staticmethod
    def mean(alpha: Any, delta: Any, gamma: Any) -> TensorVariable:
        """The mean, which is infinite at γ = 0."""
        alpha, delta, gamma = _parameters(alpha, delta, gamma)
        return _check(2 * alpha * delta * gamma ** (1 - 1 / alpha), alpha, delta, gamma)

    @staticmethod
    def variance(alpha: Any, delta: Any, gamma: Any) -> TensorVariable:
        """The variance, which is infinite at γ = 0."""
        alpha, delta, gamma = _parameters(alpha, delta, gamma)
        variance = 4 * alpha * (1 - alpha) * delta * gamma ** (1 - 2 / alpha)
        return _check(variance, alpha, delta, gamma)

    @staticmethod
    def laplace_exponent(s: Any, alpha: Any, delta: Any, gamma: Any) -> TensorVariable:
        """-log E[exp(-sT)] = δ ((γ^(1/α) + 2s)^α - γ), for s >= 0."""
        s, (alpha, delta, gamma) = as_float(s), _parameters(alpha, delta, gamma)
        # expm1: cancels when s is small. In logs: γ^(1/α) overflows when α is small.
        both = (gamma > 0) & (s > 0)
        log_ratio = pt.log(2 * pt.switch(both, s, 1)) - pt.log(pt.switch(both, gamma, 1)) / alpha
        tilted = gamma * pt.expm1(alpha * pt.softplus(log_ratio))
        untilted = (2 * pt.switch(both, 1, s)) ** alpha
        return _check(delta * pt.switch(both, tilted, untilted), alpha, delta, gamma)

    @staticmethod
    def levy_density(x: Any, alpha: Any, delta: Any, gamma: Any) -> TensorVariable:
        r"""The intensity of jumps of size x > 0.

        .. math::

            \frac{\delta 2^\alpha \alpha}{\Gamma(1 - \alpha)}
                x^{-1-\alpha} e^{-\gamma^{1/\alpha} x / 2}
        """
        x, (alpha, delta, gamma) = as_float(x), _parameters(alpha, delta, gamma)
        log_x = pt.log(pt.switch(x > 0, x, 1))
        log_scale = pt.log(alpha * delta * 2**alpha) - pt.gammaln(1 - alpha)
        density = pt.exp(log_scale - (1 + alpha) * log_x - gamma ** (1 / alpha) * x / 2)
        return _check(pt.switch(x > 0, density, 0), alpha, delta, gamma)

    @staticmethod
    def from_tweedie(p: Any, mu: Any, phi: Any) -> dict[str, TensorVariable]:
        """`alpha`, `delta` and `gamma` of the Tweedie law with mean μ and variance φ μ^p, p > 2.

        Use it as ``TemperedStable("t", **TemperedStable.from_tweedie(p, mu, phi))``.
        """
        p, mu, phi = as_float(p), as_float(mu), as_float(phi)
        alpha = check_parameters((p - 2) / (p - 1), p > 2, msg="p > 2")
        sigma = check_parameters(pt.sqrt(phi) * mu ** (p / 2), is_positive(phi), msg="phi > 0")
        return dict(
            zip(("alpha", "delta", "gamma"), _parameters(alpha, mu=mu, sigma=sigma), strict=True)
        )
