"""The density of clustered data as a differentiable Op."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import DisconnectedType, grad_not_implemented
from pytensor.graph import Apply, Op
from pytensor.tensor import TensorVariable

from .._kernels.jit import compiled
from ._kernels.likelihood import log_likelihood


class LikelihoodOp(Op):
    """(labels, data, hyperparameters) -> the log density, and its partials in the last two."""

    __props__ = ("kind",)
    gufunc_signature = "(m),(n,d),(p)->(),(n,d),(p)"

    def __init__(self, kind: int) -> None:
        self.kind = kind

    def make_node(
        self, labels: TensorVariable, data: TensorVariable, hyper: TensorVariable
    ) -> Apply:
        return Apply(self, [labels, data, hyper], [pt.dscalar(), data.type(), hyper.type()])

    def perform(self, node: Apply, inputs: list[np.ndarray], storage: list[list[Any]]) -> None:
        results = compiled(log_likelihood)(self.kind, *(np.array(x, order="C") for x in inputs))
        for cell, result in zip(storage, results, strict=True):
            cell[0] = np.asarray(result)

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        return [[False] * 3, [True] * 3, [True] * 3]

    def pullback(
        self, inputs: Sequence[Any], outputs: Sequence[Any], cotangents: Sequence[Any]
    ) -> list[Any]:
        if all(isinstance(g.type, DisconnectedType) for g in cotangents[1:]):
            gradients = [cotangents[0] * partials for partials in outputs[1:]]
        else:
            reason = "Clustered has no second derivatives"
            gradients = [grad_not_implemented(self, i, inputs[i], reason) for i in (1, 2)]
        return [DisconnectedType()(), *gradients]

    L_op = pullback  # its name in PyTensor 2
