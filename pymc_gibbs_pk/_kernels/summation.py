"""Sums and integrals of a unimodal function that is costly and may span a billion points.

Panels double in length away from the mode. On each, trapezoid sums with strides 1, 2, ... 32
nodes are extrapolated to the lattice's own spacing: 1 for a sum, 0 for an integral.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .jit import Kernel, jit
from .special import sigmoid, softplus

NODES = 32
LEVELS = 6
TOLERANCE = 1e-8  # between the rules of 17 and 33 nodes; the finer is good to about 1e-12
DEPTH = 80.0  # the cut must also cover a variance, whose weights reach 1e18
MAX_PANELS = 2048
START, LENGTH, HIGHEST, MASS, FIRST, SECOND = range(6)  # the columns of a table of panels


class Summation(NamedTuple):
    """Kernels over a `term(x, args) -> (log f, first mark, second mark)`.

    Each takes `low, high, spacing, args`.
    """

    mode: Callable[..., float]
    means: Callable[..., tuple[float, float, float]]  # also takes the mode, first
    draw: Callable[..., float]  # also takes a generator, first


@jit
def _node_weights(out: np.ndarray, count: int, relative_spacing: float, finest: int) -> None:
    """Weights of nodes 0 ... count, from the strides of 2^finest nodes and more."""
    out[:] = 0.0
    levels = LEVELS if relative_spacing < 1.0 else 1
    for level in range(min(finest, levels - 1), levels):
        factor = 2.0**level
        for other in range(finest, levels):
            if other != level:
                factor *= (relative_spacing**2 - 4.0**other) / (4.0**level - 4.0**other)
        for i in range(0, count + 1, 1 << level):
            out[i] += factor if 0 < i < count else 0.5 * factor


@cache
def summation(term: Kernel) -> Summation:
    @jit
    def mode(low: float, high: float, spacing: float, args: Any) -> float:
        """Golden-section search, which noise cannot mislead. Only the left tail may be -inf."""
        best = 0.5 * (low + high)
        best = np.floor(best) if spacing else best
        height = term(best, args)[0]
        low, high = low - spacing, high + spacing
        for _ in range(200):
            reach = high - best if high - best > best - low else low - best
            if abs(reach) <= max(spacing, 1e-11 * (1.0 + abs(best))):
                break
            probe = best + (np.rint(0.382 * reach) if spacing else 0.382 * reach)
            value = term(probe, args)[0]
            if value > height or (height == -np.inf and probe > best):
                best, probe, height = probe, best, value
            if probe < best:
                low = probe
            else:
                high = probe
        return best

    @jit
    def panels(
        centre: float, low: float, high: float, spacing: float, args: Any
    ) -> tuple[np.ndarray, int, float]:
        """A table of panels, their number, and the log of the unit of their masses."""
        table, pending = np.empty((MAX_PANELS + 512, 6)), np.empty(128)
        fine, coarse = np.empty(NODES + 1), np.empty(NODES + 1)
        peak, used = term(centre, args)[0], 0
        total = spread = 0.0
        for side in (1.0, -1.0):
            edge, end = centre, high if side > 0.0 else low
            length = float(NODES) if spacing else 1e-11 * (1.0 + abs(centre))
            while length < abs(end - edge) and term(edge + side * length, args)[0] > peak - 2.0:
                length *= 2.0
            waiting, log_f = 0, peak
            while waiting or (edge != end and log_f > peak - DEPTH and used < MAX_PANELS + 250):
                if not waiting:
                    room = abs(end - edge)
                    while spacing and length > max(room, NODES):
                        length *= 0.5
                    pending[0], waiting = min(length, room), 1
                    length *= 2.0 if edge != centre else 1.0
                span = pending[waiting - 1]
                count = int(min(span, NODES)) if spacing else NODES
                stride = span / count
                _node_weights(fine, count, spacing / stride, 0)
                _node_weights(coarse, count, spacing / stride, 1)
                mass = first = second = moment = error = moment_error = highest = 0.0
                for i in range(count + 1):
                    x = edge + side * i * stride
                    log_f, a, b = term(x, args)
                    f = math.exp(log_f - peak)
                    if f > 0.0:
                        weight, gap = stride * f * fine[i], stride * f * (fine[i] - coarse[i])
                        mass, first, second = mass + weight, first + weight * a, second + weight * b
                        moment += weight * (x - centre) ** 2
                        error, moment_error = error + gap, moment_error + gap * (x - centre) ** 2
                        highest = max(highest, f)
                rough = abs(error) > TOLERANCE * (total + mass)
                rough |= abs(moment_error) > TOLERANCE * (spread + moment)
                if rough and used < MAX_PANELS and waiting < 100:
                    pending[waiting - 1] = pending[waiting] = 0.5 * span
                    waiting += 1
                    continue
                row = edge, side * span, highest, max(mass, 0.0), first, second
                for column in range(6):
                    table[used, column] = row[column]
                used, waiting, total, spread = used + 1, waiting - 1, total + mass, spread + moment
                edge = end if span >= abs(end - edge) else edge + side * span
            log_f, a, b = term(edge, args)
            f = 0.5 * spacing * math.exp(log_f - peak)  # a trapezoid takes half of its last point
            if f > 0.0:
                row = edge, 0.0, 0.0, f, f * a, f * b
                for column in range(6):
                    table[used, column] = row[column]
                used += 1
        return table, used, peak

    @jit
    def means(
        centre: float, low: float, high: float, spacing: float, args: Any
    ) -> tuple[float, float, float]:
        """The log of the total, and the means of the two marks."""
        table, used, peak = panels(min(max(centre, low), high), low, high, spacing, args)
        mass = first = second = 0.0
        for i in range(used):
            mass += table[i, MASS]
            first += table[i, FIRST]
            second += table[i, SECOND]
        if not mass > 0.0:
            return -np.inf, 0.0, 0.0
        return peak + math.log(mass), first / mass, second / mass

    @jit
    def draw(rng: np.random.Generator, low: float, high: float, spacing: float, args: Any) -> float:
        """Choose a panel by its mass, then a point in it by rejection."""
        centre = mode(low, high, spacing, args)
        table, used, peak = panels(centre, low, high, spacing, args)
        chosen, total = -1, 0.0
        for i in range(used):
            total += table[i, MASS]
            if rng.random() * total < table[i, MASS]:
                chosen = i
        if chosen < 0 or table[chosen, LENGTH] == 0.0:
            return centre if chosen < 0 else table[chosen, START]
        ceiling = peak + math.log(table[chosen, HIGHEST]) + 0.1
        for _ in range(100_000):
            x = table[chosen, START] + rng.random() * table[chosen, LENGTH]
            x = np.rint(x) if spacing else x  # rounding halves the chance of each end
            if term(x, args)[0] > ceiling - rng.standard_exponential():
                return x
        return table[chosen, START]

    return Summation(mode, means, draw)


@jit
def log_share(
    part: tuple[float, float, float], rest: tuple[float, float, float]
) -> tuple[float, float, float]:
    """log(part / (part + rest)) and its partials, from two `means` whose marks are scores."""
    if part[0] == -np.inf:
        return -np.inf, 0.0, 0.0
    odds = rest[0] - part[0]
    other = sigmoid(odds)
    return -softplus(odds), other * (part[1] - rest[1]), other * (part[2] - rest[2])
