"""Elementary functions in forms that keep their digits."""

import math

import numpy as np

from .jit import inline, jit

MAX_COUNT = 1e15  # below 2^53, so that counts are exact in a float


@inline
def is_count(x: float) -> bool:
    return 0.0 <= x <= MAX_COUNT and x == np.floor(x)


@inline
def is_sample(n: float, k: float) -> bool:
    """Whether n draws can fall in k blocks."""
    return is_count(n) and is_count(k) and 1.0 <= k <= n


@inline
def log1p(x: float) -> float:
    """For finite x > -1. As accurate as the C library's, at half the cost."""
    u = 1.0 + x
    return math.log(u) - ((u - 1.0) - x) / u


@inline
def exp_excess(x: float) -> float:
    """exp(x) - 1 - x, which is never negative."""
    if abs(x) > 0.125:
        return math.exp(x) - 1.0 - x
    s = x * x
    odd = 1 / 6 + s * (1 / 120 + s * (1 / 5040 + s * (1 / 362880)))
    even = 1 / 2 + s * (1 / 24 + s * (1 / 720 + s * (1 / 40320 + s * (1 / 3628800))))
    return s * (even + x * odd)


@inline
def expm1(x: float) -> float:
    """Within ten rounding errors of the C library's, at half the cost."""
    return math.exp(x) - 1.0 if abs(x) > 0.125 else x + exp_excess(x)


@inline
def softplus(x: float) -> float:
    return max(x, 0.0) + log1p(math.exp(-abs(x)))


@inline
def sigmoid(x: float) -> float:
    return 1.0 / (1.0 + math.exp(-x))


@inline
def exprel(x: float) -> float:
    """expm1(x) / x."""
    return expm1(x) / x if x != 0.0 else 1.0


@inline
def log1mexp(x: float) -> float:
    """log(1 - exp(x)) for x <= 0."""
    return math.log(-expm1(x)) if x > -0.7 else log1p(-math.exp(x))


@inline
def norm2(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@inline
def reciprocal(z: complex) -> complex:
    """1 / z. Numba's complex division raises at zero."""
    return z.conjugate() * (1.0 / norm2(z))


@inline
def exp_and_expm1(z: complex) -> tuple[complex, complex]:
    if abs(z.real) < 0.125:
        rise = expm1(z.real)
        modulus = 1.0 + rise
    else:
        modulus = math.exp(z.real)
        rise = modulus - 1.0
    sine, cosine = math.sin(0.5 * z.imag), math.cos(0.5 * z.imag)
    versine, imag = 2.0 * modulus * sine * sine, 2.0 * modulus * sine * cosine
    return complex(modulus - versine, imag), complex(rise - versine, imag)


@inline
def complex_log(z: complex) -> complex:
    return complex(0.5 * math.log(norm2(z)), math.atan2(z.imag, z.real))


@inline
def complex_log1p(z: complex) -> complex:
    if norm2(z) > 0.25:
        return complex_log(1.0 + z)
    return complex(0.5 * log1p(2.0 * z.real + norm2(z)), math.atan2(z.imag, 1.0 + z.real))


@inline
def _stirling_remainder(r: float) -> tuple[float, float]:
    """What Stirling's formula leaves of lgamma(1 / r), and its derivative in r."""
    s = r * r
    value = 1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s * (1 / 1188 - s / 521.5))))
    slope = 1 / 12 - s * (1 / 120 - s * (1 / 252 - s * (1 / 240 - s * (1 / 132 - s / 47.41))))
    return r * value, slope


@inline
def log_gamma_excess(k: float) -> float:
    """lgamma(k) - k log k, which is far smaller than either term."""
    if k < 12.0:
        return math.lgamma(k) - k * math.log(k)
    return 0.5 * math.log(2.0 * math.pi / k) - k + _stirling_remainder(1.0 / k)[0]


@jit
def log_rising(x: float, step: float, count: float) -> tuple[float, float, float, float]:
    """log of x (x + step) ... over a real `count` of factors, and its three partials.

    A difference of two lgamma values would cancel when x / step is large.
    """
    ratio, d_x, d_step, d_count = 1.0, 0.0, 0.0, 0.0
    shift, span = 0.0, count * step
    while x + shift * step < 12.0 * step and shift < 12.0:  # move to where Stirling's series holds
        low, high = x + shift * step, x + shift * step + span
        ratio *= low / high
        d_x += 1.0 / low - 1.0 / high
        d_step += shift / low - (shift + count) / high
        d_count -= step / high
        shift += 1.0
    low = x + shift * step
    high, u = low + span, span / low
    log_growth = math.log1p(u)
    if abs(u) < 1e-2:  # deficit = (u - log1p(u)) / u^2
        deficit = 1 / 2 - u * (
            1 / 3 - u * (1 / 4 - u * (1 / 5 - u * (1 / 6 - u * (1 / 7 - u / 8))))
        )
    else:
        deficit = (1.0 - log_growth / u) / u
    r_low, r_high, log_high = step / low, step / high, math.log(high)
    rest_low, slope_low = _stirling_remainder(r_low)
    rest_high, slope_high = _stirling_remainder(r_high)
    value = count * (log_high - u * deficit) - 0.5 * log_growth + rest_high - rest_low
    mean_inverse = (log_growth / u if abs(u) >= 1e-2 else 1.0 - u * deficit) / low
    d_low = count * mean_inverse + 0.5 * u / high
    d_low += slope_low * r_low / low - slope_high * r_high / high
    d_step += count * (count * deficit / low - 0.5 / high) + shift * d_low
    d_step += slope_high * (low / high) / high - slope_low / low
    d_count += log_high - r_high * (0.5 + slope_high * r_high)
    return value + math.log(ratio), d_x + d_low, d_step, d_count


@inline
def digamma(x: float) -> float:
    """SciPy's cannot be called from cached numba code."""
    return log_rising(x, 1.0, 0.0)[3]


@inline
def draw_log_gamma(rng: np.random.Generator, shape: float) -> float:
    """The log of a gamma draw, which itself underflows when the shape is small."""
    if shape >= 1.0:
        return math.log(rng.standard_gamma(shape))
    return math.log(rng.standard_gamma(shape + 1.0)) - rng.standard_exponential() / shape
