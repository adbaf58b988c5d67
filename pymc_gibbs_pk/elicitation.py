"""Priors chosen by what they say about the number of blocks."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from ._charts import chart_of
from ._counts import whole_numbers
from ._kernels import blocks
from ._ops import KernelOp
from .priors import GibbsPrior, PitmanYor

Prior = TypeVar("Prior", bound=GibbsPrior)

LOGIT_ALPHA_RANGE = -25.0, 25.0
LOG_CONCENTRATION_RANGE = -30.0, 70.0


def _root(f: Callable[[float], float], low: float, high: float) -> float:
    """Where an increasing function is zero, or the end that is nearest to it."""
    if f(low) >= 0:
        return low
    return high if f(high) <= 0 else brentq(f, low, high, xtol=1e-12)


class _Moments:
    """The mean and sd of K_n over a family, and their inverses."""

    def __init__(self, family: type[GibbsPrior], n: int) -> None:
        self.family, self.chart, self.n = family, chart_of(family), n
        self._forecast = KernelOp(blocks.forecast, family.kernels, wrt=2, exact=False)
        self._variance = KernelOp(blocks.variance, family.kernels, wrt=2, exact=False)
        # Only a family that is valid at c = 0 keeps more than one block there.
        self.has_floor = family.kernels.is_valid(0.5, self.chart.parameter(0.5, 0.0))

    def _evaluate(self, op: KernelOp, alpha: float, c: float) -> float:
        return float(op.evaluate(1, 1, self.n - 1, alpha, self.chart.parameter(alpha, c))[0])

    def mean(self, alpha: float, c: float) -> float:
        return 1 + self._evaluate(self._forecast, alpha, c)

    def sd(self, alpha: float, c: float) -> float:
        return max(self._evaluate(self._variance, alpha, c), 0.0) ** 0.5

    def concentration(self, alpha: float, mean: float) -> float:
        return np.exp(_root(lambda y: self.mean(alpha, np.exp(y)) - mean, *LOG_CONCENTRATION_RANGE))

    def largest_alpha(self, mean: float) -> float:
        if not self.has_floor:
            return 1 - 1e-7
        return expit(_root(lambda x: self.mean(expit(x), 0.0) - mean, *LOGIT_ALPHA_RANGE))

    def alpha(self, mean: float, sd: float) -> float:
        """Along the priors with this mean, the sd grows with α."""

        def sd_at(x: float) -> float:
            return self.sd(expit(x), self.concentration(expit(x), mean))

        ends = LOGIT_ALPHA_RANGE[0], logit(self.largest_alpha(mean))
        low, high = map(sd_at, ends)
        if not low * (1 - 1e-6) <= sd <= high * (1 + 1e-6):
            raise ValueError(
                f"with a mean of {mean:g} blocks in {self.n} draws, {self.family.__name__} reaches "
                f"an sd from {low:.6g} to {high:.6g}, not {sd:g}"
            )
        return expit(_root(lambda x: sd_at(x) - sd, *ends))


def match_prior(
    family: type[Prior], n: int, mean: float, sd: float | None = None, alpha: float | None = None
) -> Prior:
    """The prior under which the number of blocks in n draws has a given mean, and optionally sd.

    Parameters
    ----------
    family : type
        The class of the prior. `NGG` and `PitmanYor` need one of `sd` and `alpha`, and
        `PoissonKingman` needs `alpha`. The families with one parameter take neither.
    n : int
        Number of draws (2 <= n <= 1e12).
    mean, sd : float
        Of the number of blocks.
    alpha : float, optional
        The discount.

    Raises
    ------
    ValueError
        If no member of the family reaches the target. The message gives the range that it reaches.

    Examples
    --------
    .. code-block:: python

        gpk.match_prior(gpk.NGG, n=50, mean=25, alpha=0.25)  # beta = 48.42
        gpk.match_prior(gpk.PitmanYor, n=50, mean=25, sd=6)
    """
    chart, name = chart_of(family), family.__name__
    if any(np.ndim(x) for x in (n, mean, sd, alpha) if x is not None):
        raise ValueError("match_prior takes single numbers, not arrays")
    if (n := int(whole_numbers(n, "n"))) < 2:
        raise ValueError("n must be at least 2: one draw is one block under every prior")
    moments = _Moments(family, n)
    if chart.alpha is not None or chart.concentration is not None:
        if sd is not None or alpha not in (None, chart.alpha):
            raise ValueError(f"{name} has one parameter, which the mean sets: drop sd and alpha")
        alpha = chart.alpha
    elif (sd is None) == (alpha is None):
        raise ValueError(f"{name} has two parameters: give the mean with one of sd and alpha")
    elif sd is not None and not (moments.has_floor or family is PitmanYor):
        raise ValueError(f"under {name} the sd does not determine alpha: give alpha instead")
    elif alpha is not None and not family.kernels.is_valid(alpha, 1.0):
        raise ValueError(f"alpha = {alpha} is not a discount of {name}: it must be between 0 and 1")

    floor = moments.mean(alpha, 0.0) if alpha is not None and moments.has_floor else 1.0
    if not (max(1.0, floor * (1 - 1e-12)) < mean < n):
        given = "" if alpha is None else f" at alpha = {alpha:g}"
        raise ValueError(
            f"in {n} draws, {name}{given} reaches a mean between {floor:.6g} and {n} blocks, "
            f"not {mean:g}"
        )
    if alpha is None:
        alpha = moments.largest_alpha(mean) if sd is None else moments.alpha(mean, sd)
    c = moments.concentration(alpha, mean) if chart.concentration is None else chart.concentration
    return family.from_parameters(alpha, chart.parameter(alpha, c))
