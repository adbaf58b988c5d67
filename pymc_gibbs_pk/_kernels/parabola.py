"""What the Bromwich integrals share: the trapezoid rule on the path ζ = μ (1 + iv)².

The integrand is exp(linear + residual), where `linear` is entire and the branch point is at
ζ = 0. The path crosses the real axis at the saddle of the integrand times ζ^-OFFSET, which keeps
it clear of the branch point however flat the residual is.
"""

import math

from .jit import inline
from .special import exp_and_expm1

DEPTH = 32.0  # errors of step and of truncation are each about exp(-DEPTH)
OFFSET = 4.0
MAX_NODES = 1000


@inline
def frequency(curvature: float, wall: float) -> float:
    """2π over the step in v, from the curvature in log ζ and the sharpness of any wall."""
    return math.hypot(math.sqrt(8.0 * DEPTH) * math.sqrt(curvature), 1.3 * DEPTH * wall)


@inline
def weights(linear: complex, residual: complex, flat: bool) -> tuple[complex, complex]:
    """The integrand, and a function with the same integral.

    exp(linear) alone integrates to zero. Where the residual is flat it would swamp the answer,
    so it is taken out.
    """
    if not flat:
        full = exp_and_expm1(linear + residual)[0]
        return full, full
    carrier = exp_and_expm1(linear)[0]
    factor, excess = exp_and_expm1(residual)
    return carrier * factor, carrier * excess


@inline
def has_ended(linear: complex, residual: complex, flat: bool) -> bool:
    return not linear.real + (max(residual.real, 0.0) if flat else residual.real) > -DEPTH - 2.0
