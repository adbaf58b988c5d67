"""Kernels of the normalised generalised gamma family."""

import math
from typing import Any

import numpy as np

from . import clock
from .forecast import decay
from .jit import inline, jit
from .special import draw_log_gamma, is_sample, log_rising

SMALLEST_ALPHA = 1e-305  # the clock's range, 1 / α, must be a float


@inline
def is_valid(alpha: float, beta: float) -> bool:
    return 0.0 < alpha < 1.0 and 0.0 <= beta < np.inf


@inline
def _is_untilted(n: float, beta: float) -> bool:
    """Whether the tilt is below rounding error, which leaves the normalised stable prior."""
    return beta * (n + 1.0) < 1e-20


@inline
def _scores(
    y: float, rise: float, shortfall: float, log_w: float, k: float
) -> tuple[float, float, float]:
    return log_w, y * shortfall, k - rise


_integrate_scores = clock.integrator(_scores)


@jit
def log_integral(
    k: float, n: float, alpha: float, beta: float
) -> tuple[float, float, float, float]:
    """log(Γ(n) V(n, k) / Γ(k)) for a real n >= kα, and its partials in n, α and β."""
    if not (is_valid(alpha, beta) and 0.0 < n < np.inf and 1.0 <= k < np.inf):
        return np.nan, 0.0, 0.0, 0.0
    if _is_untilted(n, beta):
        d_beta = 1.0
        if k == 1.0 and n > alpha:
            d_beta -= math.exp(math.lgamma(1.0 - alpha) + log_rising(n - alpha, 1.0, alpha)[0])
        return (k - 1.0) * math.log(alpha), 0.0, (k - 1.0) / alpha, d_beta
    bounded = max(alpha, SMALLEST_ALPHA)
    value, d_n, spread, shortfall = _integrate_scores(max(n, SMALLEST_ALPHA), k, bounded, beta, k)
    if alpha < bounded:
        value += (k - 1.0) * math.log(alpha / bounded)
    return value, d_n, (k + spread) / alpha, shortfall / beta


@jit
def log_reduced_weight(n: float, k: float, alpha: float, beta: float) -> tuple[float, float, float]:
    """log(Γ(n) V(n, k) / Γ(k)) and its partials in α and β."""
    if not (is_sample(n, k) and is_valid(alpha, beta)):
        return np.nan, 0.0, 0.0
    if n == 1.0:
        return 0.0, 0.0, 0.0
    value, _, d_alpha, d_beta = log_integral(k, n, alpha, beta)
    return value, d_alpha, d_beta


@jit
def log_weight(n: float, k: float, alpha: float, beta: float) -> tuple[float, float, float]:
    """log(Γ(n) V(n, k)) and its partials in α and β."""
    value, d_alpha, d_beta = log_reduced_weight(n, k, alpha, beta)
    return value + math.lgamma(k), d_alpha, d_beta


@jit
def _forecasts(
    y: float, rise: float, shortfall: float, log_w: float, args: Any
) -> tuple[float, float, float]:
    n, m, alpha, beta = args
    w = math.exp(log_w)
    discovery = alpha * (beta + rise) * w / n
    expected, remaining = decay(m, w, alpha, n)
    return discovery * expected, discovery * remaining, 0.0


_integrate_forecasts = clock.integrator(_forecasts)


@jit
def forecast(n: float, k: float, m: float, alpha: float, beta: float) -> tuple[float, float]:
    """Expected new blocks in m draws, and the chance of a new block after them."""
    if _is_untilted(n + m, beta):
        expected, remaining = decay(m, 1.0, alpha, n)
        return alpha * k / n * expected, alpha * k / n * remaining
    alpha = max(alpha, SMALLEST_ALPHA)
    _, expected, discovery, _ = _integrate_forecasts(n, k, alpha, beta, (n, m, alpha, beta))
    return min(expected, m), min(discovery, 1.0)


@jit
def draw_log_rate(rng: np.random.Generator, n: float, k: float, alpha: float, beta: float) -> float:
    """log(αx), the rate at which blocks open at the time of draw n."""
    if _is_untilted(n, beta):
        return math.log(alpha) + draw_log_gamma(rng, k)
    if n == 1.0:
        return math.log(alpha) + math.log(beta + rng.standard_exponential())
    y = clock.draw_y(rng, n, k, max(alpha, SMALLEST_ALPHA), beta)
    return math.log(alpha) + math.log(beta) + y
