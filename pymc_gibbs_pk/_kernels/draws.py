"""Exact draws under any family. Each function takes a family and returns a kernel."""

import math
from functools import cache
from typing import Any

import numpy as np

from . import blocks, urn
from .family import Family
from .jit import Kernel, jit
from .poisson_kingman import draw_masses as draw_masses_given_total
from .special import draw_log_gamma, is_count, log_rising, softplus

MAX_BLOCKS = 100_000_000  # in one drawn partition, which takes 16 bytes for each


@cache
def _check(family: Family) -> Kernel:
    is_state = blocks.is_state(family)

    @jit
    def check(n: float, k: float, m: float, alpha: float, p: float) -> None:
        if not (is_count(n) and is_count(k) and is_count(m) and is_count(n + m) and 1.0 <= k <= n):
            raise ValueError("Draws need whole numbers n >= k >= 1 and m >= 0, up to 1e15")
        if not is_state(n, k, m, alpha, p):
            raise ValueError("Cannot draw: alpha or the prior's other parameter is out of range")

    return check


@cache
def new_blocks(family: Family) -> Kernel:
    check, by_sum = _check(family), blocks.draw_by_sum(family)
    draw_log_rate: Any = family.draw_log_rate

    @jit
    def by_urn(
        rng: np.random.Generator, n: float, k: float, m: float, alpha: float, p: float
    ) -> float:
        return urn.draw_new_blocks(rng, n, k, m, alpha, draw_log_rate(rng, n, k, alpha, p))

    draw = by_urn if draw_log_rate else by_sum

    @jit
    def new_blocks(
        rng: np.random.Generator, n: float, k: float, m: float, alpha: float, p: float
    ) -> int:
        check(n, k, m, alpha, p)
        return int(draw(rng, n, k, m, alpha, p))

    return new_blocks


@cache
def num_blocks(family: Family) -> Kernel:
    draw = new_blocks(family)

    @jit
    def num_blocks(rng: np.random.Generator, n: float, alpha: float, p: float) -> int:
        return 1 + draw(rng, 1.0, 1.0, n - 1.0, alpha, p)

    return num_blocks


def _gaps_by_urn(draw_log_rate: Kernel) -> Kernel:
    @jit
    def gap(
        rng: np.random.Generator, n: float, k: float, m: float, alpha: float, p: float, state: float
    ) -> tuple[float, float]:
        log_rate = draw_log_rate(rng, n, k, alpha, p) if k == 1.0 else state
        time = urn.wait_for_block(rng, alpha, log_rate)
        return urn.draw_repeats(rng, (n - k) + k * (1.0 - alpha), time), log_rate + alpha * time

    return gap


def _gaps_by_weight(log_weight: Kernel) -> Kernel:
    @jit
    def gap(
        rng: np.random.Generator, n: float, k: float, m: float, alpha: float, p: float, state: float
    ) -> tuple[float, float]:
        """Invert P(gap >= r) = (n - kα)_r V(n + r, k) / V(n, k), by doubling and bisection."""
        level = log_weight(n, k, alpha, p)[0] - rng.standard_exponential()
        weight, low, high = (n - k) + k * (1.0 - alpha), 0.0, m + 1.0
        while high - low > 1.0:
            r = min(2.0 * low + 1.0, np.floor(0.5 * (low + high)))
            growth = (
                log_rising(weight, 1.0, k * alpha)[0] - log_rising(weight + r, 1.0, k * alpha)[0]
            )
            if log_weight(n + r, k, alpha, p)[0] + growth > level:
                low = r
            else:
                high = r
        return low, state

    return gap


@cache
def block_sizes(family: Family) -> Kernel:
    check, count_blocks = _check(family), num_blocks(family)
    rate = family.draw_log_rate
    gap = _gaps_by_urn(rate) if rate else _gaps_by_weight(family.log_weight)

    @jit
    def block_sizes(rng: np.random.Generator, n: float, alpha: float, p: float) -> np.ndarray:
        """Sizes in order of appearance, at a cost that follows their number and not n."""
        check(n, 1.0, 0.0, alpha, p)
        if n > MAX_BLOCKS and count_blocks(rng, n, alpha, p) > MAX_BLOCKS:
            raise ValueError("Cannot draw a partition of more than 1e8 blocks; draw NumBlocks")
        repeats, k, drawn, state = np.empty(64), 0, 0.0, 0.0
        while drawn < n:  # when each block opens
            if k == repeats.size:
                repeats = np.concatenate((repeats, repeats))
            drawn, k = drawn + 1.0, k + 1
            between, state = gap(rng, drawn, float(k), n - drawn, alpha, p, state)
            repeats[k - 1] = min(between, n - drawn)
            drawn += repeats[k - 1]
        # Given those times the law is the same for every Gibbs prior: from the last block back,
        # each takes a beta share of the later draws that no newer block took.
        pool = 0
        for j in range(k - 1, -1, -1):
            pool += int(repeats[j])
            drawn -= repeats[j] + 1.0
            taken = pool
            if j > 0 and pool > 0:
                taken = rng.binomial(pool, rng.beta(1.0 - alpha, (drawn - j) + j * (1.0 - alpha)))
            repeats[j], pool = 1.0 + taken, pool - taken
        return repeats[:k]

    return block_sizes


