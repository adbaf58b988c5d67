"""Random inputs far beyond the tabled ranges, judged by exact identities.

``python -m evidence.sweep [COUNT] [NAME ...]`` runs COUNT inputs (a million by default) for each
kernel. A check returns its inputs and each error as a share of its bound. A bound is the method's
tolerance plus the rounding error of the terms that cancel in the identity.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import log
from numpy.random import Generator
from scipy.special import logsumexp

import pymc_gibbs_pk as gpk
from pymc_gibbs_pk._kernels import blocks, draws, stable_draws, stirling, wright
from pymc_gibbs_pk._ops import draw_array, stable
from pymc_gibbs_pk._ops.native import evaluate

Result = tuple[tuple[np.ndarray, ...], np.ndarray]
Prior = type[gpk.GibbsPrior]


def log_uniform(rng: Generator, low: float, high: float | np.ndarray, count: int) -> np.ndarray:
    return np.exp(rng.uniform(log(low), log(high), count))


def mix(rng: Generator, *options: np.ndarray) -> np.ndarray:
    return np.choose(rng.integers(len(options), size=len(options[0])), options)


def alphas(rng: Generator, count: int, low: float = 1e-300, gap: float = 1.2e-16) -> np.ndarray:
    spread = partial(log_uniform, rng, count=count)
    near_ends = spread(1e-5, 1), spread(low, 1), 1 - spread(1e-5, 1), 1 - spread(gap, 1)
    return mix(rng, rng.random(count), rng.random(count), *near_ends)


def positives(rng: Generator, count: int, widest: float = 1e300) -> np.ndarray:
    return mix(rng, *(log_uniform(rng, 1 / x, x, count) for x in (1e3, 1e12, widest)))


def parameters(rng: Generator, count: int, prior: Prior) -> tuple[np.ndarray, np.ndarray]:
    alpha, p = alphas(rng, count), positives(rng, count)
    if prior is gpk.PitmanYor:
        return alpha, mix(rng, p, p, -alpha * alphas(rng, count, gap=1e-6))
    if prior is gpk.NGG:  # θ of order one is the Dirichlet limit
        return alpha, mix(
            rng, p, p, p, np.minimum(positives(rng, count, 1e3) / alpha, 1e305), 0 * p
        )
    return alpha, p


def parts(rng: Generator, total: np.ndarray) -> np.ndarray:
    """Whole numbers from 0 to `total`, often near either end."""
    near = np.floor(log_uniform(rng, 1, total + 1.0001, len(total))) - 1
    return mix(rng, near, total - near, np.floor(rng.random(len(total)) * (total + 1)))


def samples(rng: Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
    n = np.floor(mix(rng, log_uniform(rng, 1, 1e3, count), log_uniform(rng, 1, 1e12, count)))
    return n, 1 + parts(rng, n - 1)


def old_weight(n: np.ndarray, k: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return (n - k) + k * (1 - alpha)


def weight_recursion(prior: Prior, rng: Generator, count: int) -> Result:
    """V(n, k) = (n - kα) V(n + 1, k) + V(n + 1, k + 1), and its derivative in the parameter."""
    (n, k), (alpha, p) = samples(rng, count), parameters(rng, count, prior)
    here, stay, open_ = (
        evaluate(prior.kernels.log_weight, None, n + i, k + j, alpha, p)
        for i, j in ((0, 0), (1, 0), (1, 1))
    )
    terms = np.array([log(old_weight(n, k, alpha)) + stay[0], open_[0]]) - log(n)
    size = abs(here[0]) + (n if prior is gpk.PoissonKingman else k) * (
        log(n + 1) - log(alpha) + abs(log(abs(p) + (p == 0)))
    )
    bound = 1e-10 + 2e-14 * size
    shares = np.exp(terms - logsumexp(terms, axis=0))
    slopes = np.array([here[2], stay[2], open_[2]]) * (p + alpha * (prior is gpk.PitmanYor))
    slope_error = abs(slopes[0] - (shares * slopes[1:]).sum(0))
    slope_bound = (1e-8 + 1e2 * bound) * (1 + abs(slopes).max(0)) + 1e-13 / (1 - alpha)
    error = abs(here[0] - logsumexp(terms, axis=0)) / bound
    steep = k > 1e300 * np.minimum(alpha, abs(p) + (p == 0))  # a true partial may overflow
    slope_error = np.where(np.isfinite(here[1]), slope_error / slope_bound, np.inf)
    return (n, k, alpha, p), np.maximum(error, np.where(steep, 0, slope_error))


def stirling_recursion(rng: Generator, count: int) -> Result:
    """(m + 1) c(m + 1, j) = (n - kα + m - jα) c(m, j) + j c(m, j - 1), and its derivative."""
    (n, k), (m, j), alpha = samples(rng, count), samples(rng, count), alphas(rng, count)
    from_the_start = rng.random(count) < 0.5
    n, k = np.where(from_the_start, 1, n), np.where(from_the_start, 1, k)
    after, stay, open_ = (
        evaluate(stirling.log_coefficient, None, n, k, m + i, j - opened, alpha)
        for i, opened in ((1, 0), (0, 0), (0, 1))
    )
    weight = old_weight(n + m, k + j, alpha)
    terms = np.array([log(weight) + stay[0], log(j) + open_[0]]) - log(m + 1)
    bound = 1e-10 + 2e-14 * (abs(after[0]) + j * log(m + 1))
    slopes = np.array([after[1], stay[1] - (k + j) / weight, open_[1]]) * (1 - alpha)
    slope_error = abs(slopes[0] - (np.exp(terms - after[0]) * slopes[1:]).sum(0))
    slope_bound = (1e-8 + 1e2 * bound) * (1 + abs(slopes).max(0))
    error = abs(after[0] - logsumexp(terms, axis=0)) / bound
    return (n, k, m, j, alpha), np.maximum(error, slope_error / slope_bound)


def forecast_tower(prior: Prior, rng: Generator, count: int) -> Result:
    """A forecast is the mean of the forecasts made one draw later."""
    (n, k), (alpha, p) = samples(rng, count), parameters(rng, count, prior)
    m, forecast = samples(rng, count)[0], partial(evaluate, blocks.forecast(prior.kernels), None)
    new = forecast(n, k, 0, alpha, p)[1]
    stay, open_ = forecast(n + 1, k, m - 1, alpha, p), forecast(n + 1, k + 1, m - 1, alpha, p)
    open_[0] += 1
    here = forecast(n, k, m, alpha, p)
    error = abs(here - (1 - new) * stay - new * open_) / (1e-8 * here + 1e-300)
    return (n, k, m, alpha, p), error.max(0)


def stable_points(rng: Generator, count: int, alpha: np.ndarray) -> tuple[np.ndarray, ...]:
    """Points near the bulk, in both tails, and anywhere."""
    delta = positives(rng, count, 1e100)
    gamma = positives(rng, count, 1e100) / delta * (rng.random(count) < 0.8)
    log_bulk = log(2 * alpha) + (log(delta) - (1 - alpha) * log(1 + delta * gamma)) / alpha
    width = np.sqrt((1 - alpha) / alpha / (1 + delta * gamma)) * log_uniform(rng, 0.01, 100, count)
    log_t = log_bulk + width * rng.standard_normal(count)
    anywhere = (abs(log_t) > 690) | (rng.random(count) < 0.2)
    return np.where(anywhere, positives(rng, count), np.exp(log_t)), alpha, delta, gamma


def stable_identity(rng: Generator, count: int) -> Result:
    """The density is the tilt times αs J(1 - α, s) / t, as V(1, 1) = 1 given the total mass."""
    shared = np.repeat(alphas(rng, count // 500 + 1), 500)[:count]  # these are interpolated
    alpha = np.where(np.arange(count) < count // 2, shared, alphas(rng, count))
    t, alpha, delta, gamma = inputs = stable_points(rng, count, alpha)
    log_scale = log(alpha) + log(delta) + alpha * (log(2) - log(t))
    kappa = log_scale / (1 - alpha)
    barrier = np.exp(kappa + log(1 - alpha) - log(alpha))
    tilt = np.exp(log(gamma) / alpha + log(t) - log(2))
    shape = evaluate(wright.log_wright, None, 1 - alpha, alpha, kappa)[0]
    expected = delta * gamma - tilt - barrier + log_scale + shape - log(t)
    logs = 1 + abs(log(t)) + abs(log(delta)) - log(alpha)
    size = (barrier + 1) * logs / (1 - alpha) + tilt * (
        logs + abs(log(gamma + (gamma == 0))) / alpha
    )
    got = stable.LOG_DENSITY.evaluate(*inputs)
    error = abs(got[0] - expected) / (1e-10 + 1e-14 * (size + delta * gamma))
    lost = (size > 1e300) | (1e-16 * logs > 1 - alpha)  # the identity overflows, or has no digits
    error[lost & (got[0] < np.inf)] = 0
    return inputs, np.where(np.isnan(got).any(0), np.inf, error)


def stable_tails(rng: Generator, count: int) -> Result:
    """Over a short step, the smaller tail changes by the integral of the density."""
    t, alpha, delta, gamma = inputs = stable_points(rng, count, alphas(rng, count))
    law = alpha, delta, gamma
    density, d_t, *_ = stable.LOG_DENSITY.evaluate(*inputs)
    lower, upper = (stable.LOG_TAIL.evaluate(side, *inputs) for side in (0, 1))
    side = upper[0] < lower[0]
    small = np.where(side, upper, lower)
    steepness = 1 + abs(t * d_t) + abs(t * small[1]) + t * np.exp(density) + alpha / (1 - alpha)
    end = t * (1 + np.where(side, -0.2, 0.2) / steepness)
    nodes, weights = np.polynomial.legendre.leggauss(7)
    points = t + (end - t) * (1 + nodes[:, None]) / 2
    logs = stable.LOG_DENSITY.evaluate(points, *law)[0] + log(abs(end - t) / 2)
    expected = np.logaddexp(small[0], logsumexp(logs, b=weights[:, None], axis=0))
    rounding = steepness * (1 + abs(log(t)) + (abs(log(delta)) - log(alpha)) / alpha)
    error = abs(stable.LOG_TAIL.evaluate(side, end, *law)[0] - expected)
    error /= 1e-9 * (1 + abs(expected)) + 1e-14 * rounding
    error[(density == -np.inf) | (rounding > 1e300)] = 0
    whole = abs(np.logaddexp(lower[0], upper[0])) < 1e-12
    return inputs, np.where(whole & ~np.isnan([*lower, *upper]).any(0), error, np.inf)


def stable_quantiles(rng: Generator, count: int) -> Result:
    """The cdf crosses p at the quantile."""
    _, *law = stable_points(rng, count, alphas(rng, count))
    p = alphas(rng, count)
    t = stable.QUANTILE.evaluate(p, *law)[0]
    slack = 1e-11 / law[0]
    near = np.minimum(t, 1e308) * np.exp(-slack) - 1e-300, np.maximum(t, 1e-300) * np.exp(slack)
    below, above = (stable.LOG_TAIL.evaluate(0, x, *law)[0] for x in near)
    return (p, *law), np.maximum(1 - below / log(p), above / log(p) - 1) / 1e-9


def stable_draws_end(rng: Generator, count: int) -> Result:
    """A draw ends, and is not in a tail of 1e-13, unless it has left the floats' range."""
    _, *law = stable_points(rng, count, alphas(rng, count))
    t, slack = draw_array(stable_draws.draw, rng, *law), 1e-11 / law[0]
    below = stable.LOG_TAIL.evaluate(0, np.maximum(t, 1e-300) * np.exp(slack), *law)[0]
    above = stable.LOG_TAIL.evaluate(1, np.minimum(t, 1e300) * np.exp(-slack) - 1e-300, *law)[0]
    return tuple(law), np.minimum(below, above) / log(1e-13)


