"""The default model of species counts, in coordinates that make its posterior nearly spherical."""

import multiprocessing
import warnings
from typing import Any, NamedTuple

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy.special import log_expit, logit, logsumexp, softmax

from .._charts import Chart, chart_of
from ..distributions import BlockSizes
from ..priors import NGG, GibbsPrior, PoissonKingman
from ..spectrum import Spectrum, as_spectrum
from .fit import SpeciesFit, check_size
from .surface import LOG_SCALE, LOGIT_ALPHA, Axis, integrate, log_eppf

VAR_NAME = "counts"
SAMPLER_DEFAULTS = {"draws": 1000, "chains": 4, "target_accept": 0.9}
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


def _basis(u: Any) -> list[Any]:
    """Smooth functions of u, of which only the first is unbounded."""
    bounded = u / (16 + u * u) ** 0.5
    return [u, *(bounded**power for power in range(5))]


class _Frame(NamedTuple):
    """x = centre + scale u, and y = ridge(u) + exp(log_width(u)) v, for u and v near N(0, 1).

    Any frame gives the same posterior. This one lets NUTS follow a thin, curved ridge.
    """

    centre: Any
    scale: Any
    ridge: Any
    log_width: Any


def _moments(values: np.ndarray, log_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if values.shape[-1] == 1:  # a fixed coordinate, which may be infinite
        return np.zeros(values.shape[:-1]), np.ones(values.shape[:-1])
    weights = softmax(log_weights, axis=-1)
    mean = (weights * values).sum(-1)
    return mean, np.sqrt((weights * (values - mean[..., None]) ** 2).sum(-1))


def _frame(sample: Spectrum, family: type[GibbsPrior], chart: Chart) -> _Frame:
    x_axis = LOGIT_ALPHA._replace(log_prior=lambda x: _log_prior_of_x(x, _softplus))
    y_axis = LOG_SCALE._replace(log_prior=lambda y: _log_prior_of_y(y, _softplus))
    x_axis = x_axis if chart.alpha is None else Axis.fixed(logit(chart.alpha))
    y_axis = y_axis if chart.concentration is None else Axis.fixed(-np.inf)
    x, y, log_terms = integrate(log_eppf(sample, family, chart.parameter), x_axis, y_axis, ORDER)
    log_marginal = logsumexp(log_terms, axis=-1)
    centre, scale = _moments(x, log_marginal)
    ridge, width = _moments(y, log_terms)
    u = (x - centre) / scale if chart.alpha is None else np.zeros(1)
    weights = softmax(log_marginal)[:, None] ** 0.25  # flattened, so that the tails count
    targets = np.column_stack([ridge, np.log(width)])
    fitted = np.linalg.lstsq(np.column_stack(_basis(u)) * weights, targets * weights)[0]
    return _Frame(centre, scale, *fitted.T)


def _model(spectrum: Spectrum, family: type[GibbsPrior], chart: Chart) -> pm.Model:
    frames = [_frame(sample, family, chart) for sample in (spectrum if spectrum.shape else [spectrum])]
    frame = _Frame(*(np.stack(field, -1) if spectrum.shape else field[0] for field in zip(*frames, strict=True)))
    dims = (f"{VAR_NAME}_sample",) if spectrum.shape else None
    coords = {dims[0]: spectrum.names or range(len(spectrum))} if dims else None
    with pm.Model(coords=coords) as model:
        u, alpha, c = 0.0, chart.alpha, chart.concentration
        if alpha is None:
            u = pm.Flat("u", dims=dims)
            x = frame.centre + frame.scale * u
            pm.Potential("alpha_prior", _log_prior_of_x(x, pt.softplus))
            alpha = pm.Deterministic("alpha", pt.sigmoid(x), dims=dims)
        if c is None:
            ridge, log_width = (
                sum(term * weight for term, weight in zip(_basis(u), weights, strict=True))
                for weights in (frame.ridge, frame.log_width)
            )
            y = ridge + pt.exp(log_width) * pm.Flat("v", dims=dims)
            pm.Potential("concentration_prior", _log_prior_of_y(y, pt.softplus) + log_width)
            c = pt.exp(y)
        prior = family.from_parameters(alpha, chart.parameter(alpha, c))
        if chart.concentration is None:
            for name in ("beta", "theta"):
                if hasattr(prior, name):
                    pm.Deterministic(name, getattr(prior, name), dims=dims)
        BlockSizes(VAR_NAME, prior, observed=spectrum, dims=dims)
    return model


def _warn_of_missing_singletons(spectrum: Spectrum) -> None:
    suspect = (spectrum.singletons == 0) & (spectrum.frequency(2) >= MANY_DOUBLETONS)
    if np.any(suspect):
        names = [spectrum.names[i] if spectrum.names else int(i) for i in np.flatnonzero(suspect)]
        subject = f"samples {names} have" if spectrum.shape else "the sample has"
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
    if len(spectrum.shape) > 1:
        raise ValueError(f"fit_species takes one sample or a list, not shape {spectrum.shape}")
    options = SAMPLER_DEFAULTS | sample_kwargs
    if "target_accept" in options.get("nuts", ()):
        del options["target_accept"]
    if multiprocessing.current_process().daemon:  # such as a Dask worker, which may not fork
        options.setdefault("cores", 1)
    count = 2 * options["draws"] * (options["chains"] or 4) * np.size(spectrum.n)
    check_size(count, "ask for fewer draws or split the batch")
    _warn_of_missing_singletons(spectrum)
    model = _model(spectrum, prior, chart)
    fit = SpeciesFit(pm.sample(model=model, **options), VAR_NAME, model)
    for coordinate in model.free_RVs:  # they mean nothing without the model
        if coordinate.name in fit.idata["posterior"]:
            del fit.idata["posterior"][coordinate.name]
    return fit
