"""The NGG's latent clock u: the integrand of V(n, k), and means under it.

With t = log u, L = softplus(t), y = αL and x = β exp(y), the clock's density in t is
proportional to exp(-n softplus(-t) + ky - x). It is log-concave, with a wall of unit width at
t = log n (the shoulder) and a wall of width 1 / α to the right.
"""

import math
from typing import Any

import numpy as np

from .jit import Kernel, inline, jit
from .roots import newton
from .special import expm1, exprel, log1mexp, log1p, log_gamma_excess, sigmoid, softplus

DEPTH = 30.0  # errors of step and of truncation are each about exp(-DEPTH)
MAX_NODES = 20_000


@jit
def _mode_residual(t: float, args: Any) -> tuple[float, float, bool]:
    """log(αx) - log(n / u + kα), which is close to linear in pieces."""
    n, k, alpha, log_ratio, offset = args
    p, pull = sigmoid(t), sigmoid(offset - t)
    value = log_ratio + alpha * softplus(t) - softplus(offset - t)
    slope = alpha * p + pull
    scale = n * (1.0 - p) + k * alpha * p
    return value, slope, abs(value) < 0.5 and scale * value * value < 1e-2 * slope


_solve_mode = newton(_mode_residual)


@jit
def mode(n: float, k: float, alpha: float, beta: float) -> float:
    """The t at which the density peaks, to within a tenth of its width."""
    log_ratio, offset = math.log(beta / k), math.log(n / k) - math.log(alpha)
    t = offset - log_ratio
    t = t / (1.0 + alpha) if t > 0.0 else t
    t = max(t, -log_ratio / alpha) if log_ratio < 0.0 else t
    return _solve_mode(t, -1e3, 1e308, (n, k, alpha, log_ratio, offset))


@inline
def _frequency(root_curvature: float, wall: float) -> float:
    """2π over the trapezoid step that a peak needs: a fit to |Γ(c + iω)| = exp(-DEPTH) Γ(c)."""
    return math.hypot(math.sqrt(2.0 * DEPTH) * root_curvature, 0.85 * DEPTH * wall)


@jit
def _plan(
    n: float, k: float, alpha: float, beta: float
) -> tuple[float, float, float, float, float]:
    """The grid t = origin + v + stretch softplus(v - knee) - exp(tail - v), for v in steps."""
    t = mode(n, k, alpha, beta)
    big_l, p, q = softplus(t), sigmoid(t), sigmoid(-t)
    x = beta * math.exp(alpha * big_l)
    shoulder = math.log(n + 1.0)
    height = 1.0  # of the shoulder, in units of DEPTH above the cut
    if t > shoulder:
        fall = alpha * (big_l - softplus(shoulder))
        drop = k * fall + x * math.expm1(-fall) + n * (softplus(-shoulder) - softplus(-t))
        height = min(1.0, 1.0 - drop / DEPTH)
    slow = alpha * math.sqrt(x)
    root_curvature = math.hypot(
        math.sqrt(n * q + max(0.0, alpha * x * p * q - k * alpha * q)), slow * p
    )
    frequency = _frequency(root_curvature, max(alpha, height))
    if height <= 0.0:
        return t, 2.0 * math.pi / frequency, 0.0, 0.0, -np.inf
    origin, stretch, knee, tail = t, 0.0, 0.0, -np.inf
    far_frequency = _frequency(slow, alpha)
    if frequency > 2.5 * far_frequency and n * q < 2.0 * p:  # a long slope beyond the shoulder
        frequency = max(frequency, 0.85 * DEPTH)
        origin, stretch = shoulder, frequency / far_frequency - 1.0
        knee = 1.5 + math.log(stretch)
    if n < 1.0:  # the left tail exp(nt) is long too
        frequency = max(frequency, 0.85 * DEPTH)
        tail = -2.0 - max(origin, 0.0)
    return origin, 2.0 * math.pi / frequency, stretch, knee, tail


