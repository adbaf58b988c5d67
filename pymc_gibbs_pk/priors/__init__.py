"""Gibbs-type priors."""

from .base import GibbsPrior
from .ngg import NGG, NormalizedInverseGaussian, NormalizedStable
from .pitman_yor import DirichletProcess, PitmanYor
from .poisson_kingman import PoissonKingman

__all__ = [
    "NGG",
    "DirichletProcess",
    "GibbsPrior",
    "NormalizedInverseGaussian",
    "NormalizedStable",
    "PitmanYor",
    "PoissonKingman",
]
