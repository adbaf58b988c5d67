"""Wright's function J(a, s): the inverse Laplace transform of ζ^-a exp(-s ζ^α), at 1.

For a standard stable X and s = x^-α, J(0, s) is x times the density at x. At a = 0 the saddle is
ζ = exp(κ), with κ = log(αs) / (1 - α), and the exponent there is -(1 - α) exp(κ) / α. That term
can be 1e300, so it is left out here for the callers to cancel on paper.
"""

import math
from typing import Any, NamedTuple

from . import parabola
from .jit import inline, jit
from .roots import newton
from .special import exp_and_expm1, exprel, log1p, norm2, sigmoid, softplus

LARGEST_KAPPA = 200.0  # beyond it the saddle-point formula is exact in floats
SMALLEST_LOG_SCALE = -200.0  # below this log(αs), J(0, s) is proportional to s


class Path(NamedTuple):
    """The parabola, which crosses the axis at μ = m + a + OFFSET with m = αs μ^α."""

    log_mu: float
    m: float
    ell: float  # log μ - κ
    height: float  # of the exponent ζ - s ζ^α at μ, above its value at exp(κ)
    frequency: float
    flat: bool


@jit
def _crossing_residual(p: float, args: Any) -> tuple[float, float, bool]:
    """p = log(m / (a + OFFSET)), from which μ, m and their ratio all follow without loss."""
    gap, target = args
    rising, falling = gap * softplus(p), softplus(-p)
    value = rising - falling - target
    return value, gap * sigmoid(p) + sigmoid(-p), abs(value) <= 4e-16 * (rising + falling)


_solve_crossing = newton(_crossing_residual)


@jit
def path(a: float, alpha: float, kappa: float) -> Path:
    gap, load = 1.0 - alpha, a + parabola.OFFSET
    target = gap * (kappa - math.log(load))
    start = max(target, target / gap)
    p = _solve_crossing(start, start - 1.0, max(start, 0.0) + 50.0, (gap, target))
    m, ell = load * math.exp(p), softplus(-p) / gap
    height = load - m * softplus(-p) * exprel(-alpha * ell)
    curvature = a + gap * m
    frequency = parabola.frequency(curvature, 1.0)
    return Path(math.log(load) + softplus(p), m, ell, height, frequency, curvature < 0.5)


@inline
def bulge(delta: complex, rise: complex, alpha: float) -> tuple[complex, complex]:
    """B = expm1(δ) - expm1(αδ) / α, and expm1(αδ) / α, given rise = expm1(δ)."""
    gap = 1.0 - alpha
    if norm2(delta) < 1e-3:  # the linear terms cancel
        term, factor, total = delta, 0.0, 0.0j
        for i in range(2, 10):
            term *= delta * (1.0 / i)
            factor = gap + alpha * factor
            total += factor * term
        return total, rise - total
    if alpha > 0.5:  # B is proportional to 1 - α
        total = ((1.0 + rise) * exp_and_expm1(-gap * delta)[1] + gap * rise) * (-1.0 / alpha)
        return total, rise - total
    power = exp_and_expm1(alpha * delta)[1] * (1.0 / alpha) if alpha > 1e-100 else delta
    return rise - power, power


@inline
def node(v: float) -> tuple[complex, complex]:
    """δ = log(ζ / μ) and expm1(δ)."""
    return complex(log1p(v * v), 2.0 * math.atan(v)), complex(-v * v, 2.0 * v)


@inline
def _exprel_slope(x: complex) -> complex:
    tail = 1 / 30 + x * (1 / 144 + x * (1 / 840 + x * (1 / 5760)))
    return 1 / 2 + x * (1 / 3 + x * (1 / 8 + x * tail))


@jit
def log_wright(a: float, alpha: float, kappa: float) -> tuple[float, float, float, float]:
    """log J + (1 - α) exp(κ) / α, and its partials in a, α and κ."""
    gap = 1.0 - alpha
    inner = min(max(kappa, SMALLEST_LOG_SCALE / gap), LARGEST_KAPPA)
    log_mu, m, ell, height, frequency, flat = path(a, alpha, inner)
    step, saddle, load = 2.0 * math.pi / frequency, math.exp(inner), a + parabola.OFFSET
    total = d_a = d_alpha = mean_rise = mean_excess = 0.0
    for i in range(parabola.MAX_NODES):
        v = (i + 0.5) * step
        delta, rise = node(v)
        excess, power = bulge(delta, rise, alpha)
        linear, residual = load * rise, m * excess - a * delta
        full, reduced = parabola.weights(linear, residual, flat)
        full, reduced = complex(1.0, v) * full, complex(1.0, v) * reduced
        x = alpha * (ell + delta)
        if norm2(x) < 2.5e-3:
            sensitivity = saddle * (ell + delta) * (ell + delta) * _exprel_slope(x)
        else:
            sensitivity = (m * (1.0 + alpha * power) * (x - 1.0) + saddle) * (1.0 / alpha**2)
        total += reduced.real
        d_a -= (full * delta).real
        d_alpha -= (full * sensitivity).real
        mean_rise += (reduced * rise).real
        mean_excess += (full * excess).real
        if parabola.has_ended(linear, residual, flat):
            break
    value = height + (1.0 - a) * log_mu + math.log(2.0 / math.pi * step * total)
    d_a, d_alpha = d_a / total - log_mu, d_alpha / total
    if gap * m < load:  # two forms, equal by parts: each cancels where the other does not
        d_kappa = -gap * m * (ell * exprel(-alpha * ell) + (mean_rise - mean_excess) / total)
    else:
        d_kappa = 1.0 - a + height + (load * mean_rise + m * mean_excess) / total
    beyond = kappa - inner
    if beyond > 0.0:
        return value + (0.5 - a) * beyond, d_a - beyond, d_alpha, 0.5 - a
    if beyond < 0.0 and a == 0.0:
        return value + gap * beyond, d_a, d_alpha - beyond, gap
    return value, d_a, d_alpha, d_kappa
