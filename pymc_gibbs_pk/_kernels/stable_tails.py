"""The tempered stable law's two tails and its quantiles."""

import math
from typing import Any

import numpy as np

from . import parabola, wright
from .jit import jit
from .roots import newton
from .special import log1mexp, reciprocal, sigmoid
from .stable import (
    LOG_2,
    is_concentrated,
    is_valid,
    kappa_at,
    log_density,
    log_over_mean,
    make_law,
    rate,
)

LOG_RANGE = 746.0  # of the positive floats


@jit
def _bromwich(alpha: float, contour: wright.Path, pole: float) -> tuple[float, float, float, float]:
    """Trapezoid sums for the cdf, the density, and the cdf's partials in log s and α.

    The cdf's integrand has a pole at log(ζ / μ) = `pole`; the partials' integrands do not.
    """
    _, m, _, _, frequency, flat = contour
    step, pole_rise = 2.0 * math.pi / frequency, math.expm1(min(pole, 300.0))
    pole_power = math.expm1(alpha * pole)
    pole_moment = pole * math.exp(alpha * pole) if pole > -np.inf else 0.0
    mass = density = d_log_s = d_alpha = 0.0
    for i in range(parabola.MAX_NODES):
        v = (i + 0.5) * step
        delta, rise = wright.node(v)
        excess, power = wright.bulge(delta, rise, alpha)
        linear, residual = parabola.OFFSET * rise, m * excess
        full, reduced = parabola.weights(linear, residual, flat)
        factor = complex(1.0, v) * reciprocal(rise - pole_rise)
        mass += (factor * reduced).real
        density += (complex(1.0, v) * reduced).real
        d_log_s -= (factor * full * (alpha * power - pole_power)).real
        d_alpha -= (factor * full * (delta * (1.0 + alpha * power) - pole_moment)).real
        if parabola.has_ended(linear, residual, flat):
            break
    unit = 2.0 / math.pi * step
    return unit * mass, unit * density, unit * (m / alpha) * d_log_s, unit * (m / alpha) * d_alpha


@jit
def _real_bulge(delta: float, alpha: float) -> float:
    """`wright.bulge` on the real axis, down to δ = -inf."""
    if alpha > 0.5:
        gap = 1.0 - alpha
        return (math.exp(alpha * delta) * math.expm1(gap * delta) - gap * math.expm1(delta)) / alpha
    return math.expm1(delta) - math.expm1(alpha * delta) / alpha


@jit
def _smaller_tail(
    mass: float, log_scale: float, pole: float, slope: float, alpha: float, contour: wright.Path
) -> tuple[bool, float]:
    """Whether the upper tail is the smaller, and that tail in the unit exp(`log_scale`).

    The sum `mass` gives the lower tail if the pole is left of the path, else minus the upper. The
    trapezoid rule's error from a simple pole is known, so a near pole needs no finer step.
    """
    distance = -math.expm1(0.5 * pole)
    # Near: the integrand has not yet outgrown the rule's damping, in slope or in height.
    near = distance < 0.9 and 2.0 * abs(slope) < contour.frequency * (1.0 - distance)
    near &= -log_scale < 0.5 * contour.frequency * abs(distance) + 1.0
    if distance < 0.0 and not near:
        return True, -mass
    lower, residue, pull = mass, 1.0, contour.frequency * distance if near else np.inf
    if contour.flat:  # the part that was taken out has a pole too
        lower += math.exp(parabola.OFFSET * math.expm1(pole))
        residue = -math.expm1(-contour.m * _real_bulge(pole, alpha))
    if near:
        lower += residue * sigmoid(-pull) * math.exp(-log_scale)
    if math.log(lower) + log_scale < -LOG_2:
        return False, lower
    return True, residue * sigmoid(pull) * math.exp(-log_scale) - mass


@jit
def _far_tail(
    small: bool, at_mean: bool, t: float, alpha: float, delta: float, gamma: float
) -> tuple[float, float, float, float, float]:
    """A tail so steep that it is the density over the slope of the log density."""
    if at_mean or not small:
        return (-LOG_2 if at_mean else 0.0), 0.0, 0.0, 0.0, 0.0
    value, d_t, d_alpha, d_delta, d_gamma = log_density(t, alpha, delta, gamma)
    return (
        value - (math.log(abs(d_t)) if 0.0 < abs(d_t) < np.inf else 0.0),
        d_t,
        d_alpha,
        d_delta,
        d_gamma,
    )


