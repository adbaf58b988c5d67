"""A kernel as a differentiable Op."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import DisconnectedType
from pytensor.graph import Apply, Op
from pytensor.tensor import TensorVariable

from .._kernels.family import Family
from .._kernels.jit import Kernel
from .native import arguments, evaluate, python_caller, result_count

RELATIVE_STEP = 1e-5  # of central differences: truncation and rounding are then both small


def as_float(x: Any) -> TensorVariable:
    """A float64 tensor. PyMC 5 would make 100 an int8 and 0.5 a float32."""
    return pt.as_tensor(x, dtype="float64").astype("float64")


class KernelOp(Op):
    """Apply a scalar kernel along vectors of one length.

    Parameters
    ----------
    source : callable
        The kernel, or, if `family` is given, the function that makes it from the family.
    wrt : int
        How many of the last arguments are differentiable. The others are counts.
    exact : bool
        Whether the kernel returns a value and its `wrt` partials. Any other derivative, such as a
        Hessian, is a central difference.
    batch : callable, optional
        A faster loop than the plain one; see `native`.
    """

    __props__ = ("source", "family", "wrt", "exact", "batch")

    def __init__(
        self,
        source: Kernel,
        family: Family | None = None,
        *,
        wrt: int,
        exact: bool = True,
        batch: Kernel | None = None,
    ) -> None:
        self.source, self.family, self.batch = source, family, batch
        self.wrt, self.exact = wrt, exact
        counts = len(arguments(self.kernel)), result_count(self.kernel)
        self.gufunc_signature = "->".join(",".join(["(m)"] * count) for count in counts)

    def __str__(self) -> str:
        return f"{self.source.__module__.rpartition('.')[2]}.{self.source.__name__}"

    @property
    def kernel(self) -> Kernel:
        return self.source(self.family) if self.family else self.source

    def apply(self, *args: Any, result: int = 0) -> TensorVariable:
        """One of the kernel's results, for tensors that broadcast."""
        tensors = pt.broadcast_arrays(*map(as_float, args))
        flat = self(*(tensor.ravel() for tensor in tensors), return_list=True)[result]
        return pt.specify_shape(flat.reshape(tensors[0].shape), tensors[0].type.shape)

    def evaluate(self, *args: Any) -> np.ndarray:
        """All of the kernel's results along the first axis, for arrays that broadcast."""
        return evaluate(self.kernel, self.batch, *args)

    def make_node(self, *inputs: TensorVariable) -> Apply:
        shape = next((x.type.shape for x in inputs if x.type.shape != (None,)), (None,))
        outputs = [pt.dvector(shape=shape) for _ in range(result_count(self.kernel))]
        return Apply(self, inputs, outputs)

    def perform(self, node: Apply, inputs: list[np.ndarray], storage: list[list[Any]]) -> None:
        for i, row in enumerate(python_caller(self.kernel, self.batch)(*inputs)):
            storage[i][0] = row

    def jacobian_column(
        self, call: Callable[..., Any], inputs: Sequence[Any], outputs: Sequence[Any], index: int
    ) -> list[Any]:
        """Each result's partial in one argument, in PyTensor or in JAX."""
        x = inputs[index]
        step = RELATIVE_STEP * abs(x) * (1 - x if arguments(self.kernel)[index] == "alpha" else 1)
        low, high = x - step, x + step + 1e-8 * (abs(x) <= 0)  # one-sided at zero, a boundary
        below, above = (call(*inputs[:index], end, *inputs[index + 1 :]) for end in (low, high))
        column = [(b - a) / (high - low) for a, b in zip(below, above, strict=True)]
        if self.exact:
            column[0] = outputs[index - len(inputs)]
        return column

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        first = len(node.inputs) - self.wrt
        return [[i >= first] * len(node.outputs) for i in range(len(node.inputs))]

    def pullback(
        self, inputs: Sequence[Any], outputs: Sequence[Any], cotangents: Sequence[Any]
    ) -> list[Any]:
        gradients = [DisconnectedType()() for _ in inputs]
        for index in range(len(inputs) - self.wrt, len(inputs)):
            column = self.jacobian_column(
                lambda *x: self.make_node(*x).outputs, inputs, outputs, index
            )
            pairs = zip(cotangents, column, strict=True)
            terms = [g * slope for g, slope in pairs if not isinstance(g.type, DisconnectedType)]
            gradients[index] = sum(terms[1:], terms[0])
        return gradients

    L_op = pullback  # its name in PyTensor 2
