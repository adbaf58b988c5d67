"""Normal data in d dimensions under a normal-inverse-Wishart base measure.

The hyperparameters are [κ, ν, μ, Ψ]. A row holds their posterior values, with Ψ as L D Lᵀ: D on
the diagonal and the unit triangle L beneath it. Rank-one updates of that form keep the digits that
sums of squares would lose, and the mean is held as a shift from μ for the same reason.
"""

import math

import numpy as np

from ..._kernels.special import log_rising
from . import lanes
from .lean import lean, lean_inline

KAPPA, NU, GAMMA_RATIO, LOG_PEAK, SHRINK, ORIGIN = range(6)
SMALLEST_DOWNDATE = 1e-5  # a pivot that shrinks by more has lost too many digits


@lean_inline
def _shift(d: int, j: int) -> int:
    return ORIGIN + d + j


@lean_inline
def _work(d: int, j: int) -> int:
    """Where a scratch vector is kept."""
    return ORIGIN + 2 * d + j


@lean_inline
def _factor(d: int, i: int, j: int) -> int:
    return ORIGIN + (3 + i) * d + j


@lean
def width(d: int) -> int:
    return _factor(d, d, 0)


@lean
def start(row: np.ndarray, d: int, hyper: np.ndarray) -> bool:
    """Fill the row of an empty cluster. Return whether the hyperparameters are valid."""
    row[KAPPA], row[NU] = hyper[0], hyper[1]
    valid = 0.0 < hyper[0] < np.inf and d - 1.0 < hyper[1] < np.inf
    for i in range(d):
        row[ORIGIN + i], row[_shift(d, i)] = hyper[2 + i], 0.0
        for j in range(i + 1):
            entry = hyper[2 + (1 + i) * d + j]
            for m in range(j):
                entry -= row[_factor(d, i, m)] * row[_factor(d, m, m)] * row[_factor(d, j, m)]
            row[_factor(d, i, j)] = entry if j == i else entry / row[_factor(d, j, j)]
        valid = valid and math.isfinite(hyper[2 + i]) and 0.0 < row[_factor(d, i, i)] < np.inf
    return valid


@lean_inline
def _residual(row: np.ndarray, d: int, x: np.ndarray, j: int) -> float:
    return (x[j] - row[ORIGIN + j]) - row[_shift(d, j)]


@lean_inline
def absorb(row: np.ndarray, d: int, x: np.ndarray, sign: float) -> bool:
    """Add a point (sign 1) or take it out (-1). Return whether the row is still accurate."""
    kappa = row[KAPPA] + sign
    step = sign / kappa
    weight = row[KAPPA] * step
    row[KAPPA] = kappa
    row[NU] += sign
    for j in range(d):
        row[_work(d, j)] = _residual(row, d, x, j)
        row[_shift(d, j)] += step * row[_work(d, j)]
    for j in range(d):
        lead, old = row[_work(d, j)], row[_factor(d, j, j)]
        new = old + weight * lead * lead
        if not new > SMALLEST_DOWNDATE * old:
            return False
        row[_factor(d, j, j)] = new
        for i in range(j + 1, d):
            entry, rest = row[_factor(d, i, j)], row[_work(d, i)]
            row[_factor(d, i, j)] = entry * (old / new) + weight * lead / new * rest
            row[_work(d, i)] = rest - lead * entry
        weight *= old / new
    return True


@lean_inline
def _set_peak(row: np.ndarray, d: int) -> None:
    row[SHRINK] = row[KAPPA] / (row[KAPPA] + 1.0)
    row[LOG_PEAK] = row[GAMMA_RATIO]
    for j in range(d):
        row[LOG_PEAK] += 0.5 * math.log(row[SHRINK] / (math.pi * row[_factor(d, j, j)]))


@lean
def prepare(row: np.ndarray, d: int) -> None:
    """Compute the constants of the predictive density, a Student t."""
    row[GAMMA_RATIO] = log_rising(0.5 * (row[NU] - (d - 1)), 1.0, 0.5 * d)[0]
    _set_peak(row, d)


@lean_inline
def update(row: np.ndarray, d: int, x: np.ndarray, sign: float) -> bool:
    """`absorb`, then `prepare` without a gamma function: two neighbouring ratios telescope."""
    if not absorb(row, d, x, sign):
        return False
    lower = row[NU] - 1.0 if sign > 0.0 else row[NU]
    if lower < d:  # few degrees of freedom, which a subtraction would round away
        prepare(row, d)
        return True
    row[GAMMA_RATIO] = -row[GAMMA_RATIO]
    for j in range(d):
        row[GAMMA_RATIO] += math.log(0.5 * (lower - j))
    _set_peak(row, d)
    return True


@lean_inline
def _distance(row: np.ndarray, d: int, x: np.ndarray) -> float:
    """The squared distance of x from the mean, in the metric of Ψ."""
    total = 0.0
    for i in range(d):
        z = _residual(row, d, x, i)
        for j in range(i):
            z -= row[_factor(d, i, j)] * row[_work(d, j)]
        row[_work(d, i)] = z
        total += z * z / row[_factor(d, i, i)]
    return total


@lean_inline
def _log_student(distance: float, nu: float, shrink: float, log_peak: float) -> float:
    return log_peak - 0.5 * (nu + 1.0) * lanes.log1p(shrink * distance)


@lean_inline
def log_predictive(row: np.ndarray, d: int, x: np.ndarray) -> float:
    return _log_student(_distance(row, d, x), row[NU], row[SHRINK], row[LOG_PEAK])


