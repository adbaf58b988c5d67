"""Exact tempered stable draws, at a cost that is bounded in β.

Kanter's representation writes a stable variable through a uniform angle φ and an exponential E.
With Z = `zolotarev(φ)` and z = t / mean, E = (1 - α) β (Z z^-α)^(1 / (1 - α)) and the tilt is
G = αβz. The tilted law of (φ, E) is proportional to exp(-E - G). A gamma proposal for whichever
of E and G is the more variable leaves a bounded acceptance ratio.
"""

import math

import numpy as np

from .jit import inline, jit
from .special import draw_log_gamma
from .stable import LOG_2, is_valid


@inline
def _log_zolotarev(phi: float, alpha: float) -> float:
    """log of sinc(αφ)^α sinc((1 - α)φ)^(1-α) / sinc(φ), which is at least α (1 - α) φ² / 2."""
    minor = min(alpha, 1.0 - alpha)
    major = 1.0 - minor
    if phi < 2e-3:
        return 0.5 * minor * major * phi * phi * (1.0 + (1.0 - minor * major) * phi * phi / 18.0)
    sine, cosine = math.sin(phi), math.cos(phi)
    half_sine, half_cosine = math.sin(0.5 * minor * phi), math.cos(0.5 * minor * phi)
    ratio = 2.0 * half_sine * half_cosine / sine
    # sin((1 - α)φ) is expanded, so that the result keeps its factor α when that is tiny.
    excess = (minor - 2.0 * half_sine * half_sine - cosine * ratio) / major
    log_major = math.log(1.0 + excess) if minor > 0.01 else math.log1p(excess)
    return minor * math.log(ratio / minor) + major * log_major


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


@inline
def _gamma_deficit(shape: float, log_ratio: float) -> float:
    """How far x^shape exp(-x) is below its peak, in logs, at x = shape exp(log_ratio)."""
    rise = math.exp(log_ratio) - 1.0 if shape < 1e3 else math.expm1(log_ratio)
    return shape * (rise - log_ratio)


@jit
def draw_log_over_mean(rng: np.random.Generator, alpha: float, beta: float) -> float:
    """log(T / mean), for β >= 1/2."""
    gap = 1.0 - alpha
    tilt_shape, barrier_shape = alpha * beta, 1.0 + gap * beta
    propose_tilt = alpha < 0.5 and beta > 1.5
    shift = math.log1p(1.0 / (gap * beta))
    while True:
        phi, allowance = _angle(rng, tilt_shape * gap)
        log_z = _log_zolotarev(phi, alpha)
        slack = rng.standard_exponential() + allowance - beta * log_z
        if slack < 0.0:
            continue
        if propose_tilt:
            result = draw_log_gamma(rng, tilt_shape) - math.log(tilt_shape)
            deficit = _gamma_deficit(barrier_shape, (log_z - alpha * result) / gap - shift)
        else:
            log_e = math.log(rng.standard_gamma(barrier_shape) / barrier_shape) + shift
            result = (log_z - gap * log_e) / alpha
            deficit = _gamma_deficit(tilt_shape, result)
        if slack >= deficit:
            return result


@jit
def draw_log_diversity(rng: np.random.Generator, alpha: float, beta: float) -> float:
    """log X^-α for the standard form X, which stays a float for every α."""
    if beta >= 0.5:
        log_mean = math.log(alpha * beta)
        return math.log(beta) - alpha * (log_mean + draw_log_over_mean(rng, alpha, beta))
    gap = 1.0 - alpha
    offset, log_beta = alpha * math.log(alpha), math.log(beta)
    while True:  # plain rejection accepts with probability exp(-β)
        log_z = _log_zolotarev(math.pi * rng.random(), alpha)
        log_s = gap * math.log(rng.standard_exponential() / gap) - log_z - offset
        if rng.standard_exponential() >= math.exp((log_beta - log_s) / alpha):
            return log_s


@jit
def draw(rng: np.random.Generator, alpha: float, delta: float, gamma: float) -> float:
    if not is_valid(alpha, delta, gamma):
        raise ValueError("TemperedStable needs 0 < alpha < 1, delta > 0 and gamma >= 0")
    beta = delta * gamma
    if beta < 0.5:
        return math.exp(LOG_2 + (math.log(delta) - draw_log_diversity(rng, alpha, beta)) / alpha)
    log_mean = math.log(2.0 * alpha * beta) - math.log(gamma) / alpha
    return math.exp(log_mean + draw_log_over_mean(rng, alpha, beta))
