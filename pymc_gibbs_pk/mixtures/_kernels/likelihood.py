"""One component's data given the labels: their density, its gradient, and draws."""

import math
from functools import cache

import numpy as np

from ..._kernels.jit import Kernel, jit
from . import conjugate, normal
from .lean import lean

HEADER = 5  # the kind, d, and the numbers of labels, points and hyperparameters


@lean
def _fill(
    kind: int,
    labels: np.ndarray,
    data: np.ndarray,
    hyper: np.ndarray,
    rows: np.ndarray,
    sizes: np.ndarray,
) -> bool:
    d = data.shape[1]
    for row in rows:
        if not conjugate.start(kind, row, d, hyper):
            return False
    for i in range(len(data)):
        conjugate.absorb(kind, rows[labels[i]], d, data[i])
        sizes[labels[i]] += 1
    return True


@jit
def posterior(
    kind: int, labels: np.ndarray, data: np.ndarray, hyper: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The unprepared row and the size of each cluster, then of an empty one.

    There are no rows if a hyperparameter is invalid, or a label is not in 0, ..., n - 1.
    """
    d, k, valid = data.shape[1], 0, len(hyper) == conjugate.hyper_count(kind, data.shape[1])
    for label in labels:
        k = max(k, label + 1)
        valid &= 0 <= label < len(labels)
    count = k + 1 if valid else 0
    rows, sizes = np.empty((count, conjugate.width(kind, d))), np.zeros(count, np.int64)
    if not (valid and _fill(kind, labels, data, hyper, rows, sizes)):
        return rows[:0], sizes
    return rows, sizes


@lean
def _marginal(
    kind: int,
    labels: np.ndarray,
    data: np.ndarray,
    rows: np.ndarray,
    sizes: np.ndarray,
    slopes: np.ndarray,
    gradient: np.ndarray,
) -> float:
    d, total = data.shape[1], 0.0
    for j in range(len(rows) - 1):
        total += conjugate.log_marginal(kind, rows[j], rows[-1], d, sizes[j])
        conjugate.add_gradient(kind, rows[j], rows[-1], d, sizes[j], gradient)
    if kind == conjugate.NORMAL:
        for i in range(len(data)):
            normal.point_gradient(rows[labels[i]], d, data[i], slopes[i])
    return total if math.isfinite(total) else -np.inf


@jit
def _log_likelihood(
    kind: int,
    labels: np.ndarray,
    data: np.ndarray,
    hyper: np.ndarray,
    slopes: np.ndarray,
    gradient: np.ndarray,
) -> float:
    total = 0.0 if len(labels) == len(data) else -np.inf
    for i in range(len(data)):
        total += conjugate.log_base(kind, data.shape[1], data[i])
    if total == -np.inf:
        return total
    rows, sizes = posterior(kind, labels, data, hyper)
    if len(rows) == 0:
        return np.nan
    return total + _marginal(kind, labels, data, rows, sizes, slopes, gradient)


@jit
def log_likelihoods(table: np.ndarray, out: np.ndarray) -> None:
    """Log densities of samples that lie end to end in one row, which any backend can pass.

    A sample is a header, its labels, its data and its hyperparameters. In `out`, the first row
    has its log density under the header, and the second has the partial in each entry.
    """
    x, partials, first = table[0], out[1], 0
    out.fill(0.0)
    while first < len(x):
        kind, d, count = int(x[first]), int(x[first + 1]), int(x[first + 2])
        n, start = int(x[first + 3]), first + HEADER + count
        stop = start + n * d
        end = stop + int(x[first + 4])
        labels = np.empty(count, np.int64)
        for i in range(count):
            labels[i] = x[first + HEADER + i]
        data, slopes = x[start:stop].reshape(n, d), partials[start:stop].reshape(n, d)
        out[0, first] = _log_likelihood(kind, labels, data, x[stop:end], slopes, partials[stop:end])
        first = end


@jit
def replicate(
    rng: np.random.Generator, kind: int, labels: np.ndarray, data: np.ndarray, hyper: np.ndarray
) -> np.ndarray:
    """A point for each label, from parameters drawn given the data, of which there may be none."""
    d = data.shape[1]
    rows, _ = posterior(kind, labels, data, hyper)
    if len(rows) == 0:
        raise ValueError("Clustered has an invalid hyperparameter, or invalid labels")
    for j in range(len(rows) - 1):
        conjugate.draw_parameters(rng, kind, rows[j], d)
    out = np.empty((len(labels), d))
    for i in range(len(labels)):
        conjugate.draw_point(rng, kind, rows[labels[i]], d, out[i])
    return out


@cache
def prior_draw(kind: int, d: int, vector: bool, dtype: str) -> Kernel:
    """The kernel of a random variable whose points are vectors, or else numbers."""

    @jit
    def draw_vectors(rng: np.random.Generator, labels: np.ndarray, hyper: np.ndarray) -> np.ndarray:
        return replicate(rng, kind, labels.copy(), np.empty((0, d)), hyper.copy())

    @jit
    def draw_numbers(rng: np.random.Generator, labels: np.ndarray, hyper: np.ndarray) -> np.ndarray:
        return draw_vectors(rng, labels, hyper)[:, 0].astype(dtype)

    return draw_vectors if vector else draw_numbers
