"""log1p and exp without calls or branches, so that a loop over clusters runs in SIMD lanes.

Both are within a few units of the last place, and several times faster than libm in such a loop.
"""

import math

import numpy as np

from ..._kernels.jit import inline

LANES = 8

_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # the first has 21 spare bits
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_ATANH = tuple(2.0 / (2 * j + 1) for j in range(10))
_EXP = tuple(1.0 / math.factorial(j) for j in range(14))


@inline
def padded(count: int) -> int:
    """The next multiple of the number of lanes: a loop's remainder would run one by one."""
    return (count + LANES - 1) & -LANES


@inline
def _polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    """Horner's rule on the even and the odd terms, which halves its latency."""
    even, odd, square = coefficients[-2], coefficients[-1], x * x
    for j in range(len(coefficients) - 4, -1, -2):
        even, odd = even * square + coefficients[j], odd * square + coefficients[j + 1]
    return even + x * odd


@inline
def log1p(x: float) -> float:
    """For a finite x >= 0. With 1 + x = 2^e (1 + f), the series is that of 2 atanh(f / (2 + f))."""
    bits = np.float64(1.0 + x).view(np.int64)
    e = (bits - _ROOT_HALF_BITS) >> 52
    f = x if e == 0 else np.int64(bits - (e << 52)).view(np.float64) - 1.0
    s = f / (2.0 + f)
    return np.int32(e) * math.log(2.0) + s * _polynomial(s * s, _ATANH)


@inline
def exp(x: float) -> float:
    """For x <= 0. Below -700 it stays at exp(-700)."""
    x = max(x, -700.0)
    shifted = x * (1.0 / math.log(2.0)) + _ROUNDER
    e = shifted - _ROUNDER
    scale = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return scale * _polynomial((x - e * _LN2_HIGH) - e * _LN2_LOW, _EXP)