def new_block_draws(prior: Prior, rng: Generator, count: int) -> Result:
    """A draw ends, and has a probability that a true draw can have."""
    (n, k), (alpha, p) = samples(rng, count), parameters(rng, count, prior)
    inputs = n, k, samples(rng, count)[0], alpha, p
    j = draw_array(draws.new_blocks(prior.kernels), rng, *inputs, dtype="int64")
    log_pmf = evaluate(blocks.log_pmf(prior.kernels), None, j, *inputs)[0]
    rounding = 1e-14 * (n + inputs[2]) * (30 - log(alpha) + abs(log(abs(p) + (p == 0))))
    return inputs, log_pmf / (log(1e-13 / (inputs[2] + 1)) - rounding)


CHECKS: dict[str, Callable[[Generator, int], Result]] = {
    "ngg_weight": partial(weight_recursion, gpk.NGG),
    "pitman_yor_weight": partial(weight_recursion, gpk.PitmanYor),
    "poisson_kingman_weight": partial(weight_recursion, gpk.PoissonKingman),
    "stirling": stirling_recursion,
    "ngg_forecast": partial(forecast_tower, gpk.NGG),
    "pitman_yor_forecast": partial(forecast_tower, gpk.PitmanYor),
    "stable_density": stable_identity,
    "stable_tails": stable_tails,
    "stable_quantiles": stable_quantiles,
    "stable_draws": stable_draws_end,
    "ngg_draws": partial(new_block_draws, gpk.NGG),
    "pitman_yor_draws": partial(new_block_draws, gpk.PitmanYor),
}


def failures(name: str, count: int) -> tuple[np.ndarray, float]:
    """The inputs that break the identity, with their errors last, and the worst error."""
    with np.errstate(all="ignore"):
        inputs, error = CHECKS[name](np.random.default_rng(20070411), count)
    return np.column_stack([*inputs, error])[~(error <= 1)], float(error.max())


def main() -> int:
    count, broken = int(float(sys.argv[1])) if sys.argv[1:] else 10**6, 0
    for name in sys.argv[2:] or CHECKS:
        start = time.process_time()
        rows, worst = failures(name, count)
        seconds, broken = time.process_time() - start, broken + len(rows)
        print(f"{name}: {len(rows)} of {count} broken, worst {worst:.2g}, {seconds:.0f} s")
        for row in rows[:6]:
            print("   ", *row.tolist())
    return int(broken > 0)


if __name__ == "__main__":
    sys.exit(main())