@lean_inline
def add_log_predictives(t: np.ndarray, count: int, d: int, x: np.ndarray, out: np.ndarray) -> None:
    """`log_predictive` for the first `count` columns of a table, in loops that vectorise."""
    if d == 1:
        centred = x[0] - t[ORIGIN, 0]
        for j in range(lanes.padded(count)):
            distance = (centred - t[_shift(1, 0), j]) ** 2 / t[_factor(1, 0, 0), j]
            out[j] += _log_student(distance, t[NU, j], t[SHRINK, j], t[LOG_PEAK, j])
        return
    distances = t[_work(d, d - 1)]
    for j in range(count):
        distances[j] = _distance(t[:, j], d, x)
    for j in range(lanes.padded(count)):
        out[j] += _log_student(distances[j], t[NU, j], t[SHRINK, j], t[LOG_PEAK, j])


@lean
def log_marginal(row: np.ndarray, prior: np.ndarray, d: int, size: int) -> float:
    total = 0.5 * d * (math.log(prior[KAPPA]) - math.log(row[KAPPA]))
    for j in range(d):
        before, after = prior[_factor(d, j, j)], row[_factor(d, j, j)]
        total += log_rising(0.5 * (prior[NU] - j), 1.0, 0.5 * size)[0]
        total -= 0.5 * prior[NU] * (math.log(after) - math.log(before))
        total -= 0.5 * size * math.log(math.pi * after)
    return total


@lean
def _solve(row: np.ndarray, d: int) -> None:
    """Multiply the scratch vector by the inverse of Ψ."""
    for i in range(d):
        for j in range(i):
            row[_work(d, i)] -= row[_factor(d, i, j)] * row[_work(d, j)]
    for j in range(d - 1, -1, -1):
        row[_work(d, j)] /= row[_factor(d, j, j)]
        for i in range(j + 1, d):
            row[_work(d, j)] -= row[_factor(d, i, j)] * row[_work(d, i)]


@lean
def _add_inverse(row: np.ndarray, d: int, weight: float, out: np.ndarray) -> None:
    for i in range(d):
        for j in range(d):
            row[_work(d, j)] = weight if i == j else 0.0
        _solve(row, d)
        for j in range(d):
            out[i * d + j] += row[_work(d, j)]


@lean
def add_gradient(row: np.ndarray, prior: np.ndarray, d: int, size: int, out: np.ndarray) -> None:
    """Add the partials of `log_marginal` in the hyperparameters to `out`."""
    for j in range(d):
        row[_work(d, j)] = row[_shift(d, j)]
    _solve(row, d)
    out[0] += 0.5 * d * size / (prior[KAPPA] * row[KAPPA])
    for j in range(d):
        pull = row[NU] * row[_work(d, j)]
        out[0] -= 0.5 * pull * row[_shift(d, j)]
        out[1] += 0.5 * log_rising(0.5 * (prior[NU] - j), 1.0, 0.5 * size)[1]
        out[1] -= 0.5 * (math.log(row[_factor(d, j, j)]) - math.log(prior[_factor(d, j, j)]))
        out[2 + j] += prior[KAPPA] * pull
    _add_inverse(prior, d, 0.5 * prior[NU], out[2 + d :])
    _add_inverse(row, d, -0.5 * row[NU], out[2 + d :])


@lean
def point_gradient(row: np.ndarray, d: int, x: np.ndarray, out: np.ndarray) -> None:
    """The partials of `log_marginal` in x, a member of the cluster."""
    for j in range(d):
        row[_work(d, j)] = _residual(row, d, x, j)
    _solve(row, d)
    for j in range(d):
        out[j] = -row[NU] * row[_work(d, j)]


@lean
def draw_point(rng: np.random.Generator, row: np.ndarray, d: int, out: np.ndarray) -> None:
    """A draw from the normal law that `draw_parameters` left in the row."""
    for i in range(d):
        out[i] = row[_work(d, i)] = math.sqrt(row[_factor(d, i, i)]) * rng.standard_normal()
        for j in range(i):
            out[i] += row[_factor(d, i, j)] * row[_work(d, j)]
        out[i] = row[ORIGIN + i] + (row[_shift(d, i)] + out[i])


@lean
def draw_parameters(rng: np.random.Generator, row: np.ndarray, d: int) -> None:
    """Replace the mean and Ψ by a draw of the cluster's mean and covariance (Bartlett)."""
    row[LOG_PEAK] = 0.0
    for j in range(d - 1, -1, -1):
        pivot = row[_factor(d, j, j)]
        for m in range(j + 1, d):
            tilt = rng.standard_normal() * math.sqrt(row[_factor(d, m, m)] / pivot)
            row[_factor(d, m, j)] -= tilt
            for i in range(m + 1, d):
                row[_factor(d, i, j)] -= row[_factor(d, i, m)] * tilt
        row[_factor(d, j, j)] = 0.5 * pivot / rng.standard_gamma(0.5 * (row[NU] - (d - 1 - j)))
        row[LOG_PEAK] -= 0.5 * math.log(2.0 * math.pi * row[_factor(d, j, j)])
    for j in range(d):
        noise = math.sqrt(row[_factor(d, j, j)] / row[KAPPA]) * rng.standard_normal()
        row[_shift(d, j)] += noise
        for i in range(j + 1, d):
            row[_shift(d, i)] += row[_factor(d, i, j)] * noise


@lean_inline
def log_density(row: np.ndarray, d: int, x: np.ndarray) -> float:
    """The density of the normal law that `draw_parameters` left in the row."""
    return row[LOG_PEAK] - 0.5 * _distance(row, d, x)
