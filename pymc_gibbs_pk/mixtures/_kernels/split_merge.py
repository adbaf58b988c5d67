"""Sequentially allocated split-merge moves.

Two random points propose to split their cluster or to merge their two. A split seeds a cluster
with each, then places the other members in random order by their predictive densities.
"""

import math

import numpy as np

from . import clusters
from .clusters import Clusters
from .gibbs import uniform_index
from .lean import lean
from .weights import Weights, log_opening


@lean
def _log_term(c: Clusters, w: Weights, slot: int) -> float:
    """A cluster's factor in the posterior."""
    rising = math.lgamma(c.sizes[slot] - w.alpha) - math.lgamma(1.0 - w.alpha)
    return rising + clusters.log_marginal(c, slot)


@lean
def _others(c: Clusters, i: int, j: int, out: np.ndarray) -> int:
    """List the other points in the clusters of i and j, and count them."""
    count, first, second = 0, c.labels[i], c.labels[j]
    for m, label in enumerate(c.labels):
        out[count] = m
        count += ((label == first) | (label == second)) & (m != i) & (m != j)
    return count


@lean
def _allocate(
    rng: np.random.Generator,
    c: Clusters,
    w: Weights,
    anchors: tuple[int, int],
    others: np.ndarray,
    floor: float,
) -> float:
    """The log chance of a split, which is built in slots k + 1 (left) and k (right).

    If the anchors are together, draw the split, and complement the points that go right.
    If they are apart, retrace theirs, and give up once the chance is below `floor`.
    """
    (i, j), left, right = anchors, c.k[0] + 1, c.k[0]
    for slot, anchor in ((left, i), (right, j)):
        clusters.clear(c, slot)
        clusters.update(c, slot, anchor, 1.0)
    drawing, log_chance = c.labels[i] == c.labels[j], 0.0
    for position in range(len(others)):
        swap = position + uniform_index(rng, len(others) - position)
        m, others[swap] = others[swap], others[position]
        odds = math.exp(clusters.log_predictive(c, right, m) - clusters.log_predictive(c, left, m))
        odds *= (c.sizes[right] - w.alpha) / (c.sizes[left] - w.alpha)
        goes_left = rng.random() * (1.0 + odds) < 1.0 if drawing else c.labels[m] == c.labels[i]
        log_chance -= math.log(1.0 + (odds if goes_left else 1.0 / odds))
        if log_chance < floor:
            break
        others[position] = m if goes_left else ~m
        clusters.update(c, left if goes_left else right, m, 1.0)
    return log_chance


@lean
def _split(
    rng: np.random.Generator, c: Clusters, w: Weights, i: int, j: int, others: np.ndarray
) -> bool:
    k, whole = c.k[0], c.slot_of[c.labels[i]]
    log_ratio = log_opening(w, k) - _allocate(rng, c, w, (i, j), others, -np.inf)
    log_ratio += _log_term(c, w, k + 1) + _log_term(c, w, k) - _log_term(c, w, whole)
    if not log_ratio > -rng.standard_exponential():
        return False
    clusters.copy_slot(c, k + 1, whole)
    c.labels[j] = c.label_of[k]
    for m in others:
        if m < 0:
            c.labels[~m] = c.label_of[k]
    clusters.open_slot(c)
    return True


@lean
def _merge(
    rng: np.random.Generator, c: Clusters, w: Weights, i: int, j: int, others: np.ndarray
) -> bool:
    large, small, whole = c.slot_of[c.labels[i]], c.slot_of[c.labels[j]], c.k[0] + 2
    if c.sizes[large] < c.sizes[small]:
        i, j, large, small = j, i, small, large
    clusters.copy_slot(c, large, whole)
    clusters.absorb(c, whole, j)
    for m in others:
        if c.labels[m] == c.labels[j]:
            clusters.absorb(c, whole, m)
    floor = log_opening(w, c.k[0] - 1) - rng.standard_exponential()
    floor += _log_term(c, w, large) + _log_term(c, w, small) - _log_term(c, w, whole)
    # A chance is at most 1, so clusters that lie apart are refused without retracing.
    if not (floor < 0.0 and _allocate(rng, c, w, (i, j), others, floor) > floor):
        return False
    clusters.copy_slot(c, whole, large)
    clusters.prepare(c, large)
    for m, label in enumerate(c.labels):
        if label == c.label_of[small]:
            c.labels[m] = c.label_of[large]
    clusters.close_slot(c, small)
    return True


@lean
def split_or_merge(rng: np.random.Generator, c: Clusters, w: Weights, room: np.ndarray) -> int:
    """Make one proposal, and return the change in k."""
    i, j = uniform_index(rng, len(c.labels)), uniform_index(rng, len(c.labels) - 1)
    j += j >= i
    others = room[: _others(c, i, j, room)]
    if c.labels[i] == c.labels[j]:
        change = int(_split(rng, c, w, i, j, others))
    else:
        change = -int(_merge(rng, c, w, i, j, others))
    clusters.clear(c, c.k[0])
    return change
