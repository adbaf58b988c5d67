"""Mixture models without truncation: components, their sampler, and summaries of a fit."""

from .clustered import Clustered
from .components import GammaPoisson, NormalInverseGamma, NormalInverseWishart
from .default_model import fit_mixture
from .fit import MixtureFit
from .step import CollapsedGibbs

__all__ = [
    "Clustered",
    "CollapsedGibbs",
    "GammaPoisson",
    "MixtureFit",
    "NormalInverseGamma",
    "NormalInverseWishart",
    "fit_mixture",
]
