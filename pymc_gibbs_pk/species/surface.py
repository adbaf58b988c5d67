"""One sample's likelihood over x = logit α and a log scale y: its peak, and a rule to integrate it.

The peak may be a plateau or a ridge 1e-4 wide, anywhere in a range of 100. So each axis is searched
by zooming a grid, which needs no start and no derivative, and y is searched anew for each x.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaln, logsumexp, roots_legendre

from .._kernels import stirling
from .._ops import KernelOp
from ..priors import GibbsPrior
from ..spectrum import Spectrum

Curve = Callable[[np.ndarray], np.ndarray]
Surface = Callable[[np.ndarray], Curve]  # x -> y -> value, where y has one more axis than x

GRID = np.linspace(0, 1, 17)
ZOOMS = 11  # each by a factor of up to 8
DEPTH = 25.0  # below the peak, where an integrand is cut

LOG_SIZE_WEIGHT = KernelOp(stirling.log_size_weight, wrt=1)


class Axis(NamedTuple):
    """A coordinate's range, and the log density of its hyperprior. Equal ends fix it."""

    low: float
    high: float
    log_prior: Curve = np.zeros_like

    @classmethod
    def fixed(cls, value: float) -> "Axis":
        return cls(value, value)


LOGIT_ALPHA = Axis(-40.0, 30.0)
LOG_SCALE = Axis(-70.0, 70.0)


def log_eppf(
    spectrum: Spectrum,
    family: type[GibbsPrior],
    parameter: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> Surface:
    """The log EPPF, where `parameter(α, exp(y))` is the family's own."""
    n, k = spectrum.n, spectrum.k
    log_weight = KernelOp(family.kernels.log_weight, wrt=2)
    constant = gammaln(spectrum.sizes + 1) @ spectrum.multiplicities - gammaln(n)

    def at(x: np.ndarray) -> Curve:
        alpha = expit(x)[..., None]
        factors = LOG_SIZE_WEIGHT.evaluate(spectrum.sizes, alpha)[0]
        rest = constant + (factors * spectrum.multiplicities).sum(-1, keepdims=True)

        def along(y: np.ndarray) -> np.ndarray:
            value = log_weight.evaluate(n, k, alpha, parameter(alpha, np.exp(y)))[0]
            return np.where(np.isnan(value), -np.inf, value + rest)  # θ may round to -α

        return along

    return at


def _pick(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, np.clip(index, 0, values.shape[-1] - 1), axis=-1)


def _zoom(f: Curve, axis: Axis, shape: tuple[int, ...], depth: float) -> tuple[np.ndarray, ...]:
    """For each of an array of curves: where it comes within `depth` of its peak, and that peak."""
    low, high = np.full((*shape, 1), axis.low), np.full((*shape, 1), axis.high)
    for _ in range(ZOOMS):
        points = low + (high - low) * GRID
        values = f(points)
        first = last = best = values.argmax(-1, keepdims=True)
        if depth:
            kept = values >= _pick(values, best) - depth
            first = kept.argmax(-1, keepdims=True)
            last = len(GRID) - 1 - kept[..., ::-1].argmax(-1, keepdims=True)
        low, high = _pick(points, first - 1), _pick(points, last + 1)
        if (last - first >= len(GRID) // 3).all():
            break
    return low, _pick(points, best), high


def _argmax(f: Curve, axis: Axis, shape: tuple[int, ...]) -> np.ndarray:
    """An end of the range wins a tie to rounding error, since the curve flattens towards it."""
    if axis.low == axis.high:
        return np.full((*shape, 1), axis.low)
    peak = _zoom(f, axis, shape, depth=0.0)[1]
    points = np.concatenate(np.broadcast_arrays(axis.low, axis.high, peak), axis=-1)
    values = f(points)
    top = values.max(-1, keepdims=True)
    return _pick(points, (values >= top - 1e-11 - 1e-14 * abs(top)).argmax(-1, keepdims=True))


def maximize(surface: Surface, x_axis: Axis, y_axis: Axis) -> tuple[float, float, float]:
    """The x and y of the peak, and its height. The hyperpriors play no part."""

    def profile(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        curve = surface(x)
        y = _argmax(curve, y_axis, x.shape)
        return y[..., 0], curve(y)[..., 0]

    x = _argmax(lambda x: profile(x)[1], x_axis, ())
    y, height = profile(x)
    return x.item(), y.item(), height.item()


def rule(f: Curve, axis: Axis, shape: tuple[int, ...], order: int) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and log weights for exp(f) under the hyperprior: Gauss's rule each side of the peak."""
    if axis.low == axis.high:
        return np.full((*shape, 1), axis.low), np.zeros((*shape, 1))
    low, peak, high = _zoom(lambda points: f(points) + axis.log_prior(points), axis, shape, DEPTH)
    peak = np.where((low < peak) & (peak < high), peak, (low + high) / 2)
    unit_nodes, unit_weights = roots_legendre(order)
    halves = (low - peak) / 2, (high - peak) / 2
    nodes = np.concatenate([peak + half * (1 + unit_nodes) for half in halves], axis=-1)
    weights = np.concatenate([abs(half) * unit_weights for half in halves], axis=-1)
    return nodes, np.log(weights) + axis.log_prior(nodes)


def integrate(
    surface: Surface, x_axis: Axis, y_axis: Axis, order: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Nodes x[i] and y[i, j], and the log of each one's term in the evidence."""

    def across(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        curve = surface(x)
        y, log_weights = rule(curve, y_axis, x.shape, order)
        return y, curve(y) + log_weights

    x, log_weights = rule(lambda x: logsumexp(across(x)[1], axis=-1), x_axis, (), order)
    y, log_terms = across(x)
    return x, y, log_terms + log_weights[:, None]
