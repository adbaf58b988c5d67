"""Summaries of a fitted mixture that do not depend on how its clusters are labelled."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pymc as pm
import xarray as xr
from scipy.spatial.distance import pdist, squareform

from .._fit import DRAW_DIMS, GibbsFit, tail_levels
from . import _plots
from ._draws import Draws
from ._estimate import least_variation
from ._points import default_grid, read_points
from ._record import layout_of, make_record, marginal_record

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_PAIRED_ITEMS = 5000
MAX_COMPARISONS = 10**10  # of two labels, in a co-clustering matrix
MAX_RESULT = 10**8  # numbers
BLOCK = 10**7  # numbers held at once for a band


class MixtureFit(GibbsFit):
    """Summaries of a mixture's posterior that do not depend on the labels.

    Parameters
    ----------
    idata : InferenceData or DataTree
        The result of ``pm.sample``. The fit adds the group ``mixture_<var_name>`` to it.
    var_name : str
        An observed `Clustered` variable.
    model : pm.Model, optional
        Omit it to reopen a fit that was saved with ``fit.idata.to_netcdf``.

    Examples
    --------
    .. code-block:: python

        fit = gpk.MixtureFit(idata, "y", model)
        fit.plot_density()
        fit.partition()
    """

    kind = "mixture"

    def _record(self, model: pm.Model) -> xr.Dataset:
        return make_record(self.idata, self.var_name, model)

    def _draws(self) -> Draws:
        return Draws(self.record, self.family)

    def _per_draw(self, values: np.ndarray, like: xr.DataArray, name: str) -> xr.DataArray:
        template = self.record["alpha"].transpose(*DRAW_DIMS)
        return xr.DataArray(
            values.reshape(template.shape + like.shape),
            {**template.coords, **like.coords},
            template.dims + like.dims,
            name=name,
        )

    def _check_size(self, numbers_a_draw: int) -> None:
        if (size := numbers_a_draw * self.record["alpha"].size) > MAX_RESULT:
            raise ValueError(
                f"the result would hold {size:,} numbers, above the limit of {MAX_RESULT:,}; "
                "use fit.thin(draws) first"
            )

    def _points(self, x: Any) -> tuple[np.ndarray, xr.DataArray]:
        return default_grid(self.record) if x is None else read_points(self.record, x)

    def marginal(self, *features: Any) -> Self:
        """The same clusters, with the density of some columns only, as for a plot."""
        if "feature" not in self.record.dims:
            raise ValueError("the data have one column, so they have no marginal")
        names = list(features[0] if len(features) == 1 and np.ndim(features[0]) else features)
        return self._with(marginal_record(self.record, names))

    def num_clusters(self) -> xr.DataArray:
        """Posterior draws of the number of clusters in the data."""
        return (self.record["labels"].max("item").astype(np.int64) + 1).rename("num_clusters")

    def summary(self, prob: float = 0.95) -> pd.DataFrame:
        """The number of clusters and the prior's free parameters, with their diagnostics.

        `lower` and `upper` bound a central interval of mass `prob`.
        """
        import arviz as az  # slow to import

        named = {
            "alpha": self.record["alpha"],
            self.family.parameter_name: self.record["parameter"],
        }
        free = {name: x for name, x in named.items() if x.min() < x.max()}
        rows = {}
        for name, x in {"num_clusters": self.num_clusters(), **free}.items():
            draws = x.transpose(*DRAW_DIMS).values.astype(float)
            varies = draws.min() < draws.max()
            checks = [float(check(draws)) if varies else np.nan for check in (az.ess, az.rhat)]
            rows[name] = [
                draws.mean(),
                draws.std(),
                *np.quantile(draws, tail_levels(prob)),
                *checks,
            ]
        columns = ["mean", "sd", "lower", "upper", "ess_bulk", "r_hat"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    def density_draws(self, x: Any = None) -> xr.DataArray:
        """The predictive density of a new point given each draw, as for checks of convergence.

        `x` is as in `density`.
        """
        points, like = self._points(x)
        self._check_size(len(points))
        values = np.array(list(self._draws().predictive_densities(points)))
        return self._per_draw(values, like, "density")

    def _mean_density(self, x: Any) -> xr.DataArray:
        (points, like), draws = self._points(x), self._draws()
        mean = sum(draws.predictive_densities(points)) / draws.count
        return like.copy(data=np.reshape(mean, like.shape))

    def density(self, x: Any = None, prob: float = 0.95, random_seed: Any = None) -> xr.Dataset:
        """The predictive density of a new point, or its probability if it is a count.

        Parameters
        ----------
        x : array_like, optional
            Points, in the form of the data. By default, a grid over data of one or two columns.
        prob : float
            Mass of the pointwise band. It holds the uncertainty of the partition, and of each
            cluster's weight and parameters. The clusters not yet seen enter by their mean.
        random_seed : int or Generator, optional

        Returns
        -------
        xarray.Dataset
            With the variables ``mean``, ``lower`` and ``upper``.
        """
        (points, like), draws, levels = self._points(x), self._draws(), tail_levels(prob)
        seed = np.random.default_rng(random_seed).integers(2**63)

        def bands() -> Iterator[np.ndarray]:
            for block in np.array_split(points, -(-len(points) * draws.count // BLOCK)):
                rng = np.random.default_rng(seed)  # the same densities for every block
                yield np.quantile(draws.random_densities(block, rng), levels, axis=0)

        lower, upper = (like.copy(data=x.reshape(like.shape)) for x in np.hstack(list(bands())))
        return xr.Dataset({"mean": self._mean_density(x), "lower": lower, "upper": upper})

    def coclustering(self, items: Any = None) -> xr.DataArray:
        """The posterior probability that each pair of items shares a cluster.

        It takes at most 5,000 `items`, which are positions in the data and default to all. Beyond
        about 2,000 items it thins the draws, to no fewer than 800.
        """
        chosen = self.record if items is None else self.record.isel(item=np.atleast_1d(items))
        if (n := chosen.sizes["item"]) > MAX_PAIRED_ITEMS:
            raise ValueError(
                f"a co-clustering matrix takes at most {MAX_PAIRED_ITEMS:,} items, not {n:,}; "
                "choose some with items="
            )
        labels = self._with(chosen).thin(2 * MAX_COMPARISONS // n**2)._draws().labels
        apart = squareform(pdist(np.ascontiguousarray(labels.T), "hamming"))
        names = chosen["item"].values
        return xr.DataArray(1 - apart, [("item", names), ("other", names)], name="coclustering")

    def partition(self) -> xr.DataArray:
        """One clustering, which minimises the posterior mean variation of information.

        The search is greedy, from several starts, and judges by up to 2,000 of the draws.
        """
        labels = least_variation(self._draws().labels)
        return xr.DataArray(labels, [self.record["item"]], name="cluster")

    def assign(self, x: Any) -> xr.DataArray:
        """The probability that each new point joins each cluster of `partition`.

        The cluster numbered -1 is a new one. Where a draw's cluster overlaps several of the point
        partition's, they share its probability in proportion.
        """
        (points, like), estimate = read_points(self.record, x), self.partition().values
        clusters = xr.DataArray([*range(estimate.max() + 1), -1], dims="cluster")
        chances = self._draws().memberships(points, estimate)
        coords = {**like.coords, "cluster": clusters}
        return xr.DataArray(chances, coords, (*like.dims, "cluster"), name="probability")

    def loo(self) -> xr.DataArray:
        """The log predictive density of each point given all the others. Their sum is the elpd.

        It is the harmonic mean over the draws of the point's density given the others' clusters.
        """
        values = self._draws().log_held_out(bool(self.record.attrs["only_child"]))
        return xr.DataArray(values, [self.record["item"]], name="loo")

    def sample_predictive(self, random_seed: Any = None) -> xr.DataArray:
        """Replicates of the data, from each draw's clusters and their posterior parameters."""
        self._check_size(self.record["data"].size)
        values = self._draws().replicates(np.random.default_rng(random_seed))
        return self._per_draw(values, self.record["data"], self.var_name)

    def plot_num_clusters(self, ax: "Axes | None" = None) -> "Axes":
        """Plot the posterior of the number of clusters."""
        return _plots.num_clusters(self.num_clusters(), ax)

    def plot_density(
        self, prob: float = 0.95, random_seed: Any = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Plot the data with the predictive density: a band for one column, contours for two.

        For more columns, plot a `marginal`.
        """
        data, fit = self.record["data"], self.thin(1000)
        if layout_of(self.record).d > 1:
            return _plots.contours(data, fit._mean_density(None), ax)
        density = fit.density(None, prob, random_seed)
        return _plots.curve(data, density, prob, layout_of(self.record).discrete, self.var_name, ax)

    def plot_coclustering(self, items: Any = None, ax: "Axes | None" = None) -> "Axes":
        """Plot `coclustering`, with the items in order of `partition` and of their first column."""
        matrix, chosen = self.coclustering(items), slice(None) if items is None else items
        first = layout_of(self.record).columns(self.record["data"].values)[:, 0]
        return _plots.coclustering(matrix, self.partition().values[chosen], first[chosen], ax)

    def plot_partition(self, ax: "Axes | None" = None) -> "Axes":
        """Plot the data by their cluster in `partition`, in the first two columns."""
        return _plots.partition(self.record["data"], self.partition().values, self.var_name, ax)
