"""What a species fit stores: the data, and the prior's parameters at each posterior draw."""

from typing import Any

import numpy as np
import pymc as pm
import xarray as xr

from .._fit import DRAW_DIMS, observed_value, posterior_values
from .._names import storable
from ..distributions.block_sizes import BlockSizesRV
from ..distributions.partition import PartitionRV
from ..spectrum import Spectrum


def _table(op: Any, value: np.ndarray) -> np.ndarray:
    """Rows of (size, multiplicity) for an observed value, with no more padding than it needs."""
    if isinstance(op, BlockSizesRV):
        shape, spectrum = value.shape[:-2], Spectrum.from_draws(value)
    else:
        shape, rows = value.shape[:-1], value.reshape(-1, value.shape[-1])
        spectrum = Spectrum.stack([Spectrum.from_labels(labels) for labels in rows])
    return np.stack([spectrum.sizes, spectrum.multiplicities], axis=-1).reshape(*shape, -1, 2)


def species_record(idata: Any, var_name: str, model: pm.Model) -> xr.Dataset:
    rv = model[var_name]
    if rv not in model.observed_RVs or not isinstance(rv.owner.op, BlockSizesRV | PartitionRV):
        raise ValueError(f"{var_name!r} is not an observed BlockSizes or Partition")
    op, value = rv.owner.op, observed_value(idata, model, rv)
    prior = op.split(rv.owner.inputs)[0]
    tensors = {"alpha": prior.alpha, prior.parameter_name: prior.parameter}
    parameters, table = posterior_values(idata, model, tensors), _table(op, value)
    shape = np.broadcast_shapes(table.shape[:-2], *(x.shape[2:] for x in parameters.values()))

    given = [*model.named_vars_to_dims.get(var_name, ()), *[None] * len(shape)]
    suffixes = [""] if len(shape) == 1 else [f"_{axis}" for axis in range(len(shape))]
    dims = [dim or f"{var_name}_sample{end}" for dim, end in zip(given, suffixes, strict=False)]
    coords = {dim: x.values for dim, x in idata["posterior"].coords.items() if dim in DRAW_DIMS}
    for dim, length in zip(dims, shape, strict=True):
        coords[dim] = storable(model.coords.get(dim) or range(length))

    def per_sample(draws: np.ndarray) -> np.ndarray:
        aligned = np.expand_dims(draws, tuple(range(2, 4 + len(shape) - draws.ndim)))
        return np.broadcast_to(aligned, (*draws.shape[:2], *shape)).copy()

    table = np.broadcast_to(table, (*shape, *table.shape[-2:]))
    variables = {name: ((*DRAW_DIMS, *dims), per_sample(x)) for name, x in parameters.items()}
    for column, name in enumerate(("sizes", "multiplicities")):
        variables[name] = (*dims, "spectrum_row"), table[..., column].copy()
    return xr.Dataset(variables, coords, {"family": type(prior).__name__})
