"""The record of a mixture: all that its summaries need, apart from the model."""

from typing import Any

import numpy as np
import pymc as pm
import xarray as xr

from .._fit import DRAW_DIMS, observed_value, posterior_values
from .._names import storable
from ._conditional import clustered_inputs, dependents
from ._kernels.conjugate import NORMAL, POISSON
from ._layout import Layout
from .clustered import ClusteredRV, is_partition

LIKELIHOODS = {NORMAL: "normal", POISSON: "poisson"}


def narrow(labels: np.ndarray) -> np.ndarray:
    """Labels in the smallest type that holds them."""
    return labels.astype(np.min_scalar_type(int(labels.max())))


def _coordinates(model: pm.Model, var_name: str, dims: tuple[str, ...]) -> dict[str, Any]:
    named = zip(dims, model.named_vars_to_dims.get(var_name, ()), strict=False)
    return {
        dim: storable(model.coords[name])
        for dim, name in named
        if model.coords.get(name) is not None
    }


def make_record(idata: Any, var_name: str, model: pm.Model) -> xr.Dataset:
    rv = model[var_name]
    if rv not in model.observed_RVs or not isinstance(rv.owner.op, ClusteredRV):
        raise ValueError(
            f"MixtureFit takes an observed Clustered variable, which {var_name!r} is not"
        )
    partition, hyper = clustered_inputs(rv)
    layout = rv.owner.op.layout
    if partition not in model.basic_RVs or not is_partition(partition):
        raise ValueError(f"the labels of {var_name!r} must be a Partition variable of the model")
    if rv.ndim > 1 + layout.vector:
        raise ValueError(f"MixtureFit takes one sample, but {var_name!r} is a batch")
    prior, _ = partition.owner.op.split(partition.owner.inputs)
    tensors = {"alpha": prior.alpha, "parameter": prior.parameter, "hyperparameters": hyper}
    posterior = idata["posterior"]
    if partition.name in posterior:  # read directly, since a graph would copy them
        values = posterior_values(idata, model, tensors)
        values["labels"] = posterior[partition.name].transpose(*DRAW_DIMS, ...).values
    else:
        values = posterior_values(idata, model, tensors | {"labels": partition})
    data = layout.read(observed_value(idata, model, rv))
    if len(data) != values["labels"].shape[-1]:
        raise ValueError(f"the data of {var_name!r} have changed in length since they were fitted")
    views, terms = dependents(model, partition)
    data_dims = ("item", "feature")[: data.ndim]
    return xr.Dataset(
        {
            "data": (data_dims, data),
            "labels": ((*DRAW_DIMS, "item"), narrow(values["labels"])),
            "alpha": (DRAW_DIMS, values["alpha"]),
            "parameter": (DRAW_DIMS, values["parameter"]),
            "hyperparameters": ((*DRAW_DIMS, "hyperparameter"), values["hyperparameters"]),
        },
        coords={
            **{dim: np.arange(size) for dim, size in zip(data_dims, data.shape, strict=True)},
            **{dim: posterior[dim].values for dim in DRAW_DIMS},
            **_coordinates(model, var_name, data_dims),
        },
        attrs={
            "family": type(prior).__name__,
            "likelihood": LIKELIHOODS[layout.kind],
            "only_child": int(partition in model.free_RVs and views == [rv] and not terms),
        },
    )


def layout_of(record: xr.Dataset) -> Layout:
    kind = next(k for k, name in LIKELIHOODS.items() if name == record.attrs["likelihood"])
    return Layout(kind, record.sizes.get("feature", 1), "feature" in record.dims)


def marginal_record(record: xr.Dataset, features: list[Any]) -> xr.Dataset:
    """The record of some columns. A block of an inverse Wishart loses a degree for each other."""
    d = layout_of(record).d
    kept = record.indexes["feature"].get_indexer(features)
    if not features or (kept < 0).any() or len(set(kept)) < len(kept):
        raise ValueError(f"choose distinct features from {record['feature'].values.tolist()}")
    block = 2 + d + (d * kept[:, None] + kept).ravel()
    part = record.isel(feature=kept, hyperparameter=np.concatenate([[0, 1], 2 + kept, block]))
    lost = xr.DataArray(np.arange(part.sizes["hyperparameter"]) == 1, dims="hyperparameter")
    part["hyperparameters"] = part["hyperparameters"] - lost * (d - len(kept))
    return part.assign_attrs(only_child=int(record.attrs["only_child"] and len(kept) == d))
