"""The prior's weights V(n, k), computed as they are needed through the address of its kernel."""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .lean import lean, lean_inline


class Weights(NamedTuple):
    alpha: float
    address: int
    """Of the native `log_weight`. A kernel as an argument would compile a sampler per family."""
    arguments: np.ndarray
    """n, k, α and the prior's parameter; then room for the kernel's three results."""
    known: np.ndarray
    """log(Γ(n) V(n, k)) by k, or NaN."""


@intrinsic
def _call_native(typing_context: Any, address: Any, table: Any, out: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer, size = (context.get_value_type(t) for t in (types.voidptr, types.intp))
        function = ir.FunctionType(ir.VoidType(), [pointer, pointer, size])
        buffers = [builder.inttoptr(x, pointer) for x in args[1:]]
        builder.call(builder.inttoptr(args[0], function.as_pointer()), [*buffers, size(1)])

    return types.void(address, table, out), build


@lean
def _compute(w: Weights, k: int) -> None:
    w.arguments[1] = k
    _call_native(w.address, w.arguments.ctypes.data, w.arguments[4:].ctypes.data)
    if math.isnan(w.arguments[4]):
        raise ValueError("a parameter of the partition's prior is invalid; see model.debug()")
    w.known[k] = w.arguments[4]


@lean_inline
def log_opening(w: Weights, k: int) -> float:
    """log V(n, k + 1) / V(n, k), for 1 <= k < n."""
    for j in (k, k + 1):
        if math.isnan(w.known[j]):
            _compute(w, j)
    return w.known[k + 1] - w.known[k]
