"""A mixture fitted in one call."""

import warnings
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import xarray as xr

from .._fit import DRAW_DIMS, UNCOMPILED, can_fork
from .._names import storable
from ..distributions import Partition
from ..priors import NGG, GibbsPrior
from ._layout import real_numbers
from ._pilot import candidate_labels, local_variance, without_outliers
from ._record import narrow
from .clustered import Clustered
from .components import Component, NormalInverseGamma, NormalInverseWishart
from .fit import MixtureFit

VAR_NAME = "y"
LARGE_SAMPLE = 5000  # beyond it, fewer draws
KAPPA = 0.01  # small, so that a cluster far from the centre can still be narrow
MAX_COLUMNS = 100
MAX_STORED_LABELS = 5 * 10**7
MAX_R_HAT = 1.01


def _scaled_component(data: np.ndarray, names: list[Any]) -> Component:
    if len(data) < 2:
        raise ValueError("one point has no spread to scale the defaults by; pass a component")
    points = data.reshape(len(data), -1)
    if points.shape[1] > MAX_COLUMNS:
        raise ValueError(
            f"the defaults take at most {MAX_COLUMNS} columns, not {points.shape[1]}, since each "
            "cluster has a full covariance; reduce them first, as by principal components"
        )
    tame = without_outliers(points)
    if (flat := np.flatnonzero(np.ptp(tame, axis=0) < 1e-140)).size:
        what = "the data are" if data.ndim == 1 else f"column {names[flat[0]]!r} is"
        raise ValueError(
            f"{what} constant, with no spread to scale the defaults by; drop it or pass a component"
        )
    mean, variance, d = tame.mean(axis=0), local_variance(points), points.shape[1]
    if data.ndim == 1:
        return NormalInverseGamma(mean[0], KAPPA, 2, variance[0])
    # With fewer degrees of freedom, a covariance in many columns would be nearly singular.
    return NormalInverseWishart(mean, KAPPA, 2 * d + 2, np.diag((d + 1) * variance))


def _start(model: pm.Model, data: np.ndarray) -> np.ndarray:
    """The likeliest of some rough clusterings: in many columns, a chain cannot leave a bad one."""
    point, logp = model.initial_point(), model.compile_logp(mode=UNCOMPILED)
    candidates = candidate_labels(data.reshape(len(data), -1))
    return max(candidates, key=lambda labels: logp(point | {"z": labels}))


def _coordinates(y: Any, data: np.ndarray) -> dict[str, Any]:
    axes = y.axes if isinstance(y, pd.Series | pd.DataFrame) else map(range, data.shape)
    return dict(zip(("item", "feature")[: data.ndim], map(storable, axes), strict=False))


class _LabelStore:
    """A callback of `pm.sample` that keeps every `step`-th draw of the labels, in a narrow type."""

    def __init__(self, step: int, callback: Any) -> None:
        self.step, self.callback = step, callback
        self.seen: dict[int, int] = defaultdict(int)
        self.kept: dict[int, list[np.ndarray]] = defaultdict(list)

    def __call__(self, trace: Any, draw: Any) -> None:
        if not draw.tuning:
            if self.seen[draw.chain] % self.step == 0:
                self.kept[draw.chain].append(narrow(draw.point["z"]))
            self.seen[draw.chain] += 1
        if self.callback is not None:
            self.callback(trace=trace, draw=draw)

    def thinned(self, posterior: Any) -> xr.Dataset:
        """The posterior at the kept draws, with the labels."""
        part = xr.Dataset(posterior.data_vars).isel(draw=slice(None, None, self.step))
        labels = [self.kept[chain][: part.sizes["draw"]] for chain in part["chain"].values]
        return part.assign(z=((*DRAW_DIMS, "item"), np.array(labels)))


