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
from .elicitation import match_prior
from .mixtures import (
    Clustered,
    CollapsedGibbs,
    GammaPoisson,
    MixtureFit,
    NormalInverseGamma,
    NormalInverseWishart,
    fit_mixture,
)
from .priors import (
    NGG,
    DirichletProcess,
    GibbsPrior,
    NormalizedInverseGaussian,
    NormalizedStable,
    PitmanYor,
    PoissonKingman,
)
from .species import (
    SpeciesFit,
    compare,
    fit_species,
    holdout,
    plot_accumulation,
    plot_discovery,
    plot_frequencies,
    plot_holdout,
    plot_prior_blocks,
)
from .spectrum import Spectrum

__all__ = [
    "NGG",
    "AlphaDiversity",
    "BlockSizes",
    "Clustered",
    "CollapsedGibbs",
    "DirichletProcess",
    "GammaPoisson",
    "GibbsPrior",
    "MixtureFit",
    "NewBlocks",
    "NormalInverseGamma",
    "NormalInverseWishart",
    "NormalizedInverseGaussian",
    "NormalizedStable",
    "NumBlocks",
    "Partition",
    "PitmanYor",
    "PoissonKingman",
    "SpeciesFit",
    "Spectrum",
    "StickBreakingWeights",
    "TemperedStable",
    "compare",
    "datasets",
    "fit_mixture",
    "fit_species",
    "holdout",
    "log_stirling",
    "match_prior",
    "plot_accumulation",
    "plot_discovery",
    "plot_frequencies",
    "plot_holdout",
    "plot_prior_blocks",
]