@jit
def log_tail(
    upper: float, t: float, alpha: float, delta: float, gamma: float
) -> tuple[float, float, float, float, float]:
    """log P(T > t) if `upper`, else log P(T <= t), and its partials in t, α, δ and γ."""
    if not is_valid(alpha, delta, gamma) or math.isnan(t):
        return np.nan, 0.0, 0.0, 0.0, 0.0
    if not 0.0 < t < np.inf:
        return (0.0 if (t <= 0.0) == bool(upper) else -np.inf), 0.0, 0.0, 0.0, 0.0
    law, log_t, gap = make_law(alpha, delta, gamma), math.log(t), 1.0 - alpha
    kappa = kappa_at(log_t, law)
    cost, up, _, _ = rate(log_t, kappa, law)
    log_tilt = law.log_gamma / alpha + log_t - LOG_2  # the pole is at ζ = exp(log_tilt)
    if kappa > wright.LARGEST_KAPPA or log_tilt > 300.0:
        return _far_tail(bool(upper) == (up > 0.0), cost == 0.0, t, alpha, delta, gamma)
    # Where s would underflow, the upper tail is proportional to it.
    lift = max(0.0, max(law.log_alpha - 300.0, -690.0) - gap * kappa)
    contour = wright.path(0.0, alpha, kappa + lift / gap)
    if is_concentrated(law) and contour.ell < 1.0:  # the same log(t / mean) as the rate has
        pole = log_over_mean(log_t, law) / gap - contour.ell
    else:
        pole = log_tilt - contour.log_mu
    mass, density, d_log_s, d_alpha = _bromwich(alpha, contour, pole)
    log_scale = contour.height - cost
    small_is_upper, small = _smaller_tail(mass, log_scale, pole, alpha * up, alpha, contour)
    log_small = log_scale + math.log(small) - lift
    if small_is_upper == bool(upper):
        value, scale = log_small, 1.0 / small
    else:
        value = log1mexp(log_small)
        scale = math.exp(log_scale - lift - value)
    scale = -scale if upper else scale
    d_log_t, d_log_s = scale * density * math.exp(contour.log_mu), scale * d_log_s
    d_alpha = scale * d_alpha + d_log_s * (contour.log_mu + LOG_2 - log_t)
    if gamma == 0.0:
        d_gamma = delta * (-math.expm1(-value) if upper else 1.0)
        return value, d_log_t / t, d_alpha, d_log_s / delta, d_gamma
    d_log_gamma = d_log_t / alpha + d_log_s
    d_alpha -= d_log_gamma * law.log_gamma / alpha
    d_alpha = d_alpha if math.isfinite(d_alpha) else 0.0  # terms in 1 / α overflow below 1e-200
    return value, d_log_t / t, d_alpha, d_log_s / delta, d_log_gamma / gamma


@jit
def _quantile_residual(log_t: float, args: Any) -> tuple[float, float, bool]:
    """On the scale log(-log tail), where both tails are nearly straight."""
    upper, target, alpha, delta, gamma = args
    t = math.exp(log_t)
    tail, d_t, _, _, _ = log_tail(upper, t, alpha, delta, gamma)
    miss = math.log(-tail) - target
    return (miss if upper else -miss), abs(t * d_t / tail), abs(miss) < 1e-14


_solve_quantile = newton(_quantile_residual)


@jit
def quantile(p: float, alpha: float, delta: float, gamma: float) -> tuple[float]:
    if not (is_valid(alpha, delta, gamma) and 0.0 <= p <= 1.0):
        return (np.nan,)
    if p == 0.0 or p == 1.0:
        return (0.0 if p == 0.0 else np.inf,)
    upper = 1.0 if p > 0.5 else 0.0
    target = math.log(-math.log(min(p, 1.0 - p)))
    law = make_law(alpha, delta, gamma)
    start = -log_over_mean(0.0, law) if delta * gamma > 1.0 else LOG_2 + law.log_delta / alpha
    start, args = min(max(start, -700.0), 700.0), (upper, target, alpha, delta, gamma)
    return (math.exp(_solve_quantile(start, -LOG_RANGE, LOG_RANGE, args)),)
