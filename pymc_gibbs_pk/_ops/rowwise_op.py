"""A kernel that maps each row of data to a row of the same length, as an Op."""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import DisconnectedType
from pytensor.graph import Apply, Op
from pytensor.tensor import TensorVariable

from .._kernels.jit import Kernel, compiled


class RowwiseOp(Op):
    """Apply `kernel(matrix) -> matrix` to discrete data, which has no gradient."""

    __props__ = ("kernel",)
    gufunc_signature = "(m,n)->(m,n)"

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def __str__(self) -> str:
        return self.kernel.__name__

    def apply(self, data: TensorVariable) -> TensorVariable:
        """The result along the last axis of a tensor of any rank."""
        rows = self(data.astype("float64").reshape((-1, data.shape[-1])))
        return pt.specify_shape(rows.reshape(data.shape), data.type.shape)

    def make_node(self, matrix: TensorVariable) -> Apply:
        return Apply(self, [matrix], [matrix.type()])

    def perform(self, node: Apply, inputs: list[np.ndarray], storage: list[list[Any]]) -> None:
        storage[0][0] = compiled(self.kernel)(np.array(inputs[0], order="C"))

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        return [[False]]

    def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> list[Any]:
        return [DisconnectedType()()]

    L_op = pullback  # its name in PyTensor 2
