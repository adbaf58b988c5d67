"""The number of species of a given size, given n, k and α. Its law is that of every Gibbs prior."""

import numpy as np
from scipy import stats

from .._kernels import stirling
from .._ops import KernelOp
from .surface import LOG_SIZE_WEIGHT

_LOG_COEFFICIENT = KernelOp(stirling.log_coefficient, wrt=1)


def _log_compositions(n: np.ndarray, k: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """log(k! S(n, k) / n!), without the factorials, which would swamp its digits."""
    possible = (k >= 1) & (k <= n)
    draws, blocks = np.where(possible, n, 1), np.where(possible, k, 1)
    value = _LOG_COEFFICIENT.evaluate(1, 1, draws - 1, blocks - 1, alpha)[0]
    return np.where(possible | ((n == 0) & (k == 0)), value + np.log(blocks / draws), -np.inf)


def frequency_moments(
    n: np.ndarray, k: np.ndarray, size: np.ndarray, alpha: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of the number of species of that size. The arguments broadcast."""
    whole, log_weight = _log_compositions(n, k, alpha), LOG_SIZE_WEIGHT.evaluate(size, alpha)[0]

    def log_chance(j: np.ndarray | int) -> np.ndarray:
        """That j species, picked at random, all have this size."""
        return j * log_weight + _log_compositions(n - j * size, k - j, alpha) - whole

    mean = k * np.exp(log_chance(1))
    # The variance needs the second difference at j = 1. For a large mean, rounding would swamp it,
    # and a wider one is as good.
    j = np.maximum(np.ceil(1e-3 * mean), 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        log_pair_ratio = (log_chance(2 * j) - 2 * log_chance(j)) / j**2 + np.log1p(-1 / k)
    variance = mean + mean**2 * np.expm1(np.where(mean > 0, log_pair_ratio, 0.0))
    return mean, np.maximum(variance, 0.0)


def count_quantile(level: float, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """A quantile of the binomial or negative binomial law with these moments."""
    mean = np.maximum(mean, 1e-100)
    dispersion = variance / mean
    trials = np.ceil(mean / np.maximum(1 - dispersion, 1e-3) * (1 - 1e-9))
    success = 1 / np.maximum(dispersion, 1 + 1e-3)
    narrow = stats.binom.ppf(level, trials, np.minimum(mean / trials, 1.0))
    wide = stats.nbinom.ppf(level, mean * success / (1 - success), success)
    return np.where(dispersion <= 1, narrow, wide)
