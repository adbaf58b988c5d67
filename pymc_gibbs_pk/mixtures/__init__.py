"""Mixture models without truncation: components, their sampler, and summaries of a fit."""

from importlib import import_module

import wrapt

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

wrapt.register_post_import_hook(
    lambda _: import_module(f"{__name__}._numba_support"), "pytensor.link.numba.dispatch"
)
