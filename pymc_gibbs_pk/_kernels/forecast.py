"""The inner integral that the forecasts of the NGG and Pitman-Yor share."""

import math

from .jit import jit
from .special import sigmoid, softplus

STEP = 0.3


@jit
def decay(m: float, w: float, alpha: float, size: float) -> tuple[float, float]:
    """The means of Σ_(i<m) (1 - wZ)^i and of (1 - wZ)^m, for Z ~ Beta(1 - α, size + α).

    wZ is the weight of the next new block. Times the chance that the next draw is new, these are
    the expected new blocks in m draws and the chance of a new block after them.
    """
    if m == 0.0:
        return 0.0, 1.0
    a, b = 1.0 - alpha, size + alpha
    # logit Z is uniform in v between the two scales 1 / (b + mw) and 1 / b, and exponential in v
    # outside them, where the tails of the beta law are slow.
    origin, right_knee = -math.log(1.0 + b + m * w) - 1.0, 2.5
    total = expected = remaining = 0.0
    for direction in (-1.0, 1.0):  # left first: its small share of the total carries both means
        for node in range(0 if direction > 0.0 else 1, 5000):
            v = direction * node * STEP
            left, right = math.exp(-v - 1.0), math.exp(origin + v - right_knee) if b < 3.0 else 0.0
            logit = origin + v - left + right
            log_density = a * (logit - origin) - (a + b) * softplus(logit)
            weight = (1.0 + left + right) * math.exp(log_density)
            z = w * sigmoid(logit)
            log_miss = math.log1p(-z) if z < 0.5 else math.log(1.0 - w + w * sigmoid(-logit))
            hits = -math.expm1(m * log_miss) / z if m * z > 1e-17 else m
            total += weight
            expected += weight * hits
            remaining += weight * (1.0 - hits * z if hits * z < 0.5 else math.exp(m * log_miss))
            if not weight > 1e-14 * total:
                break
    return expected / total, remaining / total
