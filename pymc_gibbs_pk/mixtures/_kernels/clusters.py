"""The sampler's state: the clusters of one partition, as seen by each view of the data.

A view is one `Clustered` variable. Their data lie side by side, and so do their rows.
"""

from typing import NamedTuple

import numpy as np

from ..._kernels.jit import jit
from . import conjugate
from .lean import lean, lean_inline

KIND, DIMENSION, COLUMN, OFFSET = range(4)  # of a view: where its data and its row begin
SPARE = 3  # slots that a split or merge works in


class Clusters(NamedTuple):
    """A cluster keeps its slot for life. The first k of `slots` are in use; the next is empty."""

    labels: np.ndarray
    """The slot of each point."""
    slots: np.ndarray
    count: np.ndarray
    """k, in an array so that it can change."""
    sizes: np.ndarray
    rows: np.ndarray
    prior: np.ndarray
    """The row of an empty cluster."""
    data: np.ndarray
    views: np.ndarray


@lean_inline
def view(c: Clusters, v: int) -> tuple[int, int, int, int]:
    return c.views[v, KIND], c.views[v, DIMENSION], c.views[v, COLUMN], c.views[v, OFFSET]


@lean
def copy_row(c: Clusters, slot: int, row: np.ndarray, size: int) -> None:
    c.sizes[slot] = size
    for j in range(len(row)):
        c.rows[slot, j] = row[j]


@lean_inline
def clear(c: Clusters, slot: int) -> None:
    copy_row(c, slot, c.prior, 0)


@lean
def absorb(c: Clusters, slot: int, i: int) -> None:
    """Add a point to a cluster that is yet to be prepared."""
    c.sizes[slot] += 1
    for v in range(len(c.views)):
        kind, d, column, offset = view(c, v)
        conjugate.absorb(kind, c.rows[slot, offset:], d, c.data[i, column:])


@lean
def prepare(c: Clusters, slot: int) -> None:
    for v in range(len(c.views)):
        kind, d, _, offset = view(c, v)
        conjugate.prepare(kind, c.rows[slot, offset:], d)


@lean_inline
def update(c: Clusters, slot: int, i: int, sign: int) -> bool:
    c.sizes[slot] += sign
    accurate = True
    for v in range(len(c.views)):
        kind, d, column, offset = view(c, v)
        accurate &= conjugate.update(kind, c.rows[slot, offset:], d, c.data[i, column:], 1.0 * sign)
    return accurate


@lean_inline
def log_predictive(c: Clusters, slot: int, i: int) -> float:
    total = 0.0
    for v in range(len(c.views)):
        kind, d, column, offset = view(c, v)
        total += conjugate.log_predictive(kind, c.rows[slot, offset:], d, c.data[i, column:])
    return total


@lean_inline
def log_predictives(c: Clusters, i: int, out: np.ndarray) -> None:
    """`log_predictive` in each cluster and in a new one, with the views in the outer loop."""
    for j in range(c.count[0] + 1):
        out[j] = 0.0
    for v in range(len(c.views)):
        kind, d, column, offset = view(c, v)
        x = c.data[i, column:]
        for j in range(c.count[0] + 1):
            out[j] += conjugate.log_predictive(kind, c.rows[c.slots[j], offset:], d, x)


@lean
def log_marginal(c: Clusters, slot: int) -> float:
    total = 0.0
    for v in range(len(c.views)):
        kind, d, _, offset = view(c, v)
        row, prior = c.rows[slot, offset:], c.prior[offset:]
        total += conjugate.log_marginal(kind, row, prior, d, c.sizes[slot])
    return total


@lean
def open_slot(c: Clusters) -> None:
    """Count the empty slot, which has just been filled, as a cluster."""
    c.count[0] += 1
    clear(c, c.slots[c.count[0]])


@lean
def close_slot(c: Clusters, slot: int) -> None:
    c.count[0] -= 1
    k = c.count[0]
    for j in range(k):
        if c.slots[j] == slot:
            c.slots[j], c.slots[k] = c.slots[k], slot
    clear(c, slot)


@lean
def _rebuild(c: Clusters, slot: int) -> None:
    clear(c, slot)
    for i in range(len(c.labels)):
        if c.labels[i] == slot:
            absorb(c, slot, i)
    prepare(c, slot)


@lean_inline
def take_out(c: Clusters, i: int) -> None:
    slot, c.labels[i] = c.labels[i], -1
    if c.sizes[slot] == 1:
        close_slot(c, slot)
    elif not update(c, slot, i, -1):
        _rebuild(c, slot)


@lean_inline
def put_in(c: Clusters, slot: int, i: int) -> None:
    c.labels[i] = slot
    update(c, slot, i, 1)
    if c.sizes[slot] == 1:
        open_slot(c)


@lean
def _fill(c: Clusters, hyper: np.ndarray) -> None:
    first = 0
    for v in range(len(c.views)):
        kind, d, _, offset = view(c, v)
        if not conjugate.start(kind, c.prior[offset:], d, hyper[first:]):
            raise ValueError("a hyperparameter of Clustered is invalid; see model.debug()")
        conjugate.prepare(kind, c.prior[offset:], d)
        first += conjugate.hyper_count(kind, d)
    clear(c, 0)
    for i, label in enumerate(c.labels):
        if not 0 <= label <= c.count[0]:
            raise ValueError("labels must be numbered by first appearance: use Partition.encode")
        if label == c.count[0]:
            open_slot(c)
        absorb(c, label, i)
    for slot in range(c.count[0]):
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
    capacity = len(labels) + SPARE  # rows beyond k are never touched, so they take no memory
    slots, count, sizes = np.arange(capacity), np.zeros(1, np.int64), np.zeros(capacity, np.int64)
    rows, prior = np.empty((capacity, offset)), np.zeros(offset)
    c = Clusters(labels.copy(), slots, count, sizes, rows, prior, data, views)
    _fill(c, hyper)
    return c


@jit
def by_first_appearance(c: Clusters) -> np.ndarray:
    """Renumber the labels in place, which ends the state's use."""
    numbers, k = np.zeros(len(c.slots), np.int64), 0
    for i, slot in enumerate(c.labels):
        if numbers[slot] == 0:
            k += 1
            numbers[slot] = k
        c.labels[i] = numbers[slot] - 1
    return c.labels
