"""A kernel as one C function over a table, compiled once and shared by every backend."""

import inspect
from collections.abc import Sequence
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


def _external(kernel: Kernel, batch: Kernel | None) -> Any:
    """The kernel by its symbol. Linking it in would optimise it again for every caller."""
    return types.ExternalFunction(symbol(kernel, batch), _SIGNATURE)


def graph_caller(kernel: Kernel, batch: Kernel | None, ndims: Sequence[int]) -> Kernel:
    """A function for numba, from scalars and arrays of one shape to the kernel's results."""
    names, n_out = [f"x{row}" for row in range(len(ndims))], result_count(kernel)
    arrays = [name for name, ndim in zip(names, ndims, strict=True) if ndim]
    lines = [f"shape, m = {arrays[0]}.shape, {arrays[0]}.size" if arrays else "m = 1"]
    lines += [f"if {x}.shape != shape: raise ValueError('shapes differ')" for x in arrays[1:]]
    lines += [f"table, out = empty(({len(names)}, m)), empty(({n_out}, m))"]
    for row, (x, ndim) in enumerate(zip(names, ndims, strict=True)):
        lines += [f"flat{row} = {x}.ravel()"] * (ndim > 1)
        entry = (f"{x}[()]", f"{x}[i]", f"flat{row}[i]")[min(ndim, 2)]
        lines += [f"for i in range(m): table[{row}, i] = {entry}"]
    result = ("array(out[{}, 0])", "out[{}]", "out[{}].reshape(shape)")[min(max(ndims), 2)]
    lines += ["call(table.ctypes, out.ctypes, m)"]
    lines += ["return " + ", ".join(map(result.format, range(n_out)))]
    scope = {"empty": np.empty, "array": np.array, "call": _external(kernel, batch)}
    role = "graph_" + "_".join(map(str, ndims))
    return cacheable(batch or kernel, ", ".join(names), "\n".join(lines), role, **scope)


@cache
def _python_caller(kernel: Kernel, batch: Kernel | None) -> Kernel:
    body = "call(table.ctypes, out.ctypes, table.size // len(table))"
    entry = cacheable(batch or kernel, "table, out", body, "table", call=_external(kernel, batch))
    return numba.njit(cache=config.numba__cache, **OPTIONS)(entry)


def evaluate_at(
    kernel: Kernel, batch: Kernel | None, args: Sequence[Any], shape: tuple[int, ...]
) -> np.ndarray:
    """The kernel's results along the first axis, for arguments that broadcast to `shape`."""
    table, out = np.empty((len(args), *shape)), np.empty((result_count(kernel), *shape))
    for row, arg in enumerate(args):
        table[row] = arg
    _python_caller(kernel, batch)(table, out)
    return out


def evaluate(kernel: Kernel, batch: Kernel | None, *args: Any) -> np.ndarray:
    """`evaluate_at` the shape that the arguments broadcast to."""
    return evaluate_at(kernel, batch, args, np.broadcast_shapes(*map(np.shape, args)))
