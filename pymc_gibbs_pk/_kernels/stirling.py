"""Generalised Stirling numbers, at a cost that does not grow with n.

Everything here is the coefficient of z^d in h(z)^j w^-a, where w = 1 - z and
h = (1 - w^α) / (αz): the ways to spread d draws over j new blocks and old blocks of weight a.
"""

import math
from typing import Any

import numpy as np

from . import parabola
from .jit import inline, jit
from .roots import newton
from .special import (
    complex_log,
    complex_log1p,
    digamma,
    exp_and_expm1,
    exprel,
    is_count,
    log1mexp,
    log_rising,
    norm2,
    reciprocal,
)

SERIES_LIMIT = 30.0  # above it, the contour's integrand has died before it circles the origin


@jit
def _by_series(d: int, j: float, a: float, alpha: float) -> tuple[float, float, float]:
    """Exponentiate the series of j log h - a log w, whose coefficients are all positive."""
    work = np.empty((8, d + 1))
    h, q, rate, c = work[0], work[1], work[2], work[3]  # q is the series of z h' / h
    dh, dq, d_rate, dc = work[4], work[5], work[6], work[7]  # their partials in α
    scale = 1.0 / max(1.0, 0.5 * j * (1.0 - alpha) + a)  # of z, so that nothing overflows
    h[0], dh[0], c[0], dc[0] = 1.0, 0.0, 1.0, 0.0
    power = 1.0
    for i in range(1, d + 1):
        h[i] = h[i - 1] * (i - alpha) / (i + 1)
        dh[i] = (dh[i - 1] * (i - alpha) - h[i - 1]) / (i + 1)
        value, slope = i * h[i], i * dh[i]
        for r in range(1, i):
            value -= q[r] * h[i - r]
            slope -= dq[r] * h[i - r] + q[r] * dh[i - r]
        q[i], dq[i] = value, slope
        power *= scale
        rate[i], d_rate[i] = (j * value + a) * power, j * slope * power
        value = slope = 0.0
        for r in range(1, i + 1):
            value += rate[r] * c[i - r]
            slope += d_rate[r] * c[i - r] + rate[r] * dc[i - r]
        c[i], dc[i] = value / i, slope / i
    d_a, power = 0.0, 1.0
    for r in range(1, d + 1):
        power *= scale
        d_a += c[d - r] * power / r
    return math.log(c[d]) - d * math.log(scale), d_a / c[d], dc[d] / c[d]


@jit
def _cumulants(mu: float, j: float, a: float, alpha: float) -> tuple[float, float]:
    """Mean and variance of the coefficients, as a law tilted by z = exp(-μ)."""
    odds, log_w = 1.0 / math.expm1(mu), log1mexp(-mu)
    size = odds / (-log_w * exprel(-alpha * log_w))
    spread = max(0.0, size * (1.0 + (1.0 - alpha) * odds - size))
    return j * max(0.0, size - 1.0) + a * odds, j * spread + a * odds * (1.0 + odds)


@jit
def _crossing_residual(log_mu: float, args: Any) -> tuple[float, float, bool]:
    d, j, a, alpha = args
    mu = math.exp(log_mu)
    mean, variance = _cumulants(mu, j, a, alpha)
    mean, variance = mean + parabola.OFFSET / mu, variance + parabola.OFFSET / (mu * mu)
    return math.log(d / mean), mu * variance / mean, (d - mean) ** 2 < 1e-2 * variance


_solve_crossing = newton(_crossing_residual)


@inline
def _logs(zeta: complex, alpha: float) -> tuple[complex, complex, complex]:
    """log w, log h and the partial of log h in α, at z = exp(-ζ)."""
    z, minus_w = exp_and_expm1(-zeta)
    log_w = complex_log1p(-z) if norm2(z) < 0.25 else complex_log(-minus_w)
    x = alpha * log_w
    if alpha > 0.5:  # h - 1 is proportional to 1 - α
        gap = minus_w * exp_and_expm1((alpha - 1.0) * log_w)[1]
        log_h = complex_log1p((1.0 - alpha + gap * reciprocal(z)) * (1.0 / alpha))
        rise = -z - gap
    else:
        rise = exp_and_expm1(x)[1]
        ratio = rise * (1.0 / alpha) if alpha > 1e-100 else log_w
        log_h = complex_log(-ratio * reciprocal(z))
    if norm2(x) < 1e-4:
        return log_w, log_h, log_w * (0.5 + x * (1 / 12 - x * x * (1 / 720)))
    return log_w, log_h, log_w * (1.0 + reciprocal(rise)) - 1.0 / alpha


