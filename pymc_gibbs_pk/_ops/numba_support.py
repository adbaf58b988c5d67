"""The numba backend: graphs call the same compiled kernels as every other backend."""

from typing import Any

import llvmlite.binding
import numba
import numpy as np
from pytensor.graph import Apply
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_and_cache_key
from pytensor.link.numba.dispatch.random import numba_core_rv_funcify

from .._kernels.jit import Kernel, cacheable, fingerprint
from .kernel_op import KernelOp
from .native import SIGNATURE, arguments, native
from .random_op import KernelRV
from .rowwise_op import RowwiseOp


@register_funcify_and_cache_key(KernelOp)
def _funcify_kernel(op: KernelOp, node: Apply, **kwargs: Any) -> tuple[Kernel, str]:
    """Call the kernel by its symbol. Linking it in would optimise it again for every model."""
    symbol = f"pymc_gibbs_pk_{fingerprint(op.batch or op.kernel)}"
    llvmlite.binding.add_symbol(symbol, native(op.kernel, op.batch).address)
    names, results = [f"x{i}" for i in range(len(node.inputs))], range(len(node.outputs))
    lines = [
        f"size = len({names[0]})",
        f"table, out = np.empty(({len(names)}, size)), np.empty(({len(results)}, size))",
        "for i in range(size): "
        + "; ".join(f"table[{r}, i] = {x}[i]" for r, x in enumerate(names)),
        "call(table.ctypes, out.ctypes, size)",
        "return " + ", ".join(f"out[{row}]" for row in results),
    ]
    scope = {"np": np, "call": numba.types.ExternalFunction(symbol, SIGNATURE)}
    body = "\n    ".join(lines)
    return numba_njit(cacheable(op.kernel, ", ".join(names), body, "graph", **scope)), symbol


def _linked(kernel: Kernel) -> Kernel:
    names = ", ".join(arguments(kernel))
    return numba_njit(cacheable(kernel, names, f"return kernel({names})", "graph"))


@register_funcify_and_cache_key(RowwiseOp)
def _funcify_rowwise(op: RowwiseOp, node: Apply, **kwargs: Any) -> tuple[Kernel, str]:
    return _linked(op.kernel), fingerprint(op.kernel)


@numba_core_rv_funcify.register(KernelRV)
def _funcify_draw(op: KernelRV, node: Apply) -> tuple[Kernel, int]:
    return _linked(op.kernel), int(fingerprint(op.kernel), 16)
