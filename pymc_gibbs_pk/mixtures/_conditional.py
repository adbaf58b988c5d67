"""What a model says of one latent partition, given every other variable."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pymc as pm
import pytensor
from pymc.pytensorf import rvs_in_graph
from pytensor.graph import Constant, Variable, ancestors, graph_inputs
from pytensor.scalar import Cast
from pytensor.tensor import TensorVariable
from pytensor.tensor.elemwise import DimShuffle

from .._fit import UNCOMPILED
from ._problem import Problem, View, make_problem
from .clustered import ClusteredRV, check_length

Point = Mapping[str, np.ndarray]


def _unpadded(x: TensorVariable) -> TensorVariable:
    """A parameter, without the leading axes that a random variable added to it."""
    while x.owner and isinstance(x.owner.op, DimShuffle) and x.owner.op.is_left_expand_dims:
        x = x.owner.inputs[0]
    return x


def _uncast(data: TensorVariable) -> TensorVariable:
    """Data as the user set them: the cast to counts would hide a fraction."""
    is_cast = data.owner and isinstance(getattr(data.owner.op, "scalar_op", None), Cast)
    return _uncast(data.owner.inputs[0]) if is_cast else data


def clustered_inputs(rv: TensorVariable) -> tuple[TensorVariable, TensorVariable]:
    """The labels and the hyperparameters of a `Clustered` variable."""
    labels, hyper = rv.owner.inputs[2:]
    return _unpadded(labels), hyper


def dependents(
    model: pm.Model, partition: TensorVariable
) -> tuple[list[TensorVariable], list[TensorVariable]]:
    """The `Clustered` variables that can be collapsed, and the other logp terms in the labels."""

    def reaches(graph: Iterable[Variable], x: Variable) -> bool:
        return x in ancestors(graph, blockers=model.basic_RVs)

    views = [
        rv
        for rv in model.basic_RVs
        if isinstance(rv.owner.op, ClusteredRV)
        and clustered_inputs(rv)[0] is partition
        and model.rvs_to_transforms[rv] is None
        and not reaches([clustered_inputs(rv)[1], model.rvs_to_values[rv]], partition)
    ]
    rest = [x for x in model.basic_RVs + model.potentials if x is not partition and x not in views]
    terms = model.logp(rest, sum=False) if rest else []
    return views, [term for term in terms if reaches([term], model.rvs_to_values[partition])]


class Conditional:
    """The full conditional of a partition: its prior, its views, and any other terms."""

    def __init__(
        self, model: pm.Model, partition: TensorVariable, compile_kwargs: dict[str, Any]
    ) -> None:
        views, terms = dependents(model, partition)
        self.layouts = [rv.owner.op.layout for rv in views]
        prior, _ = partition.owner.op.split(partition.owner.inputs)
        self.family = type(prior)
        tensors = [prior.check(prior.alpha), prior.parameter]
        for rv in views:
            tensors += [_uncast(model.rvs_to_values[rv]), clustered_inputs(rv)[1]]
        tensors = model.replace_rvs_by_values(tensors)
        if rvs_in_graph(tensors):
            raise ValueError(
                "a parameter of the prior or of a component is random, but is no variable of this "
                'model: in a pm.Model, write pm.Beta("alpha", 2, 2) and not pm.Beta.dist(2, 2)'
            )

        # Whatever is constant is evaluated once, so a model of constants compiles nothing.
        varies = [not all(isinstance(x, Constant) for x in graph_inputs([t])) for t in tensors]
        self._varying = np.flatnonzero(varies).tolist()
        self._values: list[Any] = [
            None if changes else t.eval(mode=UNCOMPILED)
            for t, changes in zip(tensors, varies, strict=True)
        ]
        self._problems: dict[tuple[int, ...], Problem] = {}
        if self._varying:
            outputs = [tensors[i] for i in self._varying]
            inputs = [x for x in model.value_vars if x in set(graph_inputs(outputs))]
            self._names = [x.name for x in inputs]
            self._evaluate = pytensor.function(inputs, outputs, mode=compile_kwargs.get("mode"))

        self.other_logp: Callable[[Point], float] | None = None
        if terms:
            total = sum(term.sum() for term in terms)
            self.other_logp = model.compile_fn(
                total, inputs=model.value_vars, on_unused_input="ignore", **compile_kwargs
            )

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_problems": {}}  # they hold an address

    def problems(self, point: Point, shape: tuple[int, ...]) -> dict[tuple[int, ...], Problem]:
        """A problem for each index into the batch of labels of this shape."""
        if self._varying:
            fresh = self._evaluate(*(point[name] for name in self._names))
            for i, value in zip(self._varying, fresh, strict=True):
                self._values[i] = value
        if self._varying or not self._problems:
            self._problems = {
                index: self._problem(index, shape) for index in np.ndindex(shape[:-1])
            }
        return self._problems

    def _problem(self, index: tuple[int, ...], shape: tuple[int, ...]) -> Problem:
        batch, n = shape[:-1], shape[-1]
        alpha, parameter, *rest = self._values
        views: list[View] = []
        for position, layout in enumerate(self.layouts):
            data, hyper = rest[2 * position : 2 * position + 2]
            if 2 + 2 * position in self._varying:
                data = layout.read(data)
            check_length(data.shape, layout, n)
            views += [(layout, *x) for x in _sharing(index, batch, layout.columns(data), hyper)]
        if batch:
            alpha, parameter = (np.broadcast_to(x, batch)[index] for x in (alpha, parameter))
        return make_problem(self.family, n, alpha, parameter, views)


def _sharing(
    index: tuple[int, ...], batch: tuple[int, ...], data: np.ndarray, hyper: np.ndarray
) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    """The data and hyperparameters that broadcasting pairs with one vector of labels."""
    if not batch and data.ndim == 2 and hyper.ndim == 1:
        return [(data, hyper)]
    full = np.broadcast_shapes(batch, data.shape[:-2], hyper.shape[:-1])
    chosen = np.zeros(batch, dtype=bool)
    chosen[index] = True
    chosen = np.broadcast_to(chosen, full)
    data = np.broadcast_to(data, (*full, *data.shape[-2:]))
    return zip(data[chosen], np.broadcast_to(hyper, (*full, hyper.shape[-1]))[chosen], strict=True)
