"""One interface to the rows of every kind of component. A point x is a vector of length d."""

import math

import numpy as np

from ..._kernels.jit import jit
from ..._kernels.special import is_count
from . import normal, poisson
from .lean import lean, lean_inline

NORMAL, POISSON = range(2)


@lean
def width(kind: int, d: int) -> int:
    return normal.width(d) if kind == NORMAL else poisson.WIDTH


@lean
def hyper_count(kind: int, d: int) -> int:
    return 2 + d + d * d if kind == NORMAL else 2


@lean
def start(kind: int, row: np.ndarray, d: int, hyper: np.ndarray) -> bool:
    return normal.start(row, d, hyper) if kind == NORMAL else poisson.start(row, hyper)


@lean_inline
def absorb(kind: int, row: np.ndarray, d: int, x: np.ndarray) -> None:
    """Add a point. The row predicts nothing until it is prepared."""
    if kind == NORMAL:
        normal.absorb(row, d, x, 1.0)
    else:
        poisson.absorb(row, x[0], 1.0)


@lean
def prepare(kind: int, row: np.ndarray, d: int) -> None:
    if kind == NORMAL:
        normal.prepare(row, d)
    else:
        poisson.prepare(row)


@lean
def update(kind: int, row: np.ndarray, d: int, x: np.ndarray, sign: float) -> bool:
    """Add or remove a point of a prepared row. Return whether the row is still accurate."""
    if kind == NORMAL:  # a literal d lets the compiler remove the loops
        return normal.update(row, 1, x, sign) if d == 1 else normal.update(row, d, x, sign)
    poisson.absorb(row, x[0], sign)
    poisson.prepare(row)
    return True


@lean_inline
def log_predictive(kind: int, row: np.ndarray, d: int, x: np.ndarray) -> float:
    if kind == POISSON:
        return poisson.log_predictive(row, x[0])
    return normal.log_predictive(row, d, x)


@lean_inline
def add_log_predictives(
    kind: int, table: np.ndarray, count: int, d: int, x: np.ndarray, out: np.ndarray
) -> None:
    """For the rows in the first `count` columns of a padded table."""
    if kind == NORMAL:
        normal.add_log_predictives(table, count, d, x, out)
    else:
        for j in range(count):
            out[j] += poisson.log_predictive(table[:, j], x[0])


@lean
def log_marginal(kind: int, row: np.ndarray, prior: np.ndarray, d: int, size: int) -> float:
    if kind == NORMAL:
        return normal.log_marginal(row, prior, d, size)
    return poisson.log_marginal(row, prior, size)


@lean_inline
def log_base(kind: int, d: int, x: np.ndarray) -> float:
    """The term in x alone, which the other densities leave out; -inf outside the support."""
    if kind == POISSON:
        return -math.lgamma(x[0] + 1.0) if is_count(x[0]) else -np.inf
    for j in range(d):
        if not math.isfinite(x[j]):
            return -np.inf
    return 0.0


@lean
def add_gradient(
    kind: int, row: np.ndarray, prior: np.ndarray, d: int, size: int, out: np.ndarray
) -> None:
    if kind == NORMAL:
        normal.add_gradient(row, prior, d, size, out)
    else:
        poisson.add_gradient(row, prior, size, out)


@lean
def draw_parameters(rng: np.random.Generator, kind: int, row: np.ndarray, d: int) -> None:
    if kind == NORMAL:
        normal.draw_parameters(rng, row, d)
    else:
        poisson.draw_parameters(rng, row)


@jit
def draw_point(
    rng: np.random.Generator, kind: int, row: np.ndarray, d: int, out: np.ndarray
) -> None:
    if kind == NORMAL:
        normal.draw_point(rng, row, d, out)
    else:
        out[0] = poisson.draw_point(rng, row)


@lean_inline
def log_density(kind: int, row: np.ndarray, d: int, x: np.ndarray) -> float:
    return normal.log_density(row, d, x) if kind == NORMAL else poisson.log_density(row, x[0])
