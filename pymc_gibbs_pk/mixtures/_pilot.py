"""A first look at the data, for the scale of a cluster and for the labels to start from."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.cluster.vq import vq
from scipy.spatial.distance import cdist

from ..distributions import Partition

WITHIN = 0.1
MAX_POINTS = 1000  # that are compared in pairs
MAX_START_CLUSTERS = 30
LEAST_NEIGHBOURS, LEAST_NEIGHBOUR_SHARE = 5, 0.05
LEAST_VARIANCE_SHARE = 0.01  # of a column's, since neighbours may all be tied


def _some(points: np.ndarray) -> np.ndarray:
    """The same choice every time, and at random because rows often repeat in a pattern."""
    return points[np.sort(np.random.default_rng(0).permutation(len(points))[:MAX_POINTS])]


def without_outliers(points: np.ndarray) -> np.ndarray:
    """Each value far beyond its column's deciles is replaced by the median."""
    low, median, high = np.quantile(points, [0.1, 0.5, 0.9], axis=0, method="nearest")
    reach = np.where(high > low, 2 * (high - low), np.inf)
    return np.where((points < low - reach) | (points > high + reach), median, points)


def _among_neighbours(x: np.ndarray) -> np.ndarray:
    """The variance of each column among the nearest share 2^-d of the points."""
    share = max(0.5 ** x.shape[1], LEAST_NEIGHBOUR_SHARE)
    count = max(int(share * len(x)), min(LEAST_NEIGHBOURS, len(x) // 2), 2)
    # Rounded, so that a change of units breaks no tie.
    nearest = np.argsort(cdist(x, x).round(6), axis=1, kind="stable")[:, 1:count]
    return np.mean([((x - x[rank]) ** 2).mean(axis=0) / 2 for rank in nearest.T], axis=0)


def local_variance(points: np.ndarray) -> np.ndarray:
    """The variance to expect of each column within a cluster.

    For one normal cloud it is the share WITHIN^(1/d) of the whole, so that a cluster's volume is
    the same in any dimension. It is less by as much as neighbours are closer than in such a cloud.
    """
    tame = without_outliers(points)
    scale = np.where(np.ptp(tame, axis=0) > 0, tame.std(axis=0), 1.0)
    x = _some((tame - tame.mean(axis=0)) / scale)
    cloud = np.random.default_rng(0).standard_normal(x.shape)
    closeness = _among_neighbours(x) / _among_neighbours(cloud / cloud.std(axis=0)).mean()
    share = WITHIN ** (1 / x.shape[1]) * closeness
    return np.maximum(share, LEAST_VARIANCE_SHARE) * scale**2


def candidate_labels(points: np.ndarray) -> Iterator[np.ndarray]:
    """The cuts of Ward's tree, from one cluster upward, with each point at its nearest centre."""
    x = ((points - np.median(points, axis=0)) / np.sqrt(local_variance(points))).clip(-1e6, 1e6)
    some = _some(x)
    tree = ward(some)
    for count in range(1, min(len(some), MAX_START_CLUSTERS) + 1):
        cut = fcluster(tree, count, "maxclust")
        centres = np.array([some[cut == label].mean(axis=0) for label in np.unique(cut)])
        yield Partition.encode(vq(x, centres)[0])
