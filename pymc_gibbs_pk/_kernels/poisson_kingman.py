"""Kernels of the Poisson-Kingman law given the total mass, through its α-diversity s."""

import math
from typing import Any

import numpy as np

from .jit import inline, jit
from .special import draw_log_gamma, is_sample, softplus
from .summation import summation
from .wright import LARGEST_KAPPA, log_wright


@inline
def is_valid(alpha: float, s: float) -> bool:
    return 0.0 < alpha < 1.0 and 0.0 < s < np.inf


@jit
def log_weight(n: float, k: float, alpha: float, s: float) -> tuple[float, float, float]:
    """log(Γ(n) V(n, k)) and its partials, from V = (αs)^k J(n - kα, s) / J(0, s)."""
    if not (is_sample(n, k) and is_valid(alpha, s)):
        return np.nan, 0.0, 0.0
    if n == 1.0:
        return 0.0, 0.0, 0.0
    gap, log_scale = 1.0 - alpha, math.log(alpha) + math.log(s)
    kappa = log_scale / gap
    if kappa > LARGEST_KAPPA:  # the two saddles coincide
        per_log_s = (k - n) / gap
        return math.lgamma(n) + (k - n) * kappa, per_log_s * (1.0 / alpha + kappa), per_log_s / s
    top, d_a, top_alpha, top_kappa = log_wright((n - k) + k * gap, alpha, kappa)
    bottom, _, bottom_alpha, bottom_kappa = log_wright(0.0, alpha, kappa)
    per_kappa = (top_kappa - bottom_kappa) / gap
    d_alpha = top_alpha - bottom_alpha - k * d_a + k / alpha + per_kappa * (1.0 / alpha + kappa)
    return math.lgamma(n) + k * log_scale + top - bottom, d_alpha, (k + per_kappa) / s


@jit
def log_density_ratio(log_r: float, alpha: float, s: float) -> tuple[float, float, float, float]:
    """log(r f(rx) / f(x)) for the stable density f at x^-α = s, and its partials."""
    if not (is_valid(alpha, s) and log_r > -np.inf):
        return (-np.inf if is_valid(alpha, s) else np.nan), 0.0, 0.0, 0.0
    gap = 1.0 - alpha
    kappa, shift = (math.log(alpha) + math.log(s)) / gap, -alpha * log_r / gap
    top, _, top_alpha, top_kappa = log_wright(0.0, alpha, kappa + shift)
    bottom, _, bottom_alpha, bottom_kappa = log_wright(0.0, alpha, kappa)
    barrier = math.exp(kappa + shift + math.log(gap) - math.log(alpha))
    cost = -barrier * math.expm1(-shift)
    if not cost < np.inf:
        return -np.inf, 0.0, 0.0, 0.0
    per_log_s, per_shift = (top_kappa - bottom_kappa - cost) / gap, top_kappa - barrier
    d_alpha = top_alpha - bottom_alpha + cost / (alpha * gap) + per_log_s * (1.0 / alpha + kappa)
    d_alpha -= per_shift * log_r / (gap * gap)
    return top - bottom - cost, -per_shift * alpha / gap, d_alpha, per_log_s / s


@jit
def _unseen_term(logit: float, args: Any) -> tuple[float, float, float]:
    """The unseen mass r has a density proportional to (1 - r)^(n - kα - 1) f(rx)."""
    weight, alpha, s = args
    return log_density_ratio(-softplus(-logit), alpha, s)[0] - weight * softplus(logit), 0.0, 0.0


_draw_unseen = summation(_unseen_term).draw


@jit
def draw_masses(
    rng: np.random.Generator, n: float, k: float, alpha: float, s: float
) -> tuple[float, float]:
    """The logit of the unseen mass given k blocks in n draws, and log s."""
    weight, kappa = (n - k) + k * (1.0 - alpha), math.log(alpha * s) / (1.0 - alpha)
    low = -(30.0 + max(0.0, -math.log(s))) / alpha - math.log(n)
    high = max(kappa, 0.0) + 60.0 / min(weight, 1.0)
    if kappa > LARGEST_KAPPA:  # the seen mass is a gamma variable over exp(κ)
        return kappa - draw_log_gamma(rng, weight), math.log(s)
    return _draw_unseen(rng, low, high, 0.0, (weight, alpha, s)), math.log(s)
