"""A kernel as a differentiable Op."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import DisconnectedType
from pytensor.graph import Apply, Op
from pytensor.graph.replace import _vectorize_node
from pytensor.tensor import TensorVariable

from .._kernels.family import Family
from .._kernels.jit import Kernel
from .native import arguments, evaluate, evaluate_at, result_count

RELATIVE_STEP = 1e-5  # of central differences: truncation and rounding are then both small


def as_float(x: Any) -> TensorVariable:
    """A float64 tensor. PyMC 5 would make 100 an int8 and 0.5 a float32."""
    return pt.as_tensor(x, dtype="float64").astype("float64")


def _aligned(tensors: Sequence[TensorVariable]) -> list[TensorVariable]:
    """Broadcast all but the scalars, which the Op repeats by itself."""
    arrays = iter(pt.broadcast_arrays(*(x for x in tensors if x.ndim)))
    return [next(arrays) if x.ndim else x for x in tensors]


def _first_array(inputs: Sequence[Any]) -> int:
    """The position of an input that has the shape of the results."""
    return next((i for i, x in enumerate(inputs) if x.ndim), 0)


class KernelOp(Op):
    """Apply a scalar kernel elementwise, to scalars and to arrays of one shape.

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

    def __str__(self) -> str:
        return f"{self.source.__module__.rpartition('.')[2]}.{self.source.__name__}"

    @property
    def kernel(self) -> Kernel:
        return self.source(self.family) if self.family else self.source

    def apply(self, *args: Any, result: int = 0) -> TensorVariable:
        """One of the kernel's results, for tensors that broadcast."""
        tensors = [as_float(arg) for arg in args]
        inputs = _aligned([x.squeeze() if all(x.type.broadcastable) else x for x in tensors])
        return pt.atleast_Nd(
            self.make_node(*inputs).outputs[result], n=max(x.ndim for x in tensors)
        )

    def evaluate(self, *args: Any) -> np.ndarray:
        """All of the kernel's results along the first axis, for arrays that broadcast."""
        return evaluate(self.kernel, self.batch, *args)

    def make_node(self, *inputs: TensorVariable) -> Apply:
        result = inputs[_first_array(inputs)].type
        return Apply(self, inputs, [result() for _ in range(result_count(self.kernel))])

    def infer_shape(self, *args: Any) -> list[Any]:
        node, shapes = args[-2:]  # PyTensor 2 passes the graph first
        return [shapes[_first_array(node.inputs)]] * len(node.outputs)

    def perform(self, node: Apply, inputs: list[np.ndarray], storage: list[list[Any]]) -> None:
        shape = inputs[_first_array(inputs)].shape if node.outputs[0].ndim else ()
        results = evaluate_at(self.kernel, self.batch, inputs, shape)
        for i, cell in enumerate(storage):
            cell[0] = results[i, ...]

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
            total = sum(terms[1:], terms[0])
            gradients[index] = total if inputs[index].ndim else total.sum()
        return gradients

    L_op = pullback  # its name in PyTensor 2


@_vectorize_node.register(KernelOp)
def _vectorize(op: KernelOp, node: Apply, *batched: TensorVariable) -> list[TensorVariable]:
    """A batch is one call of the kernel, on larger arrays."""
    ndim = node.outputs[0].ndim
    padded = [
        pt.shape_padright(new, ndim) if new.ndim and not old.ndim else new
        for old, new in zip(node.inputs, batched, strict=True)
    ]
    return op.make_node(*_aligned(padded)).outputs
