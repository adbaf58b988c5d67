"""The sampler's state: the clusters of one partition, as seen by each view of the data.

A view is one `Clustered` variable. Their data lie side by side, and their rows end to end.
"""

from typing import NamedTuple

import numpy as np

from ..._kernels.jit import jit
from . import conjugate, lanes
from .lean import lean, lean_inline

KIND, DIMENSION, COLUMN, OFFSET = range(4)  # of a view: where its data and its row begin
SPARE = 3  # slots that a split or merge works in


class Clusters(NamedTuple):
    """The k clusters fill the first k slots, and slot k is empty.

    A cluster keeps its label for life, but changes slot to fill a gap.
    """

    labels: np.ndarray
    """Of each point."""
    slot_of: np.ndarray
    label_of: np.ndarray
    k: np.ndarray
    """In an array, so that it can change."""
    sizes: np.ndarray
    table: np.ndarray
    """Each slot's row, stored as a column so that loops over clusters vectorise."""
    prior: np.ndarray
    """The row of an empty cluster."""
    data: np.ndarray
    views: np.ndarray


@lean_inline
def _view(c: Clusters, v: int) -> tuple[int, int, int, int]:
    return c.views[v, KIND], c.views[v, DIMENSION], c.views[v, COLUMN], c.views[v, OFFSET]


@lean
def copy_slot(c: Clusters, source: int, target: int) -> None:
    c.sizes[target] = c.sizes[source]
    for j in range(len(c.prior)):
        c.table[j, target] = c.table[j, source]


@lean
def clear(c: Clusters, slot: int) -> None:
    c.sizes[slot] = 0
    for j in range(len(c.prior)):
        c.table[j, slot] = c.prior[j]


@lean
def absorb(c: Clusters, slot: int, i: int) -> None:
    """Add a point to a cluster that is yet to be prepared."""
    c.sizes[slot] += 1
    for v in range(len(c.views)):
        kind, d, column, offset = _view(c, v)
        conjugate.absorb(kind, c.table[offset:, slot], d, c.data[i, column:])


@lean
def prepare(c: Clusters, slot: int) -> None:
    for v in range(len(c.views)):
        kind, d, _, offset = _view(c, v)
        conjugate.prepare(kind, c.table[offset:, slot], d)


@lean_inline
def update(c: Clusters, slot: int, i: int, sign: float) -> bool:
    c.sizes[slot] += sign
    accurate = True
    for v in range(len(c.views)):
        kind, d, column, offset = _view(c, v)
        accurate &= conjugate.update(kind, c.table[offset:, slot], d, c.data[i, column:], sign)
    return accurate


@lean_inline
def log_predictive(c: Clusters, slot: int, i: int) -> float:
    total = 0.0
    for v in range(len(c.views)):
        kind, d, column, offset = _view(c, v)
        total += conjugate.log_predictive(kind, c.table[offset:, slot], d, c.data[i, column:])
    return total


@lean_inline
def log_predictives(c: Clusters, i: int, out: np.ndarray) -> None:
    """`log_predictive` in each cluster and in a new one."""
    count = c.k[0] + 1
    for slot in range(lanes.padded(count)):
        out[slot] = 0.0
    for v in range(len(c.views)):
        kind, d, column, offset = _view(c, v)
        conjugate.add_log_predictives(kind, c.table[offset:], count, d, c.data[i, column:], out)


@lean
def log_marginal(c: Clusters, slot: int) -> float:
    total = 0.0
    for v in range(len(c.views)):
        kind, d, _, offset = _view(c, v)
        row, prior = c.table[offset:, slot], c.prior[offset:]
        total += conjugate.log_marginal(kind, row, prior, d, c.sizes[slot])
    return total


@lean
def open_slot(c: Clusters) -> None:
    """Count slot k, which has just been filled, as a cluster."""
    c.k[0] += 1
    clear(c, c.k[0])


@lean
def close_slot(c: Clusters, slot: int) -> None:
    c.k[0] -= 1
    last = c.k[0]
    copy_slot(c, last, slot)
    clear(c, last)
    c.label_of[slot], c.label_of[last] = c.label_of[last], c.label_of[slot]
    c.slot_of[c.label_of[slot]], c.slot_of[c.label_of[last]] = slot, last


@lean
def _rebuild(c: Clusters, slot: int) -> None:
    clear(c, slot)
    for i, label in enumerate(c.labels):
        if label == c.label_of[slot]:
            absorb(c, slot, i)
    prepare(c, slot)


@lean_inline
def take_out(c: Clusters, i: int) -> None:
    slot, c.labels[i] = c.slot_of[c.labels[i]], -1
    if c.sizes[slot] == 1:
        close_slot(c, slot)
    elif not update(c, slot, i, -1.0):
        _rebuild(c, slot)


@lean_inline
def put_in(c: Clusters, slot: int, i: int) -> None:
    c.labels[i] = c.label_of[slot]
    update(c, slot, i, 1.0)
    if slot == c.k[0]:
        open_slot(c)


@lean
def _fill(c: Clusters, hyper: np.ndarray) -> None:
    first = 0
    for v in range(len(c.views)):
        kind, d, _, offset = _view(c, v)
        if not conjugate.start(kind, c.prior[offset:], d, hyper[first:]):
            raise ValueError("a hyperparameter is invalid: a scale must be positive definite")
        conjugate.prepare(kind, c.prior[offset:], d)
        first += conjugate.hyper_count(kind, d)
    clear(c, 0)
    for i, label in enumerate(c.labels):
        if not 0 <= label <= c.k[0]:
            raise ValueError("labels must be numbered by first appearance: use Partition.encode")
        if label == c.k[0]:
            open_slot(c)
        absorb(c, label, i)
    for slot in range(c.k[0]):
        prepare(c, slot)


@jit
def gather(labels: np.ndarray, data: np.ndarray, shapes: np.ndarray, hyper: np.ndarray) -> Clusters:
    """The state for these labels. `shapes` holds the kind and the dimension of each view."""
    views, column, offset = np.empty((len(shapes), 4), np.int64), 0, 0
    for v in range(len(shapes)):
        kind, d = shapes[v, KIND], shapes[v, DIMENSION]
        views[v, KIND], views[v, DIMENSION] = kind, d
        views[v, COLUMN], views[v, OFFSET] = column, offset
        column += d
        offset += conjugate.width(kind, d)
    slots = lanes.padded(len(labels) + SPARE)
    c = Clusters(
        labels.copy(),
        np.arange(slots),
        np.arange(slots),
        np.zeros(1, np.int64),
        np.zeros(slots),
        np.empty((offset, slots)),  # slots far beyond k are never touched, so they take no memory
        np.zeros(offset),
        data,
        views,
    )
    _fill(c, hyper)
    return c


@jit
def by_first_appearance(c: Clusters) -> np.ndarray:
    """Renumber the labels in place, which ends the state's use."""
    numbers, k = np.zeros(len(c.sizes), np.int64), 0
    for i, label in enumerate(c.labels):
        if numbers[label] == 0:
            k += 1
            numbers[label] = k
        c.labels[i] = numbers[label] - 1
    return c.labels
