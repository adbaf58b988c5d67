"""The default model of species counts, in coordinates that make its posterior nearly spherical."""

import warnings
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy.special import log_expit, logit

from .._charts import Chart, chart_of
from .._fit import can_fork
from ..distributions import BlockSizes
from ..priors import NGG, GibbsPrior, PoissonKingman
from ..spectrum import Spectrum, as_spectrum
from .fit import SpeciesFit, check_size
from .frame import Frame
from .surface import LOG_SCALE, LOGIT_ALPHA, Axis, integrate, log_eppf

VAR_NAME = "counts"
SAMPLER_DEFAULTS: dict[str, Any] = {"draws": 1000, "chains": 4, "target_accept": 0.9}
ORDER = 20
MANY_DOUBLETONS = 5  # a Gibbs prior expects at least twice as many singletons


def _log_prior_of_x(x: Any, softplus: Any) -> Any:
    """α ~ Uniform(0, 1), for x = logit α."""
    return -softplus(x) - softplus(-x)


def _log_prior_of_y(y: Any, softplus: Any) -> Any:
    """log(1 + c) ~ HalfNormal(10), for y = log c, up to a constant."""
    return -0.5 * (softplus(y) / 10) ** 2 - softplus(-y)


def _softplus(x: np.ndarray) -> np.ndarray:
    return -log_expit(-x)


def _frame(sample: Spectrum, family: type[GibbsPrior], chart: Chart) -> Frame:
    x_axis = LOGIT_ALPHA._replace(log_prior=lambda x: _log_prior_of_x(x, _softplus))
    y_axis = LOG_SCALE._replace(log_prior=lambda y: _log_prior_of_y(y, _softplus))
    x_axis = x_axis if chart.alpha is None else Axis.fixed(logit(chart.alpha))
    y_axis = y_axis if chart.concentration is None else Axis.fixed(-np.inf)
    return Frame.of(*integrate(log_eppf(sample, family, chart.parameter), x_axis, y_axis, ORDER))


def _model(spectrum: Spectrum, family: type[GibbsPrior], chart: Chart) -> pm.Model:
    if spectrum.batch_shape:
        frame = Frame.stack([_frame(sample, family, chart) for sample in spectrum])
        coords = {f"{VAR_NAME}_sample": spectrum.names or range(len(spectrum))}
    else:
        frame, coords = _frame(spectrum, family, chart), {}
    dims = tuple(coords) or None
    with pm.Model(coords=coords, model=None) as model:
        u, alpha, c = pt.zeros(()), chart.alpha, chart.concentration
        if alpha is None:
            u = pm.Flat("u", dims=dims)
            x, log_slope = frame.x(u)
            pm.Potential("alpha_prior", _log_prior_of_x(x, pt.softplus) + log_slope)
            alpha = pm.Deterministic("alpha", pt.sigmoid(x), dims=dims)
        if c is None:
            y, log_slope = frame.y(u, pm.Flat("v", dims=dims))
            pm.Potential("concentration_prior", _log_prior_of_y(y, pt.softplus) + log_slope)
            c = pt.exp(y)
        prior = family.from_parameters(alpha, chart.parameter(alpha, c))
        if chart.concentration is None:
            for name in ("beta", "theta"):
                if hasattr(prior, name):
                    pm.Deterministic(name, getattr(prior, name), dims=dims)
        BlockSizes(VAR_NAME, prior, observed=spectrum, dims=dims)
    return model


def warn_of_missing_singletons(spectrum: Spectrum) -> None:
    suspect = (spectrum.singletons == 0) & (spectrum.frequency(2) >= MANY_DOUBLETONS)
    if np.any(suspect):
        names = [spectrum.names[i] if spectrum.names else int(i) for i in np.flatnonzero(suspect)]
        subject = f"samples {names} have" if spectrum.batch_shape else "the sample has"
        warnings.warn(
            f"{subject} no singletons but many doubletons. If singletons were removed, as "
            "denoising pipelines do, alpha and every forecast will be far too low: fit the "
            "unfiltered counts",
            stacklevel=3,
        )


def fit_species(spectrum: Any, prior: type[GibbsPrior] = NGG, **sample_kwargs: Any) -> SpeciesFit:
    """Fit a prior to species counts, under hyperpriors that let the data speak.

    They are α ~ Uniform(0, 1) and log(1 + c) ~ HalfNormal(10), where c is θ = αβ for the NGG and
    θ + α for Pitman-Yor. For any others, write the model and pass it to `SpeciesFit`.

    Parameters
    ----------
    spectrum : Spectrum, or vector of abundances
        The samples of a batch get independent parameters, along the dimension "counts_sample".
    prior : type
        `NGG`, `NormalizedInverseGaussian`, `NormalizedStable`, `PitmanYor` or `DirichletProcess`.
    **sample_kwargs
        For ``pm.sample``, such as ``random_seed``. The defaults are 4 chains of 1,000 draws.

    Returns
    -------
    SpeciesFit
        Of the variable "counts".

    Examples
    --------
    .. code-block:: python

        fit = gpk.fit_species(gpk.datasets.naegleria("aerobic"), random_seed=1)
        fit.summary()
    """
    spectrum, chart = as_spectrum(spectrum), chart_of(prior)
    if prior is PoissonKingman:
        raise ValueError(
            "PoissonKingman needs a law for its total mass, and there is no default one: "
            "write the model and pass it to SpeciesFit"
        )
    if len(spectrum.batch_shape) > 1:
        raise ValueError(
            f"fit_species takes one sample or a list, not shape {spectrum.batch_shape}"
        )
    options = SAMPLER_DEFAULTS | sample_kwargs
    if "target_accept" in options.get("nuts", ()):
        del options["target_accept"]
    if not can_fork():
        options.setdefault("cores", 1)
    count = 2 * options["draws"] * (options["chains"] or 4) * np.size(spectrum.n)
    check_size(count, "ask for fewer draws or split the batch")
    warn_of_missing_singletons(spectrum)
    model = _model(spectrum, prior, chart)
    fit = SpeciesFit(pm.sample(model=model, **options), VAR_NAME, model)
    for coordinate in model.free_RVs:  # they mean nothing without the model
        if coordinate.name in fit.idata["posterior"]:
            del fit.idata["posterior"][coordinate.name]
    return fit