@cache
def spectrum(family: Family) -> Kernel:
    draw_sizes = block_sizes(family)

    @jit
    def spectrum(
        rng: np.random.Generator, rows: float, n: float, alpha: float, p: float
    ) -> np.ndarray:
        """The padded table of (size, multiplicity), by increasing size."""
        sizes = draw_sizes(rng, n, alpha, p)
        table, row = np.zeros((int(rows), 2)), -1
        for size in np.sort(sizes):
            if row < 0 or size != table[row, 0]:
                row += 1
                table[row, 0] = size
            table[row, 1] += 1.0
        return table

    return spectrum


@cache
def labels(family: Family) -> Kernel:
    draw_sizes = block_sizes(family)

    @jit
    def labels(rng: np.random.Generator, n: float, alpha: float, p: float) -> np.ndarray:
        """Shuffle the blocks' members, then number the blocks by first appearance."""
        sizes = draw_sizes(rng, n, alpha, p)
        result, filled = np.empty(int(n), dtype=np.int64), 0
        for block in range(sizes.size):
            for _ in range(int(sizes[block])):
                place = int(rng.random() * (filled + 1))
                result[filled] = result[place]
                result[place] = block
                filled += 1
        names, named = np.full(sizes.size, -1), 0
        for i in range(result.size):
            if names[result[i]] < 0:
                names[result[i]], named = named, named + 1
            result[i] = names[result[i]]
        return result

    return labels


@cache
def masses(family: Family) -> Kernel:
    check = _check(family)
    draw_log_rate: Any = family.draw_log_rate

    @jit
    def by_urn(
        rng: np.random.Generator, n: float, k: float, alpha: float, p: float
    ) -> tuple[float, float]:
        return urn.draw_masses(rng, n, k, alpha, draw_log_rate(rng, n, k, alpha, p))

    if not (family.draw_masses or draw_log_rate):
        raise NotImplementedError("This prior has no `draw_log_rate` or `draw_masses` kernel")
    draw = family.draw_masses or by_urn

    @jit
    def masses(
        rng: np.random.Generator, n: float, k: float, alpha: float, p: float
    ) -> tuple[float, float]:
        """Given k blocks in n draws: the logit of the unseen mass, and the log α-diversity."""
        check(n, k, 0.0, alpha, p)
        return draw(rng, n, k, alpha, p)

    return masses


@cache
def coverage(family: Family) -> Kernel:
    draw = masses(family)

    @jit
    def coverage(rng: np.random.Generator, n: float, k: float, alpha: float, p: float) -> float:
        """The mass of the k blocks seen in n draws."""
        return math.exp(-softplus(draw(rng, n, k, alpha, p)[0]))

    return coverage


@cache
def diversity_given_sample(family: Family) -> Kernel:
    draw = masses(family)

    @jit
    def diversity_given_sample(
        rng: np.random.Generator, n: float, k: float, alpha: float, p: float
    ) -> float:
        if alpha == 0.0:
            raise ValueError("A prior with alpha = 0 has no alpha-diversity")
        return math.exp(draw(rng, n, k, alpha, p)[1])

    return diversity_given_sample


@cache
def diversity(family: Family) -> Kernel:
    draw = diversity_given_sample(family)

    @jit
    def diversity(rng: np.random.Generator, alpha: float, p: float) -> float:
        return draw(rng, 1.0, 1.0, alpha, p)

    return diversity


def _sticks_by_urn(draw_log_rate: Kernel) -> Kernel:
    @jit
    def fill(rng: np.random.Generator, out: np.ndarray, alpha: float, p: float) -> None:
        """Each block opens with a Gamma(1 - α) mass, in the unit of the clock at that time."""
        log_rate, clock = draw_log_rate(rng, 1.0, 1.0, alpha, p), 0.0
        for i in range(out.size - 1):
            time = urn.wait_for_block(rng, alpha, log_rate) if i else 0.0
            log_rate, clock = log_rate + alpha * time, clock + time
            out[i] = draw_log_gamma(rng, 1.0 - alpha) - clock
        out[-1] = urn.draw_unseen(rng, alpha, log_rate) - clock

    return fill


def _sticks_by_masses(draw_masses: Kernel) -> Kernel:
    @jit
    def fill(rng: np.random.Generator, out: np.ndarray, alpha: float, p: float) -> None:
        """What the first block leaves is a Poisson-Kingman law, given its own total."""
        logit, log_s = draw_masses(rng, 1.0, 1.0, alpha, p)
        log_left = 0.0
        for i in range(out.size - 1):
            if i:
                s = math.exp(log_s - alpha * log_left)
                logit = draw_masses_given_total(rng, 1.0, 1.0, alpha, s)[0]
            out[i], log_left = log_left - softplus(logit), log_left - softplus(-logit)
        out[-1] = log_left

    return fill


@cache
def sticks(family: Family) -> Kernel:
    check, rate = _check(family), family.draw_log_rate
    fill = _sticks_by_urn(rate) if rate else _sticks_by_masses(masses(family))

    @jit
    def sticks(rng: np.random.Generator, count: float, alpha: float, p: float) -> np.ndarray:
        """The weights of the first `count` blocks to appear, and the remainder."""
        check(count, count, 0.0, alpha, p)
        out = np.empty(int(count) + 1)
        fill(rng, out, alpha, p)
        total = -np.inf
        for log_mass in out:
            total = urn.log_add(total, log_mass)
        for i in range(out.size):
            out[i] = math.exp(out[i] - total)
        return out

    return sticks
