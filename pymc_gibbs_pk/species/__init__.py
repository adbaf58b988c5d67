"""Species discovery: fits, forecasts, checks and plots."""

from .default_model import fit_species
from .evidence import compare
from .fit import SpeciesFit
from .hold_out import holdout
from .plots import (
    plot_accumulation,
    plot_discovery,
    plot_frequencies,
    plot_holdout,
    plot_prior_blocks,
)

__all__ = [
    "SpeciesFit",
    "compare",
    "fit_species",
    "holdout",
    "plot_accumulation",
    "plot_discovery",
    "plot_frequencies",
    "plot_holdout",
    "plot_prior_blocks",
]
