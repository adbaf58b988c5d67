"""Newton's method, safeguarded by bisection."""

from typing import Any

from .jit import Kernel, jit


def newton(residual: Kernel) -> Kernel:
    """A solver for an increasing `residual(x, args) -> (value, slope, close_enough)`."""

    @jit
    def solve(x: float, low: float, high: float, args: Any) -> float:
        for iteration in range(200):
            value, slope, close_enough = residual(x, args)
            if close_enough:
                break
            if value < 0.0:
                low = x
            else:
                high = x
            step = x - value / slope
            if not low < step < high or iteration > 40:
                step = 0.5 * (low + high)
            if step == x:
                break
            x = step
        return x

    return solve
