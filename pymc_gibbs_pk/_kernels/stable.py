"""The tempered stable log density.

It is shape(α, κ) - rate - log t. The shape is Wright's function; the rate holds the large terms,
which cancel near the mean.
"""

import math
from typing import NamedTuple

import numpy as np

from .jit import inline, jit
from .special import exp_excess
from .wright import log_wright

LOG_2 = math.log(2.0)

# Points that share α interpolate the shape in Chebyshev pieces, which double in length away from
# the bend where the saddle's curvature is one.
ORDER = 18
PIECES = 16  # on each side of the bend
_ANGLES = np.pi * (np.arange(ORDER) + 0.5) / ORDER
_NODES = np.cos(_ANGLES)
_TO_COEFFICIENTS = np.cos(np.outer(np.arange(ORDER), _ANGLES)) * (2.0 / ORDER)


class Law(NamedTuple):
    """The parameters, with the logs that every point needs."""

    alpha: float
    delta: float
    gamma: float
    log_alpha: float
    log_gap: float
    log_delta: float
    log_gamma: float


@inline
def is_valid(alpha: float, delta: float, gamma: float) -> bool:
    return 0.0 < alpha < 1.0 and 0.0 < delta < np.inf and gamma >= 0.0 and delta * gamma < np.inf


@inline
def make_law(alpha: float, delta: float, gamma: float) -> Law:
    logs = math.log(alpha), math.log1p(-alpha), math.log(delta), math.log(gamma)
    return Law(alpha, delta, gamma, *logs)


@inline
def log_over_mean(log_t: float, law: Law) -> float:
    """log(t / mean), for γ > 0."""
    return (
        log_t
        - LOG_2
        - law.log_alpha
        - law.log_delta
        + law.log_gamma * (1.0 - law.alpha) / law.alpha
    )


@inline
def is_concentrated(law: Law) -> bool:
    """Whether β is so large that everything must be measured from the mean."""
    return law.delta * law.gamma > 16.0


@inline
def kappa_at(log_t: float, law: Law) -> float:
    alpha, per_gap = law.alpha, 1.0 / (1.0 - law.alpha)
    if is_concentrated(law):
        log_beta = law.log_delta + law.log_gamma
        return law.log_alpha + log_beta - alpha * per_gap * log_over_mean(log_t, law)
    return (law.log_alpha + law.log_delta + alpha * (LOG_2 - log_t)) * per_gap


@inline
def rate(log_t: float, kappa: float, law: Law) -> tuple[float, float, float, float]:
    """β (αz + (1 - α) z^(-α / (1 - α)) - 1) at z = t / mean.

    Also returns its partials in log γ, log δ and α.
    """
    alpha, gap, beta = law.alpha, 1.0 - law.alpha, law.delta * law.gamma
    if is_concentrated(law):  # the constant and linear terms cancel
        v = log_over_mean(log_t, law)
        w = -alpha / gap * v
        right, left = exp_excess(v), exp_excess(w)
        up = beta * (v + right if v > -37.0 else -1.0)
        down = beta * (w + left if w > -37.0 else -1.0)
        d_alpha = law.log_gamma / alpha * (down - up) - (beta + down) * v / gap
        return beta * (alpha * right + gap * left), up, down, d_alpha
    tilt = math.exp(law.log_gamma / alpha + log_t - LOG_2 - law.log_alpha)
    barrier = math.exp(kappa - law.log_alpha)
    d_alpha = barrier * (LOG_2 - log_t + kappa)
    if tilt > 0.0:
        d_alpha -= tilt * law.log_gamma / alpha
    return alpha * tilt + gap * barrier - beta, tilt - beta, barrier - beta, d_alpha


@inline
def assemble(
    t: float, log_t: float, kappa: float, law: Law, shape: tuple[float, float, float]
) -> tuple[float, float, float, float, float]:
    """The log density and its partials in t, α, δ and γ, from the shape and its two partials."""
    value, shape_alpha, shape_kappa = shape
    cost, up, down, cost_alpha = rate(log_t, kappa, law)
    if not cost < np.inf:
        return -np.inf, 0.0, 0.0, 0.0, 0.0
    alpha, per_log_s = law.alpha, shape_kappa / (1.0 - law.alpha)
    d_t = (alpha * (down - up - per_log_s) - 1.0) / t
    d_alpha = shape_alpha + per_log_s * (1.0 / alpha + LOG_2 - log_t + kappa) - cost_alpha
    d_alpha = 0.0 if math.isnan(d_alpha) else d_alpha  # two terms overflowed, at a rate near 1e308
    d_gamma = -up / law.gamma if law.gamma > 0.0 else law.delta
    return value - cost - log_t, d_t, d_alpha, (per_log_s - down) / law.delta, d_gamma


