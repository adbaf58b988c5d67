"""Exact tempered stable draws, at a cost that is bounded in β.

Kanter's representation writes a stable variable through a uniform angle φ and an exponential E.
Let Z = sinc(αφ)^α sinc((1 - α)φ)^(1-α) / sinc(φ), so that log Z >= α (1 - α) φ² / 2.
With z = t / mean, E = (1 - α) β (Z z^-α)^(1 / (1 - α)) and the tilt is
G = αβz. The tilted law of (φ, E) is proportional to exp(-E - G). A gamma proposal for whichever
of E and G is the more variable leaves a bounded acceptance ratio.
"""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from .jit import inline, jit
from .special import draw_log_gamma, exp_excess, log1p
from .stable import LOG_2, is_valid

PLAIN_LIMIT = 1.25  # of β, below which plain rejection is the faster: it accepts exp(-β)

# sin(φ) / φ as a polynomial in φ² on (0, π): its Taylor series, economised. Highest power first.
_TAYLOR = Polynomial([(-1) ** i / math.factorial(2 * i + 1) for i in range(18)])
_SHORT = _TAYLOR.convert(kind=Chebyshev, domain=[0, math.pi**2]).truncate(11)
_SINC = _SHORT.convert(kind=Polynomial).coef[::-1].copy()


@inline
def _sinc_excesses(phi: float, alpha: float) -> tuple[float, float]:
    """sinc(αφ) / sinc(φ) - 1, and the same for 1 - α.

    By divided differences, which keep their digits when α, 1 - α or φ is tiny.
    """
    gap, y = 1.0 - alpha, phi * phi
    y_alpha, y_gap = alpha * alpha * y, gap * gap * y
    sinc, to_alpha, to_gap = _SINC[0], 0.0, 0.0
    for i in range(1, 11):
        to_alpha, to_gap = to_alpha * y_alpha + sinc, to_gap * y_gap + sinc
        sinc = sinc * y + _SINC[i]
    scale = -y / sinc
    return scale * gap * (1.0 + alpha) * to_alpha, scale * alpha * (1.0 + gap) * to_gap


@inline
def _angle(rng: np.random.Generator, precision: float) -> tuple[float, float]:
    """φ in (0, π), and minus the log of its proposal density, up to a constant."""
    if precision < 0.2:
        return math.pi * rng.random(), 0.0
    while True:
        normal = rng.standard_normal()
        phi = abs(normal) / math.sqrt(precision)
        if phi < math.pi:
            return phi, 0.5 * normal * normal


@jit
def draw_log_over_mean(rng: np.random.Generator, alpha: float, beta: float) -> float:
    """log(T / mean), for β >= 1."""
    gap = 1.0 - alpha
    tilt_shape, barrier_shape = alpha * beta, 1.0 + gap * beta
    propose_tilt = alpha < 0.5 and beta > 2.0
    shift = log1p(1.0 / (gap * beta))
    while True:
        phi, allowance = _angle(rng, tilt_shape * gap)
        excess_alpha, excess_gap = _sinc_excesses(phi, alpha)
        log_z = alpha * log1p(excess_alpha) + gap * log1p(excess_gap)
        slack = rng.standard_exponential() + allowance - beta * log_z
        if slack < 0.0:
            continue
        if propose_tilt:
            result = draw_log_gamma(rng, tilt_shape) - math.log(tilt_shape)
            deficit = barrier_shape * exp_excess((log_z - alpha * result) / gap - shift)
        else:
            log_e = math.log(rng.standard_gamma(barrier_shape) / barrier_shape) + shift
            result = (log_z - gap * log_e) / alpha
            deficit = tilt_shape * exp_excess(result)
        if slack >= deficit:  # how far x^shape exp(-x) is below its peak, for the other variable
            return result


@inline
def _draw_by_plain_rejection(rng: np.random.Generator, alpha: float, beta: float) -> float:
    gap, log_beta = 1.0 - alpha, math.log(beta)
    while True:
        excess_alpha, excess_gap = _sinc_excesses(math.pi * rng.random(), alpha)
        log_s = gap * math.log(rng.standard_exponential() / (gap + gap * excess_gap))
        log_s -= alpha * math.log(alpha + alpha * excess_alpha)
        if rng.standard_exponential() >= math.exp((log_beta - log_s) * (1.0 / alpha)):
            return log_s


@jit
def draw_log_diversity(rng: np.random.Generator, alpha: float, beta: float) -> float:
    """log X^-α for the standard form X, which stays a float for every α."""
    if beta < PLAIN_LIMIT:
        return _draw_by_plain_rejection(rng, alpha, beta)
    return math.log(beta) - alpha * (math.log(alpha * beta) + draw_log_over_mean(rng, alpha, beta))


@inline
def draw(rng: np.random.Generator, alpha: float, delta: float, gamma: float) -> float:
    if not is_valid(alpha, delta, gamma):
        raise ValueError("TemperedStable needs 0 < alpha < 1, delta > 0 and gamma >= 0")
    beta = delta * gamma
    if beta < PLAIN_LIMIT:
        log_ratio = math.log(delta) - _draw_by_plain_rejection(rng, alpha, beta)
        return math.exp(LOG_2 + log_ratio * (1.0 / alpha))
    log_mean = math.log(2.0 * alpha * beta) - math.log(gamma) / alpha
    return math.exp(log_mean + draw_log_over_mean(rng, alpha, beta))
