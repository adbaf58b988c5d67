"""One step of the Markov chain on partitions."""

import numpy as np

from ..._kernels.jit import jit
from .clusters import by_first_appearance, gather
from .gibbs import pick, sweep
from .split_merge import split_or_merge
from .weights import Weights


@jit
def advance(
    rng: np.random.Generator,
    labels: np.ndarray,
    moves: tuple[int, int, int],
    address: int,
    data: np.ndarray,
    shapes: np.ndarray,
    hyper: np.ndarray,
    arguments: np.ndarray,
    known: np.ndarray,
) -> tuple[np.ndarray, int, int]:
    """New labels after so many sweeps, picks and split-merge proposals; the splits; the merges."""
    c, w = gather(labels, data, shapes, hyper), Weights(arguments[2], address, arguments, known)
    sweeps, picks, proposals = moves
    odds, room, splits, merges = np.empty(len(c.sizes)), np.empty(len(labels), np.int64), 0, 0
    if len(labels) > 1:
        for _ in range(proposals):
            change = split_or_merge(rng, c, w, room)
            splits += change > 0
            merges += change < 0
        for _ in range(sweeps):
            sweep(rng, c, w, odds)
        pick(rng, c, w, picks, odds)
    return by_first_appearance(c), splits, merges
