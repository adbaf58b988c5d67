"""Decorators for kernels that allocate nothing.

They drop numba's reference counting, whose atomic operations would cost more than the arithmetic.
"""

from numba.extending import register_jitable

from ..._kernels.jit import OPTIONS, F


def lean(function: F) -> F:
    return register_jitable(_nrt=False, **OPTIONS)(function)


def lean_inline(function: F) -> F:
    return register_jitable(_nrt=False, forceinline=True, **OPTIONS)(function)
