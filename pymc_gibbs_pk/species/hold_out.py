"""A test of the forecasts on the user's own data."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from .._fit import DRAW_DIMS
from ..spectrum import Spectrum, as_spectrum
from .default_model import fit_species, warn_of_missing_singletons
from .fit import MAX_VALUES, SpeciesFit
from .subsampling import rarefy, split

POINTS = 21


def holdout(
    spectrum: Any,
    fraction: float = 0.5,
    *,
    fit: Callable[..., SpeciesFit] | None = None,
    random_seed: Any = None,
    **fit_kwargs: Any,
) -> xr.Dataset:
    """Fit a random fraction of the draws, and predict the new species in the rest.

    To judge a forecast that multiplies the sample by five, hold out with a fraction of a fifth.

    Parameters
    ----------
    spectrum : Spectrum, or vector of abundances
    fraction : float
        The chance that each draw is among those fitted.
    fit : callable, optional
        Takes a `Spectrum` and returns a `SpeciesFit`. The default is `fit_species`.
    random_seed : int or Generator, optional
        For the split, the forecast and the default fit.
    **fit_kwargs
        For `fit`, such as ``prior=gpk.PitmanYor``.

    Returns
    -------
    Dataset
        Along the dimension ``point``, whose ``m`` runs from 0 to all the held-out draws:
        ``predicted``, draws of the number of new species, and ``observed``, their number averaged
        over the orders of the held-out draws. ``p_value`` is the two-sided predictive tail
        probability at the last point. ``n`` and ``k`` describe the part that was fitted.

    Examples
    --------
    .. code-block:: python

        gpk.plot_holdout(gpk.holdout(genes, fraction=0.2, random_seed=1))
    """
    spectrum, rng = as_spectrum(spectrum), np.random.default_rng(random_seed)
    if not 0 < fraction < 1:
        raise ValueError(f"fraction must be between 0 and 1, not {fraction}")
    if len(spectrum.batch_shape) > 1:
        raise ValueError(
            f"holdout takes one sample or a list of them, not shape {spectrum.batch_shape}"
        )
    warn_of_missing_singletons(spectrum)  # a random part has singletons again
    if spectrum.batch_shape:
        parts = [split(rng, sample, fraction) for sample in spectrum]
        kept = Spectrum.stack([part for part, _ in parts], spectrum.names)
        missed = np.zeros_like(spectrum.multiplicities)
        for row, (_, counts) in zip(missed, parts, strict=True):
            row[: len(counts)] = counts
    else:
        kept, missed = split(rng, spectrum, fraction)

    fit = fit or partial(fit_species, random_seed=int(rng.integers(2**31)))
    fitted = fit(kept, **fit_kwargs)
    if fitted.spectrum != kept:
        raise ValueError("fit must return a SpeciesFit of the spectrum that it is given")
    held_out = np.asarray(spectrum.n - kept.n)
    m = np.rint(held_out[..., None] * np.linspace(0, 1, POINTS))
    dims = (*fitted.n.dims, "point")
    affordable = fitted.thin(max(1, MAX_VALUES // (2 * m.size)))  # not to refuse after the fit
    predicted = affordable.new_species(xr.DataArray(m, dims=dims), rng)
    observed = xr.DataArray(rarefy(held_out, spectrum.sizes, missed, m), dims=dims)
    error = (predicted - observed).drop_vars("m").isel(point=-1)
    tail = np.minimum((error <= 0).mean(DRAW_DIMS), (error >= 0).mean(DRAW_DIMS))
    variables = {"predicted": predicted, "observed": observed, "p_value": np.minimum(2 * tail, 1)}
    return xr.Dataset(variables | {"n": fitted.n, "k": fitted.k})
