"""A partition of low expected variation of information, by greedy descent.

Up to a constant, n times that loss is Σ f(n_a) - 2 mean_s Σ f(n_ab), with f(x) = x log x, n_a the
size of the estimate's cluster a, and n_ab its overlap with cluster b of draw s. So it needs only
these overlaps, and no matrix over pairs of points.
"""

import numpy as np

from ..._kernels.jit import jit
from .lean import lean

GAIN = 1e-9  # a smaller fall in the loss is rounding error


@lean
def _count(cells: np.ndarray, a: int, change: int, sizes: np.ndarray, overlaps: np.ndarray) -> None:
    sizes[a] += change
    for b in cells:
        overlaps[a, b] += change


@lean
def _move_points(
    cells: np.ndarray, labels: np.ndarray, sizes: np.ndarray, overlaps: np.ndarray, f: np.ndarray
) -> bool:
    """Give each point in turn its best cluster. Return whether any moved."""
    moved = False
    for i, old in enumerate(labels):
        _count(cells[i], old, -1, sizes, overlaps)
        best, least = old, np.inf
        for a, size in enumerate(sizes):
            shared = 0.0
            for b in cells[i, : cells.shape[1] * (size > 0)]:
                shared += f[overlaps[a, b] + 1] - f[overlaps[a, b]]
            cost = f[size + 1] - f[size] - 2.0 * shared / cells.shape[1] - GAIN * (a == old)
            if cost < least:
                best, least = a, cost
        _count(cells[i], best, 1, sizes, overlaps)
        labels[i] = best
        moved |= best != old
    return moved


@lean
def _merge_best(
    draws: int, labels: np.ndarray, sizes: np.ndarray, overlaps: np.ndarray, f: np.ndarray
) -> bool:
    """Merge the pair of clusters that lowers the loss most. Return whether there is one."""
    kept, lost, least = 0, 0, -GAIN
    for a in range(len(sizes)):
        for c in range(a * (sizes[a] > 0)):
            shared = 0.0
            for b in range(overlaps.shape[1] * (sizes[c] > 0)):
                shared += f[overlaps[a, b] + overlaps[c, b]] - f[overlaps[a, b]] - f[overlaps[c, b]]
            change = f[sizes[a] + sizes[c]] - f[sizes[a]] - f[sizes[c]] - 2.0 * shared / draws
            if change < least:
                kept, lost, least = a, c, change
    if kept == lost:
        return False
    sizes[kept], sizes[lost] = sizes[kept] + sizes[lost], 0
    for b in range(overlaps.shape[1]):
        overlaps[kept, b], overlaps[lost, b] = overlaps[kept, b] + overlaps[lost, b], 0
    for i, label in enumerate(labels):
        labels[i] = kept if label == lost else label
    return True


@jit
def descend(
    cells: np.ndarray, labels: np.ndarray, sizes: np.ndarray, overlaps: np.ndarray, f: np.ndarray
) -> float:
    """Improve `labels` in place, and return their loss. `sizes` and `overlaps` start as zeros.

    `cells[i, s]` is point i's cluster in draw s, numbered so that no two draws share a number.
    """
    for i, a in enumerate(labels):
        _count(cells[i], a, 1, sizes, overlaps)
    draws, changed = cells.shape[1], True
    while changed:
        changed = _move_points(cells, labels, sizes, overlaps, f)
        changed |= _merge_best(draws, labels, sizes, overlaps, f)
    loss = 0.0
    for a, size in enumerate(sizes):
        loss += f[size]
        for overlap in overlaps[a]:
            loss -= 2.0 * f[overlap] / draws
    return loss