@jit
def _by_contour(d: float, j: float, a: float, alpha: float) -> tuple[float, float, float]:
    """Cauchy's integral in ζ = -log z."""
    low = math.log(parabola.OFFSET / d)
    load = (j * (1.0 - alpha) + a) / d
    high = math.log(max(2.0 * parabola.OFFSET / d, math.log1p(2.0 * load)))
    start = math.log(parabola.OFFSET / d + math.log1p(0.5 * load))
    mu = math.exp(_solve_crossing(min(start, high), low, high, (d, j, a, alpha)))
    curvature = mu * mu * _cumulants(mu, j, a, alpha)[1]
    step = 2.0 * math.pi / parabola.frequency(curvature, max(1.0, 1.3 * mu))
    flat = d * mu < 1.5 * parabola.OFFSET
    log_w0, log_h0, slope0 = _logs(complex(mu, 0.0), alpha)
    total = d_a = d_alpha = 0.0
    for node in range(parabola.MAX_NODES):
        v = (node + 0.5) * step
        shift = mu * complex(-v * v, 2.0 * v)
        if shift.imag > math.pi:  # the path has closed in the z plane
            break
        log_w, log_h, slope = _logs(mu + shift, alpha)
        linear, residual = d * shift, j * (log_h - log_h0) - a * (log_w - log_w0)
        full, reduced = parabola.weights(linear, residual, flat)
        tangent = complex(1.0, v)
        total += (tangent * reduced).real
        d_a -= (tangent * full * (log_w - log_w0)).real
        d_alpha += (tangent * full * (slope - slope0)).real
        if parabola.has_ended(linear, residual, flat):
            break
    peak = d * mu + j * log_h0.real - a * log_w0.real
    value = peak + math.log(2.0 / math.pi * mu * step * total)
    return value, d_a / total - log_w0.real, j * (d_alpha / total + slope0.real)


@jit
def log_coefficient(n: float, k: float, m: float, j: float, alpha: float) -> tuple[float, float]:
    """log [z^(m-j)] h^j w^-(n - kα), and its partial in α."""
    d, a = m - j, (n - k) + k * (1.0 - alpha)
    if d <= SERIES_LIMIT:
        value, d_a, d_alpha = _by_series(int(d), j, a, alpha)
    else:
        value, d_a, d_alpha = _by_contour(d, j, a, alpha)
    return value, d_alpha - k * d_a


@jit
def log_stirling(n: float, k: float, alpha: float) -> tuple[float, float]:
    """log S(n, k) and its partial in α."""
    if not (is_count(n) and is_count(k) and 0.0 <= alpha < 1.0):
        return np.nan, 0.0
    if k == n:
        return 0.0, 0.0
    if not 1.0 <= k < n:
        return -np.inf, 0.0
    value, d_alpha = log_coefficient(1.0, 1.0, n - 1.0, k - 1.0, alpha)
    return value + log_rising(k, 1.0, n - k)[0], d_alpha


@jit
def log_size_weight(size: float, alpha: float) -> tuple[float, float]:
    """log((1 - α)_(size-1) / size!), a block's factor in the law of the sizes, and its partial."""
    if not (size > 1.0 and 0.0 <= alpha < 1.0):
        return 0.0, 0.0
    if size <= 12.0:
        product, d_alpha = 1.0, 0.0
        for i in range(1, int(size)):
            product *= (i - alpha) / (i + 1)
            d_alpha -= 1.0 / (i - alpha)
        return math.log(product), d_alpha
    # Γ(size - α) / Γ(size + 1) in one piece: each lgamma alone is 2e10 at a size of 1e9.
    tail, d_start, _, d_count = log_rising(size - alpha, 1.0, 1.0 + alpha)
    return -tail - math.lgamma(1.0 - alpha), digamma(1.0 - alpha) + d_start - d_count
