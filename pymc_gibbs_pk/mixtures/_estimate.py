"""A point partition from posterior draws of the labels."""

import numpy as np
from scipy.special import xlogy

from .._counts import label_codes
from .._kernels.jit import compiled
from ._kernels.estimate import descend

MAX_CLUSTERS = 2000
MAX_DRAWS = 2000
MAX_CELLS = 10**7  # of the draws that are used, and of their table of overlaps
MAX_STARTS = 8


def _evenly_spaced(rows: np.ndarray, count: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)]


def least_variation(draws: np.ndarray) -> np.ndarray:
    """The best of several descents, each from one of the draws, which are in rows."""
    n, most = draws.shape[1], int(draws.max()) + 1
    if most > MAX_CLUSTERS:
        raise ValueError(f"a point partition takes at most {MAX_CLUSTERS} clusters, not {most}")
    count = min(MAX_DRAWS, max(MAX_CELLS // max(n, most**2), 10))
    draws = _evenly_spaced(draws, count).astype(np.int32)
    ks = draws.max(axis=1) + 1
    cells = np.ascontiguousarray(draws.T + (np.cumsum(ks) - ks).astype(np.int32))
    f = xlogy(np.arange(n + 2), np.arange(n + 2))
    starts = _evenly_spaced(draws, MAX_STARTS if draws.size * most < 5 * MAX_CELLS else 2)
    best, least = starts[0], np.inf
    for start in [*starts, np.zeros(n)]:
        labels, sizes = start.astype(np.int64), np.zeros(most + 1, np.int32)
        overlaps = np.zeros((len(sizes), ks.sum()), np.int32)
        if (loss := compiled(descend)(cells, labels, sizes, overlaps, f)) < least:
            best, least = labels, loss
    return label_codes(best)
