"""The numba backend: graphs call the same compiled kernels as every other backend."""

from typing import Any

from pytensor.graph import Apply
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_and_cache_key
from pytensor.link.numba.dispatch.random import numba_core_rv_funcify

from .._kernels.jit import Kernel, cacheable, fingerprint
from .kernel_op import KernelOp
from .native import arguments, graph_caller, symbol
from .random_op import KernelRV
from .rowwise_op import RowwiseOp


@register_funcify_and_cache_key(KernelOp)
def _funcify_kernel(op: KernelOp, node: Apply, **kwargs: Any) -> tuple[Kernel, str]:
    ndims = [x.ndim for x in node.inputs]
    call = numba_njit(graph_caller(op.kernel, op.batch, ndims))
    return call, f"{symbol(op.kernel, op.batch)}_{ndims}"


def _linked(kernel: Kernel) -> Kernel:
    names = ", ".join(arguments(kernel))
    return numba_njit(cacheable(kernel, names, f"return kernel({names})", "graph"))


@register_funcify_and_cache_key(RowwiseOp)
def _funcify_rowwise(op: RowwiseOp, node: Apply, **kwargs: Any) -> tuple[Kernel, str]:
    return _linked(op.kernel), fingerprint(op.kernel)


@numba_core_rv_funcify.register(KernelRV)
def _funcify_draw(op: KernelRV, node: Apply) -> tuple[Kernel, int]:
    return _linked(op.kernel), int(fingerprint(op.kernel), 16)
