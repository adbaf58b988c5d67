"""Forecasts on arrays, for each draw of a prior's parameters."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize.elementwise import find_root

from .._kernels import blocks, draws
from .._kernels.family import Family
from .._ops import KernelOp, draw_array


class State(NamedTuple):
    """k species in n draws, and the prior. The arrays have one shape; m has one more axis."""

    kernels: Family
    n: np.ndarray
    k: np.ndarray
    alpha: np.ndarray
    parameter: np.ndarray

    def _forecast(self, m: Any) -> np.ndarray:
        op = KernelOp(blocks.forecast, self.kernels, wrt=2, exact=False)
        return op.evaluate(self.n, self.k, m, self.alpha, self.parameter)

    def expected_new(self, m: np.ndarray) -> np.ndarray:
        return np.stack([self._forecast(step)[0] for step in np.moveaxis(m, -1, 0)], axis=-1)

    def discovery(self, m: np.ndarray) -> np.ndarray:
        return np.stack([self._forecast(step)[1] for step in np.moveaxis(m, -1, 0)], axis=-1)

    def draw_new(self, rng: np.random.Generator, m: np.ndarray) -> np.ndarray:
        """Each stretch of m continues from the last, so that a draw is one possible future."""
        kernel, order = draws.new_blocks(self.kernels), np.argsort(m, axis=-1)
        curves = np.empty((*self.alpha.shape, m.shape[-1]), np.int64)
        drawn, found = 0, 0
        for i, stop in enumerate(np.moveaxis(np.sort(m, axis=-1), -1, 0)):
            counts = self.n + drawn, self.k + found, stop - drawn
            new = draw_array(kernel, rng, *counts, self.alpha, self.parameter, dtype="int64")
            drawn, found = stop, found + new
            curves[..., i] = found
        return np.take_along_axis(curves, np.broadcast_to(order.argsort(-1), curves.shape), -1)

    def draw_coverage(self, rng: np.random.Generator) -> np.ndarray:
        return draw_array(draws.coverage(self.kernels), rng, *self[1:])

    def draw_diversity(self, rng: np.random.Generator) -> np.ndarray:
        return draw_array(draws.diversity_given_sample(self.kernels), rng, *self[1:])

    def effort(self, discovery: np.ndarray, limit: int) -> np.ndarray:
        """The least m at which the discovery probability is that low; inf beyond `limit`."""

        def surplus(m: np.ndarray, target: np.ndarray, *arrays: np.ndarray) -> np.ndarray:
            """The probability falls about like (m + constant)^(α - 1), so this is nearly linear."""
            state = State(self.kernels, *arrays)
            log_ratio = np.log(target / np.maximum(state._forecast(np.ceil(m))[1], 1e-300))
            excess = np.expm1(np.minimum(log_ratio / (1 - state.alpha), 300.0))
            return np.where(excess == 0, 1e-300, excess)  # a tie is enough, but may not be least

        tolerances = {"xatol": 1.0, "xrtol": 1e-12, "fatol": 0.0}
        root = find_root(
            surplus, (0.0, float(limit)), args=(discovery, *self[1:]), tolerances=tolerances
        )
        (low, high), (at_low, at_high) = root.bracket, root.f_bracket
        return np.select([at_low > 0, at_high > 0], [np.ceil(low), np.ceil(high)], np.inf)
