"""A drawing kernel as a RandomVariable."""

from functools import cache
from typing import Any

import numpy as np
import pytensor
from numba.np.unsafe.ndarray import to_fixed_tuple
from pytensor.tensor import TensorVariable
from pytensor.tensor.random.op import RandomVariable

from .._kernels.jit import Kernel, compiled, jit
from .native import arguments


@cache
def _loop(kernel: Kernel) -> Kernel:
    count = len(arguments(kernel)) - 1

    @jit
    def draw_each(rng: np.random.Generator, table: np.ndarray, out: np.ndarray) -> None:
        for i in range(len(table)):
            out[i] = kernel(rng, *to_fixed_tuple(table[i], count))

    return compiled(draw_each)


def draw_array(
    kernel: Kernel,
    rng: np.random.Generator,
    *params: Any,
    size: tuple[int, ...] | None = None,
    core_shape: tuple[int, ...] = (),
    dtype: str = "float64",
) -> np.ndarray:
    """One draw of `kernel(rng, *params)` for each element of the broadcast parameters."""
    shape = np.broadcast(*params).shape if size is None else size
    table = np.empty((*shape, len(params)))
    for column, param in enumerate(params):
        table[..., column] = param
    table = table.reshape(-1, len(params))
    out = np.empty((len(table), *core_shape), dtype)
    _loop(kernel)(rng, table, out)
    return out.reshape((*shape, *core_shape))


class KernelRV(RandomVariable):
    """A RandomVariable of scalar parameters, drawn by `kernel(rng, *parameters)`.

    If the draws are arrays, the first parameter fixes their shape through `core_shape`.
    """

    @property
    def kernel(self) -> Kernel:
        raise NotImplementedError

    def core_shape(self, length: Any) -> tuple[Any, ...]:
        return ()

    def _supp_shape_from_params(self, dist_params: Any, param_shapes: Any = None) -> Any:
        return self.core_shape(dist_params[0].squeeze().astype("int64"))

    def rng_fn(self, rng: np.random.Generator, *args: Any) -> np.ndarray:
        *params, size = args
        shape = self.core_shape(int(params[0].item())) if self.ndim_supp else ()
        return draw_array(self.kernel, rng, *params, size=size, core_shape=shape, dtype=self.dtype)

    def build(self, *params: TensorVariable, size: Any = None, rng: Any = None) -> TensorVariable:
        rng = pytensor.shared(np.random.default_rng()) if rng is None else rng
        return self.make_node(rng, size, *params).default_output()
