"""Summaries of label vectors, one in each row of a matrix."""

import numpy as np

from .jit import jit


@jit
def block_sizes(labels: np.ndarray) -> np.ndarray:
    """The size of each block, padded with zeros; all zeros unless numbered by first appearance."""
    sizes = np.zeros(labels.shape)
    for row in range(len(labels)):
        k = 0
        for label in labels[row]:
            if not (0 <= label <= k and label == int(label)):
                sizes[row] = 0.0
                break
            sizes[row, int(label)] += 1.0
            k += label == k
    return sizes


@jit
def renumber(labels: np.ndarray) -> np.ndarray:
    """Numbers for the labels, by first appearance."""
    codes = np.empty(labels.shape)
    for row in range(len(labels)):
        seen = {labels[row, 0]: 0}
        for i, label in enumerate(labels[row]):
            if label not in seen:
                seen[label] = len(seen)
            codes[row, i] = seen[label]
    return codes
