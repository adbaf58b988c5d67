"""Counts under a gamma base measure for their Poisson rate. The hyperparameters are [a, b].

Densities leave out the factor 1 / x!, which no cluster changes.
"""

import math

import numpy as np

from ..._kernels.jit import jit
from ..._kernels.special import draw_log_gamma, log_rising
from .lean import lean, lean_inline

# The total is kept apart from a, so that adding and removing a count is exact.
SHAPE, TOTAL, RATE, LOG_ZERO, LOG_GAMMA, SLOPE, WIDTH = range(7)


@lean
def start(row: np.ndarray, hyper: np.ndarray) -> bool:
    """Fill the row of an empty cluster. Return whether the hyperparameters are valid."""
    row[SHAPE], row[TOTAL], row[RATE] = hyper[0], 0.0, hyper[1]
    return 0.0 < hyper[0] < np.inf and 0.0 < hyper[1] < np.inf


@lean_inline
def absorb(row: np.ndarray, x: float, sign: float) -> None:
    row[TOTAL] += sign * x
    row[RATE] += sign


@lean
def prepare(row: np.ndarray) -> None:
    """Compute the constants of the predictive mass function, a negative binomial."""
    shape = row[SHAPE] + row[TOTAL]
    row[LOG_ZERO] = -shape * math.log1p(1.0 / row[RATE])
    row[LOG_GAMMA] = math.lgamma(shape)
    row[SLOPE] = -math.log1p(row[RATE])


@lean
def log_predictive(row: np.ndarray, x: float) -> float:
    shape = row[SHAPE] + row[TOTAL]
    # The difference of two lgamma values is quicker, until it cancels.
    rising = (
        math.lgamma(shape + x) - row[LOG_GAMMA] if shape < 1e5 else log_rising(shape, 1.0, x)[0]
    )
    return row[LOG_ZERO] + rising + x * row[SLOPE]


@lean
def log_marginal(row: np.ndarray, prior: np.ndarray, size: int) -> float:
    rising = log_rising(row[SHAPE], 1.0, row[TOTAL])[0]
    return rising - row[SHAPE] * math.log1p(size / prior[RATE]) - row[TOTAL] * math.log(row[RATE])


@lean
def add_gradient(row: np.ndarray, prior: np.ndarray, size: int, out: np.ndarray) -> None:
    """Add the partials of `log_marginal` in the hyperparameters to `out`."""
    out[0] += log_rising(row[SHAPE], 1.0, row[TOTAL])[1] - math.log1p(size / prior[RATE])
    out[1] += (row[SHAPE] * size / prior[RATE] - row[TOTAL]) / row[RATE]


@lean
def draw_parameters(rng: np.random.Generator, row: np.ndarray) -> None:
    """Leave a draw of the cluster's Poisson rate in the row."""
    row[SLOPE] = draw_log_gamma(rng, row[SHAPE] + row[TOTAL]) - math.log(row[RATE])
    row[LOG_ZERO] = -math.exp(row[SLOPE])


@jit
def draw_point(rng: np.random.Generator, row: np.ndarray) -> float:
    """A draw from the Poisson law that `draw_parameters` left in the row."""
    if -row[LOG_ZERO] > 1e18:
        raise ValueError("GammaPoisson drew a rate above 1e18, whose counts would overflow")
    return rng.poisson(-row[LOG_ZERO])


@lean_inline
def log_density(row: np.ndarray, x: float) -> float:
    """The mass function of the Poisson law that `draw_parameters` left in the row."""
    return row[LOG_ZERO] + x * row[SLOPE]
