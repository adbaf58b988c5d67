"""The law of the number of new blocks, for any family. K_n - 1 is its case n = k = 1.

Each function takes a family and returns a kernel.
"""

import math
from functools import cache
from typing import Any

import numpy as np

from .family import Family
from .jit import Kernel, jit
from .special import is_count, is_sample, log_rising
from .stirling import log_coefficient
from .summation import log_share, summation


@cache
def is_state(family: Family) -> Kernel:
    is_valid = family.is_valid

    @jit
    def is_state(n: float, k: float, m: float, alpha: float, p: float) -> bool:
        return is_sample(n, k) and is_count(m) and is_count(n + m) and is_valid(alpha, p)

    return is_state


@cache
def _log_term(family: Family) -> Kernel:
    log_weight = family.log_reduced_weight or family.log_weight
    is_reduced = family.log_reduced_weight is not None

    @jit
    def log_term(j: float, args: Any) -> tuple[float, float, float]:
        """log P(j) up to a term that is free of j, and its partials in α and p."""
        n, k, m, alpha, p = args
        weight, weight_alpha, d_p = log_weight(n + m, k + j, alpha, p)
        if not is_reduced:
            weight -= math.lgamma(j + 1.0)
        elif k > 1.0:
            weight += log_rising(j + 1.0, 1.0, k - 1.0)[0]
        coefficient, d_alpha = log_coefficient(n, k, m, j, alpha)
        return weight + coefficient, weight_alpha + d_alpha, d_p

    return log_term


@cache
def log_pmf(family: Family) -> Kernel:
    valid, log_term, log_weight = is_state(family), _log_term(family), family.log_weight

    @jit
    def log_pmf(
        j: float, n: float, k: float, m: float, alpha: float, p: float
    ) -> tuple[float, float, float]:
        if not valid(n, k, m, alpha, p):
            return np.nan, 0.0, 0.0
        if not (is_count(j) and j <= m):
            return -np.inf, 0.0, 0.0
        value, d_alpha, d_p = log_term(j, (n, k, m, alpha, p))
        if n > 1.0:
            start, start_alpha, start_p = log_weight(n, k, alpha, p)
            small, large = min(n, m + 1.0), max(n, m + 1.0)  # m! Γ(n) / Γ(n + m)
            value += math.lgamma(small) - log_rising(large, 1.0, small - 1.0)[0] - start
            d_alpha, d_p = d_alpha - start_alpha, d_p - start_p
        return min(value, 0.0), d_alpha, d_p

    return log_pmf


@cache
def log_tail(family: Family) -> Kernel:
    valid = is_state(family)
    mode, means, _ = summation(_log_term(family))

    @jit
    def log_tail(
        upper: float, j: float, n: float, k: float, m: float, alpha: float, p: float
    ) -> tuple[float, float, float]:
        """log P(J > j) if `upper`, else log P(J <= j), and its partials."""
        if not valid(n, k, m, alpha, p) or math.isnan(j):
            return np.nan, 0.0, 0.0
        if not 0.0 <= j < m:
            return (0.0 if (j < 0.0) == bool(upper) else -np.inf), 0.0, 0.0
        j, args = np.floor(j), (n, k, m, alpha, p)
        centre = mode(0.0, m, 1.0, args)
        below, above = means(centre, 0.0, j, 1.0, args), means(centre, j + 1.0, m, 1.0, args)
        return log_share(above, below) if upper else log_share(below, above)

    return log_tail


@cache
def variance(family: Family) -> Kernel:
    valid, log_term = is_state(family), _log_term(family)

    @jit
    def squares(j: float, args: Any) -> tuple[float, float, float]:
        return log_term(j, args[:5])[0], j - args[5], (j - args[5]) ** 2

    mode, means = summation(log_term).mode, summation(squares).means

    @jit
    def variance(n: float, k: float, m: float, alpha: float, p: float) -> tuple[float]:
        if not valid(n, k, m, alpha, p):
            return (np.nan,)
        centre = mode(0.0, m, 1.0, (n, k, m, alpha, p))
        _, first, second = means(centre, 0.0, m, 1.0, (n, k, m, alpha, p, centre))
        return (second - first * first,)

    return variance


@cache
def _forecast_by_sum(family: Family) -> Kernel:
    log_term, log_weight = _log_term(family), family.log_weight

    @jit
    def outcomes(j: float, args: Any) -> tuple[float, float, float]:
        n, k, m, alpha, p = args
        opened = log_weight(n + m + 1.0, k + j + 1.0, alpha, p)[0]
        discovery = math.exp(opened - log_weight(n + m, k + j, alpha, p)[0]) / (n + m)
        return log_term(j, args)[0], j, min(discovery, 1.0)

    mode, means = summation(log_term).mode, summation(outcomes).means

    @jit
    def forecast_by_sum(
        n: float, k: float, m: float, alpha: float, p: float
    ) -> tuple[float, float]:
        args = n, k, m, alpha, p
        return means(mode(0.0, m, 1.0, args), 0.0, m, 1.0, args)[1:]

    return forecast_by_sum


@cache
def forecast(family: Family) -> Kernel:
    valid, predict = is_state(family), family.forecast or _forecast_by_sum(family)

    @jit
    def forecast(n: float, k: float, m: float, alpha: float, p: float) -> tuple[float, float]:
        """Expected new blocks in m draws, and the chance of a new block after them."""
        return predict(n, k, m, alpha, p) if valid(n, k, m, alpha, p) else (np.nan, np.nan)

    return forecast


@cache
def draw_by_sum(family: Family) -> Kernel:
    draw = summation(_log_term(family)).draw

    @jit
    def draw_by_sum(
        rng: np.random.Generator, n: float, k: float, m: float, alpha: float, p: float
    ) -> float:
        return draw(rng, 0.0, m, 1.0, (n, k, m, alpha, p))

    return draw_by_sum
