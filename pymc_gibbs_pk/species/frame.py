"""Coordinates (u, v) in which a posterior over (x, y) is close to a standard normal.

Any frame gives the same posterior. A good one lets NUTS follow a thin, curved or skewed ridge.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable
from scipy.special import logsumexp, softmax


def _moments(values: np.ndarray, log_weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Mean, sd and skewness along the last axis."""
    if values.shape[-1] == 1:  # a fixed coordinate, which may be infinite
        return tuple(np.full(values.shape[:-1], moment) for moment in (0.0, 1.0, 0.0))
    weights = softmax(log_weights, axis=-1)
    mean = (weights * values).sum(-1)
    second, third = ((weights * (values - mean[..., None]) ** i).sum(-1) for i in (2, 3))
    return mean, np.sqrt(second), third / second**1.5


def _skewed(z: TensorVariable, skewness: np.ndarray) -> tuple[TensorVariable, TensorVariable]:
    """A hyperbola that gives a standard normal about this skewness, and its log slope."""
    bend, root = np.clip(skewness / 1.3, -0.8, 0.8), pt.sqrt(4 + z * z)
    return z + bend * (root - 2.22), pt.log1p(bend * z / root)  # 2.22 is the mean of the root


def _basis(t: Any) -> list[Any]:
    """Smooth functions of the standardised x, of which only the first is unbounded."""
    bounded = t / (16 + t * t) ** 0.5
    return [t, *(bounded**power for power in range(5))]


class Frame(NamedTuple):
    """The moments of x, and those of y given x. `ridge` and `log_width` weight the basis."""

    centre: np.ndarray
    scale: np.ndarray
    x_skewness: np.ndarray
    ridge: np.ndarray
    log_width: np.ndarray
    y_skewness: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, log_terms: np.ndarray) -> "Frame":
        """From a quadrature rule with nodes x[i] and y[i, j]."""
        log_marginal = logsumexp(log_terms, axis=-1)
        centre, scale, x_skewness = _moments(x, log_marginal)
        ridge, width, y_skewness = _moments(y, log_terms)
        basis = np.column_stack(_basis((x - centre) / scale if len(x) > 1 else np.zeros(1)))
        marginal = softmax(log_marginal)
        weights = marginal[:, None] ** 0.25  # flattened, so that the tails count
        targets = np.column_stack([ridge, np.log(width)])
        ridge, log_width = np.linalg.lstsq(basis * weights, targets * weights)[0].T
        return cls(centre, scale, x_skewness, ridge, log_width, marginal @ y_skewness)

    @classmethod
    def stack(cls, frames: Sequence["Frame"]) -> "Frame":
        return cls(*(np.stack(field, axis=-1) for field in zip(*frames, strict=True)))

    def x(self, u: TensorVariable) -> tuple[TensorVariable, TensorVariable]:
        """x and its log slope in u, up to a constant."""
        t, log_slope = _skewed(u, self.x_skewness)
        return self.centre + self.scale * t, log_slope

    def y(self, u: TensorVariable, v: TensorVariable) -> tuple[TensorVariable, TensorVariable]:
        """y and its log slope in v."""
        basis = _basis(_skewed(u, self.x_skewness)[0])
        ridge, log_width = (
            sum(term * weight for term, weight in zip(basis, weights, strict=True))
            for weights in (self.ridge, self.log_width)
        )
        t, log_slope = _skewed(v, self.y_skewness)
        return ridge + pt.exp(log_width) * t, log_slope + log_width