@jit
def shape_at(alpha: float, kappa: float) -> tuple[float, float, float]:
    value, _, d_alpha, d_kappa = log_wright(0.0, alpha, kappa)
    return value, d_alpha, d_kappa


@jit
def log_density(
    t: float, alpha: float, delta: float, gamma: float
) -> tuple[float, float, float, float, float]:
    """The log density and its partials in t, α, δ and γ."""
    if not is_valid(alpha, delta, gamma) or math.isnan(t):
        return np.nan, 0.0, 0.0, 0.0, 0.0
    if not 0.0 < t < np.inf:
        return -np.inf, 0.0, 0.0, 0.0, 0.0
    law, log_t = make_law(alpha, delta, gamma), math.log(t)
    kappa = kappa_at(log_t, law)
    return assemble(t, log_t, kappa, law, shape_at(alpha, kappa))


@inline
def _locate(eta: float) -> tuple[int, float, float]:
    """The index, centre and half-length of the piece that holds η = κ + log(1 - α)."""
    index, low, high = 0, 0.0, 2.0
    while abs(eta) >= high and index < PIECES:
        index, low, high = index + 1, high, 2.0 * high
    return 2 * index + (eta < 0.0), math.copysign(0.5 * (low + high), eta), 0.5 * (high - low)


@jit
def _fit_piece(coefficients: np.ndarray, alpha: float, centre: float, half: float) -> None:
    for i in range(ORDER):
        values = shape_at(alpha, centre + half * _NODES[i])
        for degree in range(ORDER):
            for column in range(3):
                coefficients[degree, column] += _TO_COEFFICIENTS[degree, i] * values[column]


@inline
def _clenshaw(c: np.ndarray, piece: int, x: float) -> tuple[float, float, float]:
    a1 = a2 = b1 = b2 = c1 = c2 = 0.0
    twice = 2.0 * x
    for degree in range(ORDER - 1, 0, -1):
        a1, a2 = (c[piece, degree, 0] - a2) + twice * a1, a1
        b1, b2 = (c[piece, degree, 1] - b2) + twice * b1, b1
        c1, c2 = (c[piece, degree, 2] - c2) + twice * c1, c1
    return (
        0.5 * c[piece, 0, 0] - a2 + x * a1,
        0.5 * c[piece, 0, 1] - b2 + x * b1,
        0.5 * c[piece, 0, 2] - c2 + x * c1,
    )


@jit
def _shared_alpha(table: np.ndarray, out: np.ndarray, start: int, stop: int) -> None:
    alpha = table[1, start]
    law = make_law(alpha, table[2, start], table[3, start])
    coefficients = np.zeros((2 * PIECES, ORDER, 3))
    visits = np.zeros(2 * PIECES + 2, dtype=np.int64)
    for i in range(start, stop):
        t, delta, gamma = table[0, i], table[2, i], table[3, i]
        if not (0.0 < t < np.inf and is_valid(alpha, delta, gamma)):
            result = log_density(t, alpha, delta, gamma)
        else:
            if delta != law.delta or gamma != law.gamma:
                logs = law.log_alpha, law.log_gap, math.log(delta), math.log(gamma)
                law = Law(alpha, delta, gamma, *logs)
            log_t = math.log(t)
            kappa = kappa_at(log_t, law)
            piece, centre, half = _locate(kappa + law.log_gap)
            centre -= law.log_gap
            visits[piece] += 1
            if piece >= 2 * PIECES or visits[piece] < 3:  # stray points do not pay for a piece
                shape = shape_at(alpha, kappa)
            else:
                if visits[piece] == 3:
                    _fit_piece(coefficients[piece], alpha, centre, half)
                shape = _clenshaw(coefficients, piece, (kappa - centre) / half)
            result = assemble(t, log_t, kappa, law, shape)
        for row in range(5):
            out[row, i] = result[row]


@jit
def log_densities(table: np.ndarray, out: np.ndarray) -> None:
    """`log_density` for each column of `table`, faster where neighbours share α."""
    start, count = 0, table.shape[1]
    while start < count:
        stop = start + 1
        while stop < count and table[1, stop] == table[1, start]:
            stop += 1
        if stop - start >= 6 * ORDER:
            _shared_alpha(table, out, start, stop)
        else:
            for i in range(start, stop):
                result = log_density(table[0, i], table[1, i], table[2, i], table[3, i])
                for row in range(5):
                    out[row, i] = result[row]
        start = stop
