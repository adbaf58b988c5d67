"""The evidence and the maximum likelihood of the Dirichlet, Pitman-Yor and NGG priors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor
import pytensor.tensor as pt
from scipy import stats
from scipy.special import expit, log_expit, logsumexp

from .._charts import CHARTS
from .._fit import UNCOMPILED
from ..priors import NGG, DirichletProcess, GibbsPrior, PitmanYor
from ..spectrum import Spectrum, as_spectrum
from .surface import LOG_SCALE, LOGIT_ALPHA, Axis, Curve, integrate, log_eppf, maximize, rule

ORDER = 48
FAMILIES = DirichletProcess, PitmanYor, NGG
DEFAULT_HYPERPRIORS = {
    "alpha": stats.beta(2, 2),
    "beta": stats.lognorm(3),
    "theta": stats.lognorm(3),
}


def _log_density(name: str, hyperprior: Any) -> Curve:
    if hasattr(hyperprior, "logpdf"):
        return hyperprior.logpdf
    if not isinstance(hyperprior, pt.TensorVariable) or hyperprior.ndim:
        raise TypeError(
            f"the hyperprior on {name} must be a scalar distribution, such as "
            f"pm.Beta.dist(2, 2) or scipy.stats.beta(2, 2), not {hyperprior!r}"
        )
    value = pt.dvector()
    function = pytensor.function([value], pm.logp(hyperprior, value), mode=UNCOMPILED)
    return lambda values: function(values.ravel()).reshape(values.shape)


def _axis(name: str, hyperprior: Any) -> Axis:
    """The hyperprior on the unbounded scale. Its support is the range, so no rule spans a jump."""
    log_density = _log_density(name, hyperprior)

    def log_prior(z: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            if name == "alpha":
                return log_density(expit(z)) + log_expit(z) + log_expit(-z)
            return log_density(np.exp(z)) + z

    low, high, _ = LOGIT_ALPHA if name == "alpha" else LOG_SCALE
    points, mass = np.linspace(low, high, 4001), 0.0
    if (inside := np.isfinite(log_prior(points))).any():
        for _ in range(4):  # move the unused points next to each end of the support
            first, last = np.flatnonzero(inside)[[0, -1]]
            left = np.linspace(points[max(first - 1, 0)], points[first], 200)
            right = np.linspace(points[last], points[min(last + 1, len(points) - 1)], 200)
            points = np.concatenate([left, right])
            inside = np.isfinite(log_prior(points))
        low, high = points[inside][[0, -1]]
        mass = np.exp(rule(np.zeros_like, Axis(low, high, log_prior), (), ORDER)[1]).sum()
    if not abs(mass - 1) < 1e-3:
        span = "0 and 1" if name == "alpha" else "1e-30 and 1e30"
        raise ValueError(
            f"the hyperprior on {name} must be a density between {span}, "
            f"but its mass there is {mass:.4g}"
        )
    return Axis(low, high, log_prior)


def _discount(family: type[GibbsPrior], axis: Axis) -> Axis:
    return Axis.fixed(-np.inf) if family is DirichletProcess else axis


def _log_evidence(
    sample: Spectrum, family: type[GibbsPrior], alpha_axis: Axis, scale: str, scale_axis: Axis
) -> float:
    """`scale` names the parameter that has the hyperprior, which may be the other of θ = αβ."""
    power = (scale == "beta") - (family.parameter_name == "beta")
    surface = log_eppf(sample, family, lambda alpha, value: value * alpha**power)
    return logsumexp(integrate(surface, _discount(family, alpha_axis), scale_axis, ORDER)[2])


def _limit(z: float, axis: Axis) -> float:
    """A peak at an end of the range stands for the limit beyond it."""
    return -np.inf if z <= axis.low else np.inf if z >= axis.high else z


def _maximum_likelihood(sample: Spectrum, family: type[GibbsPrior]) -> dict[str, float]:
    parameter = CHARTS[family].parameter
    surface = log_eppf(sample, family, parameter)
    x, y, height = maximize(surface, _discount(family, LOGIT_ALPHA), LOG_SCALE)
    alpha, c = expit(_limit(x, LOGIT_ALPHA)), np.exp(_limit(y, LOG_SCALE))
    theta = c if family is NGG else parameter(alpha, c)
    beta = np.nan if family is not NGG else theta / alpha if alpha else np.inf
    return {"max_log_likelihood": height, "alpha": alpha, "theta": theta, "beta": beta}


def compare(spectrum: Any, hyperpriors: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """Compare the Dirichlet, Pitman-Yor and NGG priors by their evidence, found by quadrature.

    Data can tell α > 0 from the Dirichlet process. They seldom tell the NGG from Pitman-Yor, and a
    gap between those two that the maximum likelihoods do not show comes from the hyperpriors.

    Parameters
    ----------
    spectrum : Spectrum, or vector of abundances
        Each sample of a batch is judged alone.
    hyperpriors : dict, optional
        PyMC ``.dist`` or frozen SciPy distributions, under the keys "alpha", "beta" and "theta".
        The defaults are α ~ Beta(2, 2) and β ~ LogNormal(0, 3), both for the NGG and for
        Pitman-Yor with θ = αβ, and θ ~ LogNormal(0, 3) for the Dirichlet process. A "theta" that
        you give also applies to Pitman-Yor, and to the NGG unless you give "beta" too.

    Returns
    -------
    DataFrame
        One row for each family, or for each sample and family. ``log_evidence`` is that of the
        EPPF, and ``log_bayes_factor`` is against the best family. ``max_log_likelihood`` is
        reached at ``alpha``, ``theta`` and the NGG's ``beta``, which may be limits such as α = 0.

    Examples
    --------
    .. code-block:: python

        gpk.compare(genes)
        gpk.compare(genes, {"alpha": pm.Beta.dist(1, 1), "theta": pm.LogNormal.dist(3, 5)})
    """
    spectrum, given = as_spectrum(spectrum), dict(hyperpriors or {})
    if unknown := given.keys() - DEFAULT_HYPERPRIORS.keys():
        raise ValueError(f'the keys of hyperpriors are "alpha", "beta" and "theta", not {unknown}')
    if len(spectrum.batch_shape) > 1:
        raise ValueError(
            f"compare takes one sample or a list of them, not shape {spectrum.batch_shape}"
        )
    axes = {name: _axis(name, law) for name, law in (DEFAULT_HYPERPRIORS | given).items()}
    scales = (
        "theta",
        "theta" if "theta" in given else "beta",
        "theta" if "theta" in given and "beta" not in given else "beta",
    )

    def table(sample: Spectrum) -> pd.DataFrame:
        rows = [
            {"log_evidence": _log_evidence(sample, family, axes["alpha"], scale, axes[scale])}
            | _maximum_likelihood(sample, family)
            for family, scale in zip(FAMILIES, scales, strict=True)
        ]
        frame = pd.DataFrame(rows, pd.Index([f.__name__ for f in FAMILIES], name="family"))
        frame.insert(1, "log_bayes_factor", frame.log_evidence - frame.log_evidence.max())
        return frame

    if not spectrum.batch_shape:
        return table(spectrum)
    names = spectrum.names or range(len(spectrum))
    return pd.concat(map(table, spectrum), keys=list(names), names=["sample"])