def _diagnose(posterior: Any) -> None:
    import arviz as az  # slow to import

    for name, x in posterior.data_vars.items():
        draws = x.values.astype(float)
        if len(draws) > 1 and np.ptp(draws) > 0 and (r_hat := float(az.rhat(draws))) > MAX_R_HAT:
            message = f"the chains disagree on {name} (R-hat {r_hat:.3f}); raise draws and tune"
            warnings.warn(message, stacklevel=3)


def fit_mixture(
    y: Any,
    prior: GibbsPrior | None = None,
    component: Component | None = None,
    **sample_kwargs: Any,
) -> MixtureFit:
    """Fit an NGG mixture of normals, with defaults scaled so that units change no clustering.

    Unlike ``pm.sample``, it stores the labels in a narrow type, thinned to at most 5e7 numbers,
    and checks the convergence of the number of clusters and the prior's parameters only.

    Parameters
    ----------
    y : array_like of shape (n,) or (n, d)
        A Series or DataFrame keeps its index and the names of its columns.
    prior : GibbsPrior, optional
        A prior with fixed parameters. The default is the NGG with α ~ Beta(1, 3) and
        θ ~ Exponential(1).
    component : NormalInverseGamma, NormalInverseWishart or GammaPoisson, optional
        With fixed hyperparameters. The default is centred on the data, with κ = 0.01, and a
        cluster's variance in each column is scaled by that among neighbouring points.
    **sample_kwargs
        For ``pm.sample``, such as ``random_seed``. The defaults are 4 chains of 2,000 draws, or of
        500 for more than 5,000 points, after 500 of warm-up.

    Returns
    -------
    MixtureFit
        Of the variable "y".

    Examples
    --------
    .. code-block:: python

        fit = gpk.fit_mixture([1.2, 0.9, 1.1, 7.9, 8.3, 8.0], random_seed=1)
        fit.partition()
    """
    data = real_numbers(y)
    if data.ndim not in (1, 2) or data.size == 0:
        raise ValueError(f"y must have shape (n,) or (n, d) and not be empty, not {data.shape}")
    if isinstance(component, Component) and not component.layout.vector and data.shape[1:] == (1,):
        data = data[:, 0]
    coords = _coordinates(y, data)
    if component is None:
        component = _scaled_component(data, np.ravel(coords.get("feature", [])).tolist())
    draws = 2000 if len(data) <= LARGE_SAMPLE else 500
    options = {"draws": draws, "tune": 500, "chains": 4} | sample_kwargs
    if not can_fork():
        options.setdefault("cores", 1)
    diagnose = options.pop("compute_convergence_checks", True)
    stored = len(data) * options["draws"] * (options["chains"] or 4)
    store = _LabelStore(max(-(-stored // MAX_STORED_LABELS), 1), options.pop("callback", None))

    with pm.Model(coords=coords, model=None) as model:
        if prior is None:
            prior = NGG(pm.Beta("alpha", 1, 3), theta=pm.Exponential("theta", 1))
        hyperpriors = list(model.free_RVs)
        z = Partition("z", prior, n=len(data))
        pm.Deterministic("num_clusters", z.max() + 1)
        if hyperpriors:
            # Made before the data are added, which tell these nothing more than the labels do.
            options.setdefault("step", pm.Slice(hyperpriors, blocked=True))
        Clustered(VAR_NAME, z, component, observed=data, dims=tuple(coords))
        if len(data) > 1:
            model.set_initval(z, _start(model, data))
        names = ["num_clusters", *(x.name for x in hyperpriors)]
        idata = pm.sample(
            var_names=names, callback=store, compute_convergence_checks=False, **options
        )

    if diagnose:
        _diagnose(idata["posterior"])
    thinned = {"posterior": store.thinned(idata["posterior"])}
    MixtureFit(thinned, VAR_NAME, model)  # adds its record, which then moves to the full trace
    for group in thinned.keys() - {"posterior"}:
        idata[group] = thinned[group]
    return MixtureFit(idata, VAR_NAME)
