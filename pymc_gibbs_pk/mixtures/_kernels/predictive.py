"""Densities of points under the clusters of one posterior draw."""

import math

import numpy as np

from ..._kernels.jit import jit
from . import clusters, conjugate
from .clusters import Clusters
from .lean import lean
from .likelihood import posterior
from .weights import Weights, log_opening


@lean
def _fill(kind: int, rows: np.ndarray, drawn: int, points: np.ndarray, out: np.ndarray) -> None:
    d = points.shape[1]
    for j in range(drawn, len(rows)):
        conjugate.prepare(kind, rows[j], d)
    for i in range(len(points)):
        base = conjugate.log_base(kind, d, points[i])
        for j in range(drawn):
            out[j, i] = base + conjugate.log_density(kind, rows[j], d, points[i])
        for j in range(drawn, len(rows)):
            out[j, i] = base + conjugate.log_predictive(kind, rows[j], d, points[i])


@jit
def log_densities(
    rng: np.random.Generator,
    draw: bool,
    kind: int,
    labels: np.ndarray,
    data: np.ndarray,
    hyper: np.ndarray,
    points: np.ndarray,
) -> np.ndarray:
    """A row for each cluster and for a new one, with a column for each point.

    The clusters' parameters are drawn if `draw`, and otherwise integrated out.
    """
    rows, _ = posterior(kind, labels, data, hyper)
    drawn = len(rows) - 1 if draw else 0
    for j in range(drawn):
        conjugate.draw_parameters(rng, kind, rows[j], data.shape[1])
    out = np.empty((len(rows), len(points)))
    _fill(kind, rows, drawn, points, out)
    return out


@lean
def _log_mixture(c: Clusters, w: Weights, i: int, terms: np.ndarray) -> float:
    """The density of a point that was taken out, by the prediction rule."""
    k = c.k[0]
    clusters.log_predictives(c, i, terms)
    opening = log_opening(w, k)
    top = terms[k] + opening
    for slot in range(k):
        top = max(top, terms[slot])
    total = math.exp(terms[k] + opening - top)
    for slot in range(k):
        total += (c.sizes[slot] - w.alpha) * math.exp(terms[slot] - top)
    return top + math.log(total) - np.logaddexp(math.log(len(c.labels) - 1 - k * w.alpha), opening)


@lean
def _hold_out(c: Clusters, w: Weights, i: int, mix: bool, terms: np.ndarray) -> float:
    label = c.labels[i]
    clusters.take_out(c, i)
    slot = c.slot_of[label]
    value = _log_mixture(c, w, i, terms) if mix else clusters.log_predictive(c, slot, i)
    clusters.put_in(c, slot, i)
    return value + conjugate.log_base(c.views[0, clusters.KIND], c.data.shape[1], c.data[i])


@jit
def log_held_out(
    labels: np.ndarray,
    mix: bool,
    address: int,
    data: np.ndarray,
    shapes: np.ndarray,
    hyper: np.ndarray,
    arguments: np.ndarray,
    known: np.ndarray,
) -> np.ndarray:
    """Each point's density given the others and their labels; its own is summed out if `mix`."""
    c = clusters.gather(labels, data, shapes, hyper)
    w = Weights(arguments[2], address, arguments, known)
    terms, out = np.empty(len(c.sizes)), np.empty(len(labels))
    for i in range(len(labels)):
        out[i] = _hold_out(c, w, i, mix and len(labels) > 1, terms)
    return out
