"""Normalised generalised gamma and other Gibbs-type priors for PyMC."""

from . import datasets
from ._tensors import log_stirling
from .distributions import (
    AlphaDiversity,
    BlockSizes,
    NewBlocks,
    NumBlocks,
    Partition,
    StickBreakingWeights,
    TemperedStable,
)
from .mixtures import *  # noqa: F403
from .priors import (
    NGG,
    DirichletProcess,
    GibbsPrior,
    NormalizedInverseGaussian,
    NormalizedStable,
    PitmanYor,
    PoissonKingman,
)
from .species import *  # noqa: F403
from .spectrum import Spectrum

__all__ = [
    "NGG",
    "AlphaDiversity",
    "BlockSizes",
    "DirichletProcess",
    "GibbsPrior",
    "NewBlocks",
    "NormalizedInverseGaussian",
    "NormalizedStable",
    "NumBlocks",
    "Partition",
    "PitmanYor",
    "PoissonKingman",
    "Spectrum",
    "StickBreakingWeights",
    "TemperedStable",
    "datasets",
    "log_stirling",
]
