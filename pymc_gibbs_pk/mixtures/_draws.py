"""Predictions from each posterior draw of a record, as NumPy arrays with one row a draw."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from scipy.special import log_softmax

from .._fit import DRAW_DIMS
from .._kernels.draws import coverage
from .._kernels.jit import compiled
from .._ops import KernelOp, draw_array
from ..priors import GibbsPrior
from ._kernels.likelihood import replicate
from ._kernels.predictive import log_densities, log_held_out
from ._problem import compiled_for_rng, make_problem
from ._record import layout_of


class Draws:
    def __init__(self, record: xr.Dataset, family: type[GibbsPrior]) -> None:
        self.family, self.layout = family, layout_of(record)
        self.data = np.array(self.layout.columns(record["data"].values), order="C")
        self.count = record.sizes["chain"] * record.sizes["draw"]
        self.labels, self.hyper, self.alpha, self.parameter = (
            x.values.reshape(self.count, *x.shape[2:])
            for name in ("labels", "hyperparameters", "alpha", "parameter")
            for x in [record[name].transpose(*DRAW_DIMS, ...)]
        )
        self.k = self.labels.max(axis=1).astype(np.int64) + 1

    def _each(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        for s in range(self.count):
            yield s, self.labels[s].astype(np.int64), self.hyper[s].copy()

    def _log_terms(self, points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The labels, and the log density that the next point is x and joins each cluster."""
        op, n = KernelOp(self.family.kernels.log_weight, wrt=2), len(self.data)
        stays, opens = op.evaluate(n + 1, [self.k, self.k + 1], self.alpha, self.parameter)[0]
        densities, unused = compiled_for_rng(log_densities), np.random.default_rng(0)
        for s, labels, hyper in self._each():
            rule = np.append(np.log(np.bincount(labels) - self.alpha[s]), opens[s] - stays[s])
            terms = densities(unused, False, self.layout.kind, labels, self.data, hyper, points)
            yield labels, terms + log_softmax(rule)[:, None]

    def predictive_densities(self, points: np.ndarray) -> Iterator[np.ndarray]:
        """The mean of the mixture's density, given each draw."""
        return (np.exp(terms).sum(axis=0) for _, terms in self._log_terms(points))

    def random_densities(self, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draws of the mixture's density, with the unseen clusters at their mean."""
        kernel, densities = coverage(self.family.kernels), compiled_for_rng(log_densities)
        seen = draw_array(kernel, rng, len(self.data), self.k, self.alpha, self.parameter)
        out = np.empty((self.count, len(points)))
        for s, labels, hyper in self._each():
            shares = rng.dirichlet(np.bincount(labels) - self.alpha[s])
            terms = densities(rng, True, self.layout.kind, labels, self.data, hyper, points)
            out[s] = np.append(seen[s] * shares, 1 - seen[s]) @ np.exp(terms)
        return out

    def memberships(self, points: np.ndarray, estimate: np.ndarray) -> np.ndarray:
        """The chance of each point to join each cluster of `estimate`, and to open one."""
        count = estimate.max() + 1
        out, log_total = np.zeros((count + 1, len(points))), np.full(len(points), -np.inf)
        for labels, terms in self._log_terms(points):
            shares = np.zeros((count + 1, len(terms)))
            np.add.at(shares, (estimate, labels), 1.0)
            shares[-1, -1] = 1.0
            # A draw counts in proportion to the density that it gives the point.
            before, log_total = log_total, np.logaddexp(log_total, np.logaddexp.reduce(terms))
            out *= np.exp(before - log_total)
            out += (shares / shares.sum(axis=0)) @ np.exp(terms - log_total)
        return out.T

    def log_held_out(self, only_child: bool) -> np.ndarray:
        """Each point's log density given the others: the harmonic mean over the draws."""
        total = np.full(len(self.data), -np.inf)
        for s, labels, hyper in self._each():
            views = [(self.layout, self.data, hyper)]
            problem = make_problem(
                self.family, len(labels), self.alpha[s], self.parameter[s], views
            )
            total = np.logaddexp(total, -compiled(log_held_out)(labels, only_child, *problem))
        return np.log(self.count) - total

    def replicates(self, rng: np.random.Generator) -> np.ndarray:
        out = np.empty((self.count, *self.data.shape), self.layout.dtype)
        for s, labels, hyper in self._each():
            out[s] = compiled_for_rng(replicate)(rng, self.layout.kind, labels, self.data, hyper)
        return out
