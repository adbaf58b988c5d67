"""A kernel as one C function over a table, compiled once and shared by every backend."""

import inspect
from functools import cache
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba import types
from pytensor import config

from .._kernels.jit import OPTIONS, Kernel, cacheable, fingerprint

_SIGNATURE = types.void(types.voidptr, types.voidptr, types.intp)
_LOADED: dict[str, Any] = {}  # keeps the machine code behind each symbol alive


def arguments(kernel: Kernel) -> list[str]:
    return list(inspect.signature(kernel).parameters)


@cache
def result_count(kernel: Kernel) -> int:
    return len(inspect.signature(kernel).return_annotation.__args__)


@cache
def symbol(kernel: Kernel, batch: Kernel | None) -> str:
    """Compile and name `f(table, out, m)`, with a row of m floats for each argument and result.

    `batch(table, out)`, if given, stands in for the loop over the kernel.
    """
    n_in, n_out = len(arguments(kernel)), result_count(kernel)
    call = ", ".join(f"table[{row}, i]" for row in range(n_in))
    store = "".join(f"out[{row}, i], " for row in range(n_out))
    lines = [
        f"table, out = carray(a, ({n_in}, m), float64), carray(b, ({n_out}, m), float64)",
        "kernel(table, out)" if batch else f"for i in range(m): {store} = kernel({call})",
    ]
    scope = {"carray": numba.carray, "float64": np.float64}
    loop = cacheable(batch or kernel, "a, b, m", "\n".join(lines), "native", **scope)
    name = f"pymc_gibbs_pk_{fingerprint(batch or kernel)}"
    _LOADED[name] = numba.cfunc(_SIGNATURE, cache=config.numba__cache, **OPTIONS)(loop)
    llvmlite.binding.add_symbol(name, _LOADED[name].address)
    return name


def caller(kernel: Kernel, batch: Kernel | None) -> Kernel:
    """A function for numba from vectors of one length to a tuple of them.

    It calls the kernel by its symbol. Linking it in would optimise it again for every model.
    """
    names, n_out = [f"x{row}" for row in range(len(arguments(kernel)))], result_count(kernel)
    copy = "; ".join(f"table[{row}, i] = {name}[i]" for row, name in enumerate(names))
    lines = [
        "m = len(x0)",
        f"table, out = empty(({len(names)}, m)), empty(({n_out}, m))",
        f"for i in range(m): {copy}",
        "call(table.ctypes, out.ctypes, m)",
        "return " + "".join(f"out[{row}], " for row in range(n_out)),
    ]
    scope = {"empty": np.empty, "call": types.ExternalFunction(symbol(kernel, batch), _SIGNATURE)}
    return cacheable(batch or kernel, ", ".join(names), "\n".join(lines), "caller", **scope)


@cache
def python_caller(kernel: Kernel, batch: Kernel | None) -> Kernel:
    """`caller`, compiled for Python."""
    vectors = (types.Array(types.float64, 1, "A", readonly=True),) * len(arguments(kernel))
    return numba.njit(vectors, cache=config.numba__cache, **OPTIONS)(caller(kernel, batch))


def evaluate(kernel: Kernel, batch: Kernel | None, *args: Any) -> np.ndarray:
    """The kernel's results along the first axis, for arguments that broadcast."""
    arrays = np.broadcast_arrays(*(np.asarray(arg, dtype=np.float64) for arg in args))
    results = python_caller(kernel, batch)(*(array.ravel() for array in arrays))
    return np.reshape(results, (len(results), *arrays[0].shape))
