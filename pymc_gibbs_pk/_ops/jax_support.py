"""The JAX backend: a callback to the same kernel, with its partials as the tangent rule."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_derivatives import SymbolicZero
from pytensor.graph import Apply
from pytensor.link.jax.dispatch.basic import jax_funcify

from .kernel_op import KernelOp


@jax_funcify.register(KernelOp)
def _funcify_kernel(op: KernelOp, node: Apply, **kwargs: Any) -> Callable[..., Any]:
    count = len(node.outputs)

    @jax.custom_jvp
    def call(*inputs: jax.Array) -> tuple[jax.Array, ...]:
        # One array each way: a callback's cost is mostly per array.
        table = jnp.stack(jnp.broadcast_arrays(*inputs), axis=-1)
        result = jax.ShapeDtypeStruct((*table.shape[:-1], count), table.dtype)
        out = jax.pure_callback(evaluate, result, table, vmap_method="expand_dims")
        return tuple(out[..., row] for row in range(count))

    def evaluate(table: Any) -> np.ndarray:
        return np.moveaxis(op.evaluate(*np.moveaxis(np.asarray(table), -1, 0)), 0, -1)

    def tangent_rule(inputs: Any, tangents: Any) -> tuple[Any, Any]:
        outputs = call(*inputs)
        pushed = [jnp.zeros_like(output) for output in outputs]
        for index in range(len(inputs) - op.wrt, len(inputs)):
            if not isinstance(tangents[index], SymbolicZero):
                column = op.jacobian_column(call, inputs, outputs, index)
                pushed = [
                    t + slope * tangents[index] for t, slope in zip(pushed, column, strict=True)
                ]
        return outputs, tuple(pushed)

    call.defjvp(tangent_rule, symbolic_zeros=True)
    return call if count > 1 else lambda *inputs: call(*inputs)[0]
