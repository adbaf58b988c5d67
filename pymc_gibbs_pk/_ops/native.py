"""A kernel as one C function over a table, compiled once and shared by every backend."""

import inspect
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from pytensor import config

from .._kernels.jit import OPTIONS, Kernel, cacheable

SIGNATURE = types.void(types.voidptr, types.voidptr, types.intp)


def arguments(kernel: Kernel) -> list[str]:
    return list(inspect.signature(kernel).parameters)


@cache
def result_count(kernel: Kernel) -> int:
    return len(inspect.signature(kernel).return_annotation.__args__)


@cache
def native(kernel: Kernel, batch: Kernel | None) -> Any:
    """`f(table, out, m)`, with a row of m floats for each argument and for each result.

    `batch(table, out)`, if given, stands in for the loop over the kernel.
    """
    n_in, n_out = len(arguments(kernel)), result_count(kernel)
    call = ", ".join(f"table[{row}, i]" for row in range(n_in))
    store = "".join(f"out[{row}, i], " for row in range(n_out))
    body = (
        f"table = carray(a, ({n_in}, m), float64); out = carray(b, ({n_out}, m), float64)\n    "
        + ("kernel(table, out)" if batch else f"for i in range(m): {store} = kernel({call})")
    )
    scope = {"carray": numba.carray, "float64": np.float64}
    loop = cacheable(batch or kernel, "a, b, m", body, "native", **scope)
    return numba.cfunc(SIGNATURE, cache=config.numba__cache, **OPTIONS)(loop)


def evaluate(kernel: Kernel, batch: Kernel | None, *args: Any) -> np.ndarray:
    """The kernel's results along the first axis, for arguments that broadcast."""
    shape = np.broadcast(*args).shape
    table, out = np.empty((len(args), *shape)), np.empty((result_count(kernel), *shape))
    for row, arg in enumerate(args):
        table[row] = arg
    native(kernel, batch).ctypes(table.ctypes.data, out.ctypes.data, table[0].size)
    return out
