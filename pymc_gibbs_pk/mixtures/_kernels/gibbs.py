"""Collapsed Gibbs updates, which move one point at a time."""

import numpy as np

from ..._kernels.jit import jit
from . import lanes
from .clusters import Clusters, log_predictives, put_in, take_out
from .lean import lean, lean_inline
from .weights import Weights, log_opening


@lean
def _reassign(c: Clusters, w: Weights, i: int, u: float, picked: bool, odds: np.ndarray) -> None:
    """Draw point i's cluster given the rest, and given that it was `picked` if it was."""
    take_out(c, i)
    k = c.k[0]
    log_predictives(c, i, odds)
    top = odds[k] = odds[k] + log_opening(w, k)
    for slot in range(k):
        top = max(top, odds[slot])
    for slot in range(lanes.padded(k + 1)):
        size = c.sizes[slot]
        share = (size - w.alpha) / (size + 1.0 if picked else 1.0) if slot < k else 1.0
        odds[slot] = lanes.exp(odds[slot] - top) * share
    total = 0.0
    for slot in range(k):
        total = odds[slot] = total + odds[slot]
    total += odds[k] * (k / (k + 1) if picked else 1.0)
    if not total > 0.0:
        raise ValueError("a point has no finite density in any cluster; rescale the data")
    choice = 0
    for slot in range(k):
        choice += odds[slot] <= u * total
    put_in(c, choice, i)


@lean
def sweep(rng: np.random.Generator, c: Clusters, w: Weights, odds: np.ndarray) -> None:
    for i in range(len(c.labels)):
        _reassign(c, w, i, rng.random(), False, odds)


@lean_inline
def uniform_index(rng: np.random.Generator, count: int) -> int:
    return int(rng.random() * count)


@lean
def _sort_by_label(c: Clusters, members: np.ndarray, starts: np.ndarray) -> None:
    for label in c.labels:
        starts[label] += 1
    for label in range(1, len(starts)):
        starts[label] += starts[label - 1]
    for i, label in enumerate(c.labels):
        starts[label] -= 1
        members[starts[label]] = i


@lean
def _pick(
    rng: np.random.Generator,
    c: Clusters,
    w: Weights,
    members: np.ndarray,
    starts: np.ndarray,
    odds: np.ndarray,
) -> None:
    slot = uniform_index(rng, c.k[0])
    old = c.label_of[slot]
    position = starts[old] + uniform_index(rng, c.sizes[slot])
    i = members[position]
    _reassign(c, w, i, rng.random(), True, odds)
    # Carry the point across each boundary between its old label and its new one.
    for label in range(old + 1, c.labels[i] + 1):
        starts[label] -= 1
        members[position], position = members[starts[label]], starts[label]
        members[position] = i
    for label in range(old, c.labels[i], -1):
        members[position], position = members[starts[label]], starts[label]
        members[position] = i
        starts[label] += 1


@jit
def pick(rng: np.random.Generator, c: Clusters, w: Weights, count: int, odds: np.ndarray) -> None:
    """Update `count` points, each a random member of a random cluster.

    A sweep spends nearly all of its time in the large clusters, but the small ones decide k. The
    pick is an auxiliary variable of chance 1 / (k n_j), so each update is an exact Gibbs step.
    """
    members, starts = np.empty(len(c.labels), np.int64), np.zeros(len(c.sizes), np.int64)
    _sort_by_label(c, members, starts)
    for _ in range(count):
        _pick(rng, c, w, members, starts, odds)
