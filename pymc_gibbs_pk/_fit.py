"""What the fit objects share: a record in the trace that lets them reopen without the model."""

import copy
import multiprocessing
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pymc as pm
import pytensor
import xarray as xr
from pytensor.compile import Mode
from pytensor.graph import ancestors, clone_replace, vectorize_graph
from pytensor.tensor import TensorVariable, as_tensor

from .priors import GibbsPrior

FORMAT_VERSION = 1
DRAW_DIMS = ("chain", "draw")

# The graphs are run once and their cost is in the kernels, so compiling would only add time.
UNCOMPILED = Mode(linker="py", optimizer=None)


def tail_levels(prob: float) -> tuple[float, float]:
    """The levels of the quantiles that bound a central interval."""
    if not 0 < prob < 1:
        raise ValueError(f"prob must be between 0 and 1, not {prob}")
    return (1 - prob) / 2, (1 + prob) / 2


def can_fork() -> bool:
    """A daemon process, such as a Dask worker, may not start the processes of parallel chains."""
    return not multiprocessing.current_process().daemon


def _check_unchanged(idata: Any, group: str, name: str, value: np.ndarray) -> None:
    """The draws belong to the data that were sampled, and not to those of a later `set_data`."""
    sampled = idata[group].get(name) if group in idata else None
    if sampled is not None and not np.array_equal(
        np.atleast_1d(sampled), np.atleast_1d(value), equal_nan=True
    ):
        raise ValueError(f"the model's data for {name!r} are not those that were sampled")


def observed_value(idata: Any, model: pm.Model, rv: TensorVariable) -> np.ndarray:
    value = model.rvs_to_values[rv].eval(mode=UNCOMPILED)
    _check_unchanged(idata, "observed_data", rv.name, value)
    return value


def posterior_values(
    idata: Any, model: pm.Model, tensors: Mapping[str, TensorVariable]
) -> dict[str, np.ndarray]:
    """Each of the model's tensors at every posterior draw, with shape (chain, draw, ...)."""
    posterior = idata["posterior"]
    sampled = [x for x in model.free_RVs + model.deterministics if x.name in posterior]
    needed = set(ancestors(tensors.values(), blockers=sampled + model.basic_RVs))
    if missing := [x.name for x in model.free_RVs if x in needed and x not in sampled]:
        raise ValueError(f"the posterior has no draws of {', '.join(missing)}")
    for data in needed.intersection(model.data_vars):
        _check_unchanged(idata, "constant_data", data.name, data.eval(mode=UNCOMPILED))
    stand_ins = {x: x.type() for x in sampled if x in needed}
    observed = {x: model.rvs_to_values[x] for x in model.observed_RVs if x in needed}
    graph = clone_replace(list(tensors.values()), stand_ins | observed, rebuild_strict=False)
    draws = {
        stand_in: as_tensor(posterior[x.name].transpose(*DRAW_DIMS, ...).values)
        for x, stand_in in stand_ins.items()
    }
    values = pytensor.function([], vectorize_graph(graph, draws), mode=UNCOMPILED)()
    shape = posterior.sizes["chain"], posterior.sizes["draw"]
    return {
        name: np.broadcast_to(value, (*shape, *value.shape[value.ndim - tensor.ndim :]))
        for (name, tensor), value in zip(tensors.items(), values, strict=True)
    }


def _families(base: type[GibbsPrior] = GibbsPrior) -> Iterator[type[GibbsPrior]]:
    for family in base.__subclasses__():
        yield family
        yield from _families(family)


class GibbsFit:
    """Base class of the fits.

    Given a model, it stores `_record(model)` in the trace, as the group ``<kind>_<var_name>``.
    Without one, it reads that group. A record has the attribute ``family``, the prior's class name.
    """

    kind: ClassVar[str]

    def __init__(self, idata: Any, var_name: str, model: pm.Model | None = None) -> None:
        self.idata, self.var_name = idata, var_name
        group = f"{self.kind}_{var_name}".replace("/", "_")  # a slash would nest the group
        if model is not None:
            if var_name not in model.named_vars:
                raise ValueError(f"the model has no variable {var_name!r}")
            record = self._record(model).assign_attrs(format_version=FORMAT_VERSION)
            if group in idata:  # ArviZ 0.x would list the group twice
                del idata[group]
            idata[group] = record
        elif group not in idata:
            raise ValueError(f"the trace holds no fit of {var_name!r}; pass the model as well")
        stored = idata[group]
        self.record = xr.Dataset(stored.data_vars, stored.coords, stored.attrs).compute()
        if self.record.attrs["format_version"] > FORMAT_VERSION:
            raise ValueError("this fit was saved by a later release; upgrade pymc_gibbs_pk")

    def _record(self, model: pm.Model) -> xr.Dataset:
        raise NotImplementedError

    def _with(self, record: xr.Dataset) -> Self:
        part = copy.copy(self)
        part.record = record
        return part

    def thin(self, draws: int) -> Self:
        """The same fit with about this many evenly spaced draws in all, for quicker results."""
        if not draws >= 1:
            raise ValueError(f"draws must be at least 1, not {draws}")
        length = self.record.sizes["draw"]
        kept = min(length, int(np.ceil(draws / self.record.sizes["chain"])))
        return self._with(self.record.isel(draw=np.arange(kept) * length // kept))

    @property
    def family(self) -> type[GibbsPrior]:
        """The class of the prior."""
        name = self.record.attrs["family"]
        for family in _families():
            if family.__name__ == name:
                return family
        raise ValueError(f"this fit uses the prior {name}; define or import that class first")
