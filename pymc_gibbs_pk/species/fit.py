"""Forecasts and checks from a fitted model of species counts, as labelled arrays."""

import warnings
from collections.abc import Callable, Hashable
from typing import Any, Self

import numpy as np
import pandas as pd
import pymc as pm
import xarray as xr

from .._counts import MAX_DRAWS, whole_numbers
from .._fit import DRAW_DIMS, GibbsFit, tail_levels
from .._names import storable
from ..spectrum import Spectrum
from .forecasts import State
from .frequencies import count_quantile, frequency_moments
from .record import species_record
from .subsampling import rarefy

MAX_VALUES = 2 * 10**7  # in one result, which then needs under 2 GB


def check_size(count: int, advice: str) -> None:
    if count > MAX_VALUES:
        raise ValueError(
            f"that is {count:.3g} values, over the limit of {MAX_VALUES:.0e}: {advice}"
        )


class SpeciesFit(GibbsFit):
    """Forecasts and checks for any model that has an observed `BlockSizes` or `Partition`.

    Draws have the dimensions (chain, draw), then those of a batch, then that of the argument. An
    argument `m` or `size` is a number, a sequence, or a DataArray such as ``9 * fit.n`` or a Series
    by sample, which give each sample its own. It may reach 1e12, and a result may hold 2e7 values.

    Parameters
    ----------
    idata : InferenceData or DataTree
        From ``pm.sample``. The fit adds the group ``species_<var_name>`` to it.
    var_name : str
        The observed variable.
    model : Model, optional
        Not needed to reopen a saved fit.

    Examples
    --------
    .. code-block:: python

        fit = gpk.SpeciesFit(idata, "genes", model)
        fit.new_species([1000, 2000]).quantile([0.025, 0.975], ["chain", "draw"])
    """

    kind = "species"

    def _record(self, model: pm.Model) -> xr.Dataset:
        return species_record(self.idata, self.var_name, model)

    def __repr__(self) -> str:
        draws = self.record.sizes["chain"] * self.record.sizes["draw"]
        return f"SpeciesFit({self.family.__name__}, {self.spectrum}, {draws} draws)"

    @property
    def n(self) -> xr.DataArray:
        """The number of draws in each sample."""
        return (
            (self.record["sizes"] * self.record["multiplicities"]).sum("spectrum_row").rename("n")
        )

    @property
    def k(self) -> xr.DataArray:
        """The number of species in each sample."""
        return self.record["multiplicities"].sum("spectrum_row").rename("k")

    @property
    def spectrum(self) -> Spectrum:
        """The data."""
        n, rows = self.n, np.stack([self.record["sizes"], self.record["multiplicities"]], axis=-1)
        return Spectrum(rows, n[n.dims[0]].to_index() if n.ndim == 1 else None)

    def sel(self, **names: Any) -> Self:
        """The fit of some samples of a batch, as in ``fit.sel(counts_sample="aerobic")``."""
        if unknown := names.keys() - set(self.n.dims):
            raise ValueError(f"the batch has the dimensions {self.n.dims}, not {unknown}")
        return self._with(self.record.sel(names, drop=True))

    def _state(self, points: int = 1) -> State:
        alpha, parameter = self.record["alpha"], self.record[self.family.parameter_name]
        check_size(alpha.size * points, "ask for fewer points, or use fit.thin(draws)")
        arrays = np.broadcast_arrays(self.n.values, self.k.values, alpha.values, parameter.values)
        return State(self.family.kernels, *arrays)

    def _draws(self, values: np.ndarray, name: str) -> xr.DataArray:
        return self.record["alpha"].copy(data=values).rename(name)

    def _points(self, values: Any, name: str) -> xr.DataArray:
        """An argument as a DataArray. A Series that is indexed by the samples gives one to each."""
        if isinstance(values, xr.DataArray):
            return values
        if isinstance(values, pd.Series) and self.n.ndim == 1 and self.spectrum.names:
            index = storable(values.index)
            if not set(index).isdisjoint(self.spectrum.names) and index != list(range(len(index))):
                return xr.DataArray(values.to_numpy(), [(self.n.dims[0], index)])
        array = np.asarray(values)
        if array.ndim > 1 or not array.size:
            raise ValueError(
                f"{name} must be a number or a sequence of them, not shape {array.shape}"
            )
        return xr.DataArray(array, dims=[name][: array.ndim])

    def _counts(self, values: Any, name: str) -> xr.DataArray:
        labelled = isinstance(values, xr.DataArray | pd.Series)
        points = self._points(values if labelled else whole_numbers(values, name), name)
        return points.copy(data=whole_numbers(points.values, name))

    def _along(
        self, points: xr.DataArray, label: str, like: xr.DataArray, f: Callable[[np.ndarray], Any]
    ) -> xr.DataArray:
        """Call `f` on the points, with shape (*batch, count), and label what it returns."""
        n, points = xr.align(self.n, points, join="left")
        own: list[Hashable] = [dim for dim in points.dims if dim not in n.dims]
        if len(own) > 1 or points.isnull().any():
            raise ValueError(f"{label} must cover every sample, with at most one more dimension")
        array = points.broadcast_like(n).transpose(*n.dims, *own).values
        values = f(array) if own else f(array[..., None])[..., 0]
        coords = {**points.coords, **like.coords, label: points.variable}
        return xr.DataArray(values, coords, (*like.dims, *own))

    def _forecast(self, m: Any, f: Callable[[State, np.ndarray], np.ndarray]) -> xr.DataArray:
        def run(steps: np.ndarray) -> np.ndarray:
            return f(self._state(steps.shape[-1]), steps)

        return self._along(self._counts(m, "m"), "m", self.record["alpha"], run)

    def new_species(self, m: Any, random_seed: Any = None) -> xr.DataArray:
        """Predictive draws of the number of new species in m further draws.

        They hold both parameter and sampling uncertainty. Along m, each draw is one future.
        """
        rng = np.random.default_rng(random_seed)
        return self._forecast(m, lambda state, m: state.draw_new(rng, m)).rename("new_species")

    def expected_new_species(self, m: Any) -> xr.DataArray:
        """The mean of `new_species` at each draw of the parameters."""
        return self._forecast(m, State.expected_new).rename("expected_new_species")

    def discovery_probability(self, m: Any = 0) -> xr.DataArray:
        """The chance that the draw after m further ones is a new species."""
        return self._forecast(m, State.discovery).rename("discovery_probability")

    def coverage(self, random_seed: Any = None) -> xr.DataArray:
        """Draws of the share of the population that belongs to the species seen."""
        draws = self._state().draw_coverage(np.random.default_rng(random_seed))
        return self._draws(draws, "coverage")

    def alpha_diversity(self, random_seed: Any = None) -> xr.DataArray:
        """Draws of the limit of K_n / n^α, given the sample. A Dirichlet process has none."""
        draws = self._state().draw_diversity(np.random.default_rng(random_seed))
        return self._draws(draws, "alpha_diversity")

    def effort(self, coverage: Any, limit: int = MAX_DRAWS) -> xr.DataArray:
        """The fewest further draws after which the expected coverage reaches a target.

        Parameters
        ----------
        coverage : float, sequence, or DataArray or Series by sample
            The target, between 0 and 1.
        limit : int
            An effort beyond it is inf. The attribute ``share_beyond_limit`` gives the share of
            such draws, and so does a warning. Summarise by quantiles, not by the mean.
        """
        targets, limit = (
            self._points(coverage, "coverage").astype(float),
            int(whole_numbers(limit, "limit")),
        )
        if not ((targets > 0) & (targets < 1)).all():
            raise ValueError(f"coverage must be between 0 and 1, not {coverage}")

        def search(levels: np.ndarray) -> np.ndarray:
            state = self._state(20 * levels.shape[-1])  # the search keeps many arrays
            return np.stack([state.effort(1 - x, limit) for x in np.moveaxis(levels, -1, 0)], -1)

        effort = self._along(targets, "coverage", self.record["alpha"], search)
        if share := float(np.isinf(effort.values).mean()):
            message = f"{100 * share:.3g}% of the draws need more than {limit:.3g} and are inf"
            warnings.warn(message, stacklevel=2)
        return effort.rename("effort").assign_attrs(limit=limit, share_beyond_limit=share)

    def rarefaction(self, size: Any) -> xr.DataArray:
        """The expected number of species among `size` of the observed draws. It uses no model."""
        n, table = self.n, (self.record["sizes"].values, self.record["multiplicities"].values)

        def expected(taken: np.ndarray) -> np.ndarray:
            check_size(taken.size, "ask for fewer sizes")
            if (taken.max(-1) > n.values).any():
                raise ValueError(
                    f"size must not exceed a sample's n, here as low as {int(n.min())}; "
                    "new_species goes beyond it"
                )
            return rarefy(n.values, *table, taken)

        return self._along(self._counts(size, "size"), "size", n, expected).rename("rarefaction")

    def frequency_check(self, max_size: int = 20, prob: float = 0.95) -> xr.Dataset:
        """Observed against predicted numbers of species seen once, twice and so on.

        The prediction is for a replicate with the same n and k, averaged over 200 quantiles of α.
        It tests the shape that all Gibbs priors share, so it cannot tell the NGG from Pitman-Yor.

        Returns
        -------
        Dataset
            ``observed``, ``expected``, ``sd``, ``lower`` and ``upper``, by ``size``. The band is a
            pointwise central interval of the binomial or negative binomial with that mean and sd.
            It errs on the wide side, since the same data chose α.
        """
        n, (low, high), levels = self.n, tail_levels(prob), (np.arange(200) + 0.5) / 200
        if not (max_size := int(whole_numbers(max_size, "max_size"))):
            raise ValueError("max_size must be at least 1")
        check_size(5 * len(levels) * n.size * max_size, "lower max_size or split the batch")
        size = np.arange(1, max_size + 1)
        alpha = np.quantile(self.record["alpha"].values, levels, axis=(0, 1))[..., None]
        means, variances = frequency_moments(
            n.values[..., None], self.k.values[..., None], size, alpha
        )
        mean, variance, spectrum = means.mean(0), variances.mean(0) + means.var(0), self.spectrum
        columns = {
            "observed": np.stack([spectrum.frequency(r) for r in range(1, max_size + 1)], axis=-1),
            "expected": mean,
            "sd": np.sqrt(variance),
            "lower": count_quantile(low, mean, variance),
            "upper": count_quantile(high, mean, variance),
        }
        variables = {name: ((*n.dims, "size"), values) for name, values in columns.items()}
        return xr.Dataset(variables, {**n.coords, "size": size})

    def summary(self, m: Any = None, prob: float = 0.95, random_seed: Any = 0) -> pd.DataFrame:
        """The parameters and the main forecasts, as a table.

        Parameters
        ----------
        m : int, optional
            Further draws for the row ``new_species``. By default each sample is doubled.
        prob : float
            The mass of the central interval from ``lower`` to ``upper``.
        random_seed : int or Generator
            Fixed by default, so that a fit always prints the same table.
        """
        (low, high), rng = tail_levels(prob), np.random.default_rng(random_seed)
        m = self.n if m is None else self._counts(m, "m")
        if not set(m.dims) <= set(self.n.dims):
            raise ValueError("summary takes one m; for several use new_species")
        parameter = self.family.parameter_name
        quantities = {
            "alpha": self.record["alpha"],
            parameter: self.record[parameter],
            "discovery_probability": self.discovery_probability(),
            "coverage": self.coverage(rng),
            "new_species": self.new_species(m, rng),
        }
        draws = xr.Dataset({name: x.reset_coords(drop=True) for name, x in quantities.items()})
        with np.errstate(invalid="ignore", divide="ignore"):  # a fixed parameter has no R-hat
            columns = {
                "mean": draws.mean(DRAW_DIMS),
                "sd": draws.std(DRAW_DIMS),
                "lower": draws.quantile(low, DRAW_DIMS).drop_vars("quantile"),
                "upper": draws.quantile(high, DRAW_DIMS).drop_vars("quantile"),
                "ess_bulk": pm.stats.ess(draws),
                "r_hat": pm.stats.rhat(draws),
            }
        table = xr.Dataset({name: x.to_dataarray("quantity") for name, x in columns.items()})
        return table.to_dataframe([*self.n.dims, "quantity"])
