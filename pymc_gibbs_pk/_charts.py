"""Common coordinates for the built-in families, for searches over their parameters."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .priors import (
    NGG,
    DirichletProcess,
    GibbsPrior,
    NormalizedInverseGaussian,
    NormalizedStable,
    PitmanYor,
    PoissonKingman,
)


class Chart(NamedTuple):
    """A family by its discount α and a concentration c > 0, which is θ in the Dirichlet limit."""

    parameter: Callable[[Any, Any], Any]
    """(α, c) -> the family's own parameter, for arrays or tensors"""

    alpha: float | None = None
    """The discount, if the family fixes it."""

    concentration: float | None = None
    """The concentration, if the family fixes it."""


def _ratio(alpha: Any, concentration: Any) -> Any:
    return concentration / alpha


def _excess(alpha: Any, concentration: Any) -> Any:
    return concentration - alpha


CHARTS: dict[type[GibbsPrior], Chart] = {
    NGG: Chart(_ratio),
    NormalizedInverseGaussian: Chart(_ratio, alpha=0.5),
    NormalizedStable: Chart(_ratio, concentration=0.0),
    PitmanYor: Chart(_excess),
    DirichletProcess: Chart(_excess, alpha=0.0),
    PoissonKingman: Chart(_ratio),
}


def chart_of(family: Any) -> Chart:
    if not isinstance(family, type) or family not in CHARTS:
        names = ", ".join(known.__name__ for known in CHARTS)
        raise TypeError(f"give the class of a prior, one of {names}; not {family!r}")
    return CHARTS[family]
