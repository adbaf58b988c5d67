"""Collapsed Gibbs updates, which move one point at a time."""

import math

import numpy as np

from ..._kernels.jit import jit
from .clusters import Clusters, log_predictives, put_in, take_out
from .lean import lean, lean_inline
from .weights import Weights, log_opening


@lean
def _reassign(c: Clusters, w: Weights, i: int, u: float, picked: bool, odds: np.ndarray) -> None:
    """Draw point i's cluster given the rest, and given that it was `picked` if it was."""
    take_out(c, i)
    k = c.count[0]
    log_predictives(c, i, odds)
    odds[k] += log_opening(w, k)
    top = odds[k]
    for j in range(k):
        top = max(top, odds[j])
    total = 0.0
    for j in range(k):
        size = c.sizes[c.slots[j]]
        total += math.exp(odds[j] - top) * (size - w.alpha) / (size + 1 if picked else 1)
        odds[j] = total
    total += math.exp(odds[k] - top) * (k / (k + 1) if picked else 1.0)
    if not total > 0.0:
        raise ValueError("a point has no finite density in any cluster; rescale the data")
    choice = 0
    for j in range(k):
        choice += odds[j] <= u * total
    put_in(c, c.slots[choice], i)


@lean
def sweep(rng: np.random.Generator, c: Clusters, w: Weights, odds: np.ndarray) -> None:
    for i in range(len(c.labels)):
        _reassign(c, w, i, rng.random(), False, odds)


@lean_inline
def uniform_index(rng: np.random.Generator, count: int) -> int:
    return int(rng.random() * count)


@lean
def _sort_by_slot(c: Clusters, members: np.ndarray, starts: np.ndarray) -> None:
    for slot in c.labels:
        starts[slot] += 1
    for slot in range(1, len(starts)):
        starts[slot] += starts[slot - 1]
    for i, slot in enumerate(c.labels):
        starts[slot] -= 1
        members[starts[slot]] = i


@lean
def _pick(
    rng: np.random.Generator,
    c: Clusters,
    w: Weights,
    members: np.ndarray,
    starts: np.ndarray,
    odds: np.ndarray,
) -> None:
    old = c.slots[uniform_index(rng, c.count[0])]
    position = starts[old] + uniform_index(rng, c.sizes[old])
    i = members[position]
    _reassign(c, w, i, rng.random(), True, odds)
    # Carry the point across each boundary between its old slot and its new one.
    for slot in range(old + 1, c.labels[i] + 1):
        starts[slot] -= 1
        members[position], position = members[starts[slot]], starts[slot]
        members[position] = i
    for slot in range(old, c.labels[i], -1):
        members[position], position = members[starts[slot]], starts[slot]
        members[position] = i
        starts[slot] += 1


@jit
def pick(rng: np.random.Generator, c: Clusters, w: Weights, count: int, odds: np.ndarray) -> None:
    """Update `count` points, each a random member of a random cluster.

    A sweep spends nearly all of its time in the large clusters, but the small ones decide k. The
    pick is an auxiliary variable of chance 1 / (k n_j), so each update is an exact Gibbs step.
    """
    members, starts = np.empty(len(c.labels), np.int64), np.zeros(len(c.slots), np.int64)
    _sort_by_slot(c, members, starts)
    for _ in range(count):
        _pick(rng, c, w, members, starts, odds)
