"""Kernels of the Pitman-Yor family, which holds the Dirichlet process at α = 0."""

import math
from typing import Any

import numpy as np

from .forecast import decay
from .jit import inline, jit
from .special import digamma, draw_log_gamma, is_sample, log_rising
from .stable import log_density
from .summation import log_share, summation


@inline
def is_valid(alpha: float, theta: float) -> bool:
    return 0.0 <= alpha < 1.0 and -alpha < theta < np.inf


@inline
def _log_normaliser(n: float, theta: float) -> tuple[float, float]:
    """log(Γ(n) Γ(θ + 1) / Γ(θ + n)) and its partial. The larger lgamma cancels on paper."""
    if theta < n:
        rising, _, _, d_rising = log_rising(n, 1.0, theta)
        return math.lgamma(theta + 1.0) - rising, digamma(theta + 1.0) - d_rising
    rising, d_rising, _, _ = log_rising(theta + 1.0, 1.0, n - 1.0)
    return math.lgamma(n) - rising, -d_rising


@jit
def log_weight(n: float, k: float, alpha: float, theta: float) -> tuple[float, float, float]:
    """log(Γ(n) V(n, k)) and its partials in α and θ."""
    if not (is_sample(n, k) and is_valid(alpha, theta)):
        return np.nan, 0.0, 0.0
    if n == 1.0:
        return 0.0, 0.0, 0.0
    opened, d_start, d_step, _ = log_rising(theta + alpha, alpha, k - 1.0)
    value, d_theta = _log_normaliser(n, theta)
    return opened + value, d_start + d_step, d_start + d_theta


@jit
def log_reduced_weight(
    n: float, k: float, alpha: float, theta: float
) -> tuple[float, float, float]:
    """log(Γ(n) V(n, k) / Γ(k)) and its partials in α and θ."""
    value, d_alpha, d_theta = log_weight(n, k, alpha, theta)
    if math.isnan(value) or k < 1e3 or theta >= k * alpha:
        return value - math.lgamma(k), d_alpha, d_theta
    opened = (k - 1.0) * math.log(alpha) - math.lgamma((theta + alpha) / alpha)
    opened += log_rising(k, 1.0, theta / alpha)[0]
    return opened + _log_normaliser(n, theta)[0], d_alpha, d_theta


@jit
def log_stick_constant(count: float, alpha: float, theta: float) -> tuple[float, float, float]:
    """log V(Hα, H) for H sticks, and its partials in α and θ."""
    if not is_valid(alpha, theta):
        return np.nan, 0.0, 0.0
    opened, d_start, d_step, _ = log_rising(theta + alpha, alpha, count - 1.0)
    rising, d_theta, _, d_count = log_rising(theta + 1.0, 1.0, count * alpha)
    last = theta + count * alpha  # taken out, as θ + 1 would round a tiny θ away
    d_alpha = d_start + d_step + count * (1.0 / last - d_count)
    return opened - rising + math.log(last), d_alpha, d_start - d_theta + 1.0 / last


@jit
def forecast(n: float, k: float, m: float, alpha: float, theta: float) -> tuple[float, float]:
    """Expected new blocks in m draws, and the chance of a new block after them."""
    discovery = (theta + k * alpha) / (theta + n)
    expected, remaining = decay(m, 1.0, alpha, theta + n)
    return discovery * expected, discovery * remaining


@jit
def draw_log_rate(
    rng: np.random.Generator, n: float, k: float, alpha: float, theta: float
) -> float:
    """The log rate at which blocks open. Pitman-Yor is the NGG with β ~ Gamma(θ / α)."""
    mean = theta + k * alpha
    if mean > 1e32 * alpha:
        return math.log(mean)
    return math.log(alpha) + draw_log_gamma(rng, mean / alpha)


@jit
def _diversity_term(log_x: float, args: Any) -> tuple[float, float, float]:
    """The density of -log S, up to a constant, with its scores in α and θ."""
    alpha, theta = args
    inner = min(max(log_x, -700.0), 600.0)  # beyond 600 the stable density is proportional to S
    value, _, d_alpha, _, _ = log_density(2.0, alpha, math.exp(-inner), 0.0)  # at t = 2, δ is S
    value -= abs(log_x - inner)
    return value - theta / alpha * log_x, d_alpha + theta / alpha**2 * log_x, -log_x / alpha


_mode, _means, _ = summation(_diversity_term)


@jit
def log_diversity_tail(
    upper: float, s: float, alpha: float, theta: float
) -> tuple[float, float, float, float]:
    """log P(S > s) if `upper`, else log P(S <= s), and its partials in s, α and θ."""
    if not (is_valid(alpha, theta) and alpha > 0.0) or math.isnan(s):
        return np.nan, 0.0, 0.0, 0.0
    if not 0.0 < s < np.inf:
        return (0.0 if (s <= 0.0) == bool(upper) else -np.inf), 0.0, 0.0, 0.0
    cut, args = -math.log(s), (alpha, theta)
    centre = _mode(-700.0, 600.0, 0.0, args)
    above, below = _means(centre, -800.0, cut, 0.0, args), _means(centre, cut, 1e30, 0.0, args)
    part, rest = (above, below) if upper else (below, above)
    value, d_alpha, d_theta = log_share(part, rest)
    if value == -np.inf:
        return value, 0.0, 0.0, 0.0
    hazard = math.exp(_diversity_term(cut, args)[0] - part[0]) / s
    return value, -hazard if upper else hazard, d_alpha, d_theta