def integrator(marks: Kernel) -> Kernel:
    """Integrate the clock's density and three functions under it, by the trapezoid rule.

    `marks(y, rise, shortfall, log_w, args)` gets y, x - β, k - x and log(u / (1 + u)). The result
    is log(Γ(n) V(n, k) / Γ(k)) and the three means.
    """

    @jit
    def integrate(
        n: float, k: float, alpha: float, beta: float, args: Any
    ) -> tuple[float, float, float, float]:
        origin, step, stretch, knee, tail = _plan(n, k, alpha, beta)
        # Every term is a difference from the origin: the terms themselves reach 1e10.
        y0, log_w0 = alpha * softplus(origin), -softplus(-origin)
        rise0 = beta * math.expm1(y0)
        x0 = beta + rise0
        side, minor = (1.0 if origin > 0.0 else -1.0), sigmoid(-abs(origin))
        unit = 1.0 / (1.0 + stretch)  # the stretch reaches 1 / α, and the sum must not overflow
        total = first = second = third = peak = 0.0
        for direction in (1.0, -1.0):
            for node in range(0 if direction > 0.0 else 1, MAX_NODES):
                v = direction * node * step
                dt, jacobian = v, 1.0
                if stretch > 0.0:
                    odds = math.exp(v - knee)
                    dt += stretch * (log1p(odds) if v - knee < 40.0 else v - knee)
                    jacobian += stretch * (odds / (1.0 + odds) if v - knee < 40.0 else 1.0)
                if tail > -np.inf:
                    dt -= math.exp(tail - v)
                    jacobian += math.exp(tail - v)
                back = -side * dt  # the move towards t = 0, where softplus bends
                if back < 700.0:
                    bend = log1p(minor * expm1(back))
                else:
                    bend = softplus(back - softplus(abs(origin)))
                dy = alpha * (bend + dt if side > 0.0 else bend)
                d_log_w = -bend if side > 0.0 else dt - bend
                dx = x0 * expm1(dy)
                log_f = n * d_log_w + k * dy - dx
                peak = max(peak, log_f)
                if not log_f > peak - DEPTH - 1.0 and (direction < 0.0 or log_f < peak):
                    break
                weight = jacobian * unit * math.exp(log_f)
                a, b, c = marks(y0 + dy, rise0 + dx, (k - x0) - dx, log_w0 + d_log_w, args)
                total += weight
                first += weight * a
                second += weight * b
                third += weight * c
        log_scale = k * (math.log(alpha) + math.log(x0 / k)) + n * log_w0 - rise0
        log_scale += math.log(1.0 + stretch) - log_gamma_excess(k)
        return log_scale + math.log(total * step), first / total, second / total, third / total

    return integrate


@inline
def _log_density_of_y(y: float, n: float, k: float, alpha: float, beta: float) -> float:
    return (n - 1.0) * log1mexp(-y / alpha) + k * y - beta * math.expm1(y)


@inline
def _slope_in_y(y: float, n: float, k: float, alpha: float, beta: float) -> float:
    return (n - 1.0) / (alpha * math.expm1(y / alpha)) + k - beta * math.exp(y)


@jit
def draw_y(rng: np.random.Generator, n: float, k: float, alpha: float, beta: float) -> float:
    """Draw y for n > 1, by rejection under two tangents to its concave log density."""
    t = mode(n, k, alpha, beta)
    centre = alpha * softplus(t)
    wall = math.sqrt(n * math.exp(-t)) / (alpha * math.sqrt(sigmoid(t)))
    width = max(1.0 / math.hypot(wall, math.sqrt(beta * math.exp(centre))), 5e-324)
    top = _log_density_of_y(centre, n, k, alpha, beta)
    while _log_density_of_y(centre + width, n, k, alpha, beta) > top - 0.3:
        width *= 2.0
    left, right = max(centre - width, 0.5 * centre), centre + width
    at_left, up = _log_density_of_y(left, n, k, alpha, beta), _slope_in_y(left, n, k, alpha, beta)
    at_right = _log_density_of_y(right, n, k, alpha, beta)
    down = -_slope_in_y(right, n, k, alpha, beta)
    cross = left + (at_right + down * (right - left) - at_left) / (up + down)
    cross = cross if left < cross < right else left
    apex = at_right + down * (right - cross)
    left_area = cross * exprel(-up * cross)
    for _ in range(MAX_NODES):
        if rng.random() * (left_area + 1.0 / down) < left_area:
            fall = -math.log1p(rng.random() * math.expm1(-up * cross))
            y = cross - fall / up
        else:
            fall = rng.standard_exponential()
            y = cross + fall / down
        if _log_density_of_y(y, n, k, alpha, beta) > apex - fall - rng.standard_exponential():
            return y
    return centre
