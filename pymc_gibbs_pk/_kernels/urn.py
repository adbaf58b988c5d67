"""An exact urn for mixtures of NGG priors, which needs no V(n, k).

On a log clock, the n draws in k blocks grow as a Yule process at rate n - kα, and new blocks open
at a rate that grows like exp(α clock). So one can jump over many draws at once.
"""

import math

import numpy as np

from .jit import inline, jit
from .special import draw_log_gamma, exprel, softplus
from .stable_draws import draw_log_diversity, draw_log_over_mean

LARGEST_SIZE = 128  # of a block born within one jump; a larger one has a chance below 2^-128


@inline
def wait_for_block(rng: np.random.Generator, alpha: float, log_rate: float) -> float:
    """The time until the next block opens. The log rate then grows by α times that."""
    log_wait = math.log(rng.standard_exponential()) - log_rate
    x = math.log(alpha) + log_wait
    return math.exp(log_wait) if x < -36.0 else softplus(x) / alpha


@inline
def draw_repeats(rng: np.random.Generator, weight: float, time: float) -> float:
    """How many draws join blocks of total weight n - kα within `time`: a negative binomial."""
    if weight >= 1.0:
        mean = rng.standard_gamma(weight) * math.expm1(time)
    else:
        mean = math.exp(draw_log_gamma(rng, weight) + time) * -math.expm1(-time)
    return float(rng.poisson(mean)) if mean < 1e17 else np.inf


@jit
def _draw_newborn(
    rng: np.random.Generator, counts: np.ndarray, born: int, alpha: float, time: float
) -> float:
    """Fill `counts` with the blocks of each size among those born in `time`; return their draws."""
    w = -math.expm1(-time)
    mass, remaining = w, time * exprel(-alpha * time)  # of size 1, and of every size
    draws, size = 0.0, 1
    counts[:] = 0
    while born > 0:
        last = mass >= remaining or size == LARGEST_SIZE - 1
        counts[size] = born if last else rng.binomial(born, mass / remaining)
        born -= counts[size]
        draws += size * counts[size]
        remaining -= mass
        mass *= w * (size - alpha) / (size + 1)
        size += 1
    return draws


@jit
def _blocks_lost(rng: np.random.Generator, counts: np.ndarray, draws: float, excess: float) -> int:
    """Remove `excess` of a jump's draws at random, as they are exchangeable."""
    lost = 0
    for removed in range(int(excess)):
        position = rng.random() * (draws - removed)
        for size in range(1, LARGEST_SIZE):
            position -= size * counts[size]
            if position < 0.0:
                counts[size] -= 1
                counts[size - 1] += 1
                lost += size == 1
                break
    return lost


@jit
def draw_new_blocks(
    rng: np.random.Generator, n: float, k: float, m: float, alpha: float, log_rate: float
) -> float:
    """New blocks in m more draws, in about log2(1 + m / n) + 6 jumps."""
    counts, opened = np.empty(LARGEST_SIZE, dtype=np.int64), 0.0
    while m > 0.0:
        weight, rate = (n - k) + k * (1.0 - alpha), math.exp(log_rate)
        speed = weight + rate
        if m < 12.0 or speed < 6.0:
            repeat, wait = rng.standard_exponential() / weight, wait_for_block(rng, alpha, log_rate)
            time, draws, born = min(repeat, wait), 1.0, int(wait < repeat)
        else:  # aim three standard deviations short, and at most double the clock
            target = max(0.5 * m, m * (1.0 - 3.0 * math.sqrt(1.0 / m + 1.0 / speed)))
            time = math.log1p(min(1.0, target / speed))
            born = rng.poisson(rate * time * exprel(alpha * time))
            draws = draw_repeats(rng, weight, time) + _draw_newborn(rng, counts, born, alpha, time)
            if draws > m:
                return opened + born - _blocks_lost(rng, counts, draws, draws - m)
        n, k, m, opened = n + draws, k + born, m - draws, opened + born
        log_rate += alpha * time
    return opened


@jit
def draw_unseen(rng: np.random.Generator, alpha: float, log_rate: float) -> float:
    """The log of the mass of all the blocks yet to open, in the clock's current unit."""
    log_beta = log_rate - math.log(alpha)
    if alpha < 1e-30 and log_beta > 30.0:  # the gamma process
        return draw_log_gamma(rng, math.exp(log_rate))
    if log_beta > 0.0:
        return log_rate + draw_log_over_mean(rng, alpha, math.exp(min(log_beta, 700.0)))
    return (log_beta - draw_log_diversity(rng, alpha, math.exp(log_beta))) / alpha


@inline
def log_add(a: float, b: float) -> float:
    return max(a, b) + softplus(-abs(a - b)) if max(a, b) > -np.inf else -np.inf


@jit
def draw_masses(
    rng: np.random.Generator, n: float, k: float, alpha: float, log_rate: float
) -> tuple[float, float]:
    """The logit of the unseen share of the mass, and the log α-diversity."""
    seen = draw_log_gamma(rng, (n - k) + k * (1.0 - alpha))
    unseen = draw_unseen(rng, alpha, log_rate)
    return unseen - seen, log_rate - math.log(alpha) - alpha * log_add(seen, unseen)
