"""Plots of forecasts, checks and priors. Each draws on `ax`, or on a new figure, and returns it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr
from pymc.pytensorf import rvs_in_graph

from .._counts import MAX_DRAWS, whole_numbers
from .._fit import DRAW_DIMS, UNCOMPILED, tail_levels
from .._kernels import blocks
from .._ops import KernelOp
from ..priors import GibbsPrior
from .fit import SpeciesFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_LEGEND = 12  # entries; more would cover the plot
BAND: dict[str, Any] = {"alpha": 0.2, "linewidth": 0}
STEPS = xr.DataArray(np.linspace(0, 1, 41), dims="point")


def _axes(ax: "Axes | None") -> "Axes":
    import matplotlib.pyplot as plt  # slow to import

    return plt.subplots(layout="constrained")[1] if ax is None else ax


def _literal(label: str) -> str:
    """Matplotlib reads $ as mathtext, and hides a label that starts with an underscore."""
    return ("\N{ZERO WIDTH SPACE}" if label.startswith("_") else "") + label.replace("$", r"\$")


def _samples(data: xr.Dataset, label: Any) -> Iterator[tuple[xr.Dataset, str]]:
    """Each sample's part of `data`, whose variable n has the batch's dimensions, and its label."""
    dims = data["n"].dims
    for index in np.ndindex(data["n"].shape):
        sample = data.isel(dict(zip(dims, index, strict=True)))
        parts = [] if label is None else [label]
        yield sample, _literal(", ".join(map(str, parts + [sample[d].values[()] for d in dims])))


def _finish(ax: "Axes", xlabel: str, ylabel: str) -> "Axes":
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if ax.get_xscale() == "linear":
        ax.locator_params(axis="x", integer=True, nbins=6)
    if 0 < len(ax.get_legend_handles_labels()[1]) <= MAX_LEGEND:
        ax.legend()
    elif legend := ax.get_legend():
        legend.remove()
    return ax


def _band(draws: xr.DataArray, prob: float) -> dict[str, xr.DataArray]:
    lower, upper = draws.quantile(tail_levels(prob), DRAW_DIMS).drop_vars("quantile")
    return {"mean": draws.mean(DRAW_DIMS), "lower": lower, "upper": upper}


def _draw_band(ax: "Axes", sample: xr.Dataset, offset: Any = 0, **style: Any) -> Any:
    """Draw a forecast against the total number of draws, and return its colour."""
    x = sample["n"] + sample["m"]
    color = ax.plot(x, offset + sample["mean"], **style)[0].get_color()
    ax.fill_between(x, offset + sample["lower"], offset + sample["upper"], color=color, **BAND)
    return color


def _horizon(fit: SpeciesFit, m: Any) -> xr.DataArray:
    if m is None:
        m = (3 * fit.n.max() - fit.n).clip(max=MAX_DRAWS)
    elif not isinstance(m, xr.DataArray):
        m = whole_numbers(m, "m").max()
    return (m * STEPS**2).round()  # closer at first, where the curves bend


def plot_accumulation(
    fit: SpeciesFit,
    m: Any = None,
    *,
    prob: float = 0.95,
    label: Any = None,
    ax: "Axes | None" = None,
    random_seed: Any = None,
) -> "Axes":
    """Species against draws: rarefaction up to each sample (a dot), then the forecast and its band.

    Parameters
    ----------
    fit : SpeciesFit
    m : int, optional
        Further draws. By default every curve ends at three times the largest sample.
    prob : float
        The mass of the pointwise predictive band, which comes from 1,000 draws.
    label : str, optional
        For the legend, before the names of a batch's samples.
    ax : Axes, optional
    random_seed : int or Generator, optional
    """
    band = _band(fit.thin(1000).new_species(_horizon(fit, m), random_seed), prob)
    seen = fit.rarefaction((fit.n * STEPS**2).round())
    ax = _axes(ax)
    for sample, name in _samples(xr.Dataset(band | {"seen": seen, "n": fit.n, "k": fit.k}), label):
        (line,) = ax.plot(sample["size"], sample["seen"], label=name, marker="o", markevery=[-1])
        _draw_band(ax, sample, sample["k"], color=line.get_color(), linestyle="--")
    return _finish(ax, "Draws", "Species")


def plot_discovery(
    fit: SpeciesFit,
    m: Any = None,
    *,
    prob: float = 0.95,
    label: Any = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """The chance that the next draw is a new species, against the number of draws.

    The arguments are those of `plot_accumulation`. The band is a credible one, from 400 draws.
    """
    band = _band(fit.thin(400).discovery_probability(_horizon(fit, m)[..., ::2]), prob)
    ax = _axes(ax)
    for sample, name in _samples(xr.Dataset(band | {"n": fit.n}), label):
        _draw_band(ax, sample, label=name, marker="o", markevery=[0])
    return _finish(ax, "Draws", "Discovery probability")


def plot_frequencies(
    fit: SpeciesFit,
    max_size: int = 20,
    *,
    prob: float = 0.95,
    label: Any = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """`SpeciesFit.frequency_check`: the observed numbers as dots, over the prediction and its band.

    The other arguments are those of `plot_accumulation`.
    """
    check = fit.frequency_check(max_size, prob).assign(n=fit.n)
    ax = _axes(ax)
    for sample, name in _samples(check, label):
        size = sample["size"]
        color = ax.plot(size, sample["expected"], label=name)[0].get_color()
        ax.fill_between(size, sample["lower"], sample["upper"], color=color, step="mid", **BAND)
        ax.plot(size, sample["observed"], "o", color=color, markersize=4)
    ax.set_yscale("symlog", linthresh=1, linscale=0.4)  # a log scale that can show zero
    ax.set_ylim(bottom=max(ax.get_ylim()[0], -0.2), auto=None)
    return _finish(ax, "Times seen", "Species (dots: observed; line: predicted)")


def plot_holdout(
    result: xr.Dataset, *, prob: float = 0.95, label: Any = None, ax: "Axes | None" = None
) -> "Axes":
    """The result of `holdout`: the forecast and its band, against what the held-out draws brought.

    The other arguments are those of `plot_accumulation`.
    """
    data = result.drop_vars("predicted").assign(_band(result["predicted"], prob))
    ax = _axes(ax)
    for sample, name in _samples(data, label):
        color = _draw_band(ax, sample, sample["k"], linestyle="--")
        x, y = sample["n"] + sample["m"], sample["k"] + sample["observed"]
        ax.plot(x, y, color=color, label=name, marker="o", markevery=[0])
    return _finish(ax, "Draws", "Species (solid: observed; dashed: predicted)")


def _parameters(prior: GibbsPrior) -> tuple[float, float]:
    if not isinstance(prior, GibbsPrior):
        raise TypeError(f"give priors such as NGG(0.5, beta=1), not {prior!r}")
    tensors = prior.alpha, prior.parameter
    if any(x.ndim or rvs_in_graph(x) for x in tensors):
        raise ValueError(f"{prior} must have single numbers as parameters; else draw NumBlocks")
    alpha, parameter = (float(x.eval(mode=UNCOMPILED)) for x in tensors)
    if not prior.kernels.is_valid(alpha, parameter):
        raise ValueError(f"the parameters of {prior} are out of range")
    return alpha, parameter


def _describe(prior: GibbsPrior) -> str:
    alpha, parameter = _parameters(prior)
    return f"{type(prior).__name__}(alpha={alpha:.3g}, {prior.parameter_name}={parameter:.4g})"


def _law_of_blocks(prior: GibbsPrior, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The pmf of K_n where it is not negligible, at up to 400 values."""
    parameters = _parameters(prior)
    log_pmf, low, high = KernelOp(blocks.log_pmf, prior.kernels, wrt=2), 1, n
    while True:
        k = np.unique(np.linspace(low, high, 400).round())
        values = log_pmf.evaluate(k - 1, 1, 1, n - 1, *parameters)[0]
        first, last = np.flatnonzero(values >= values.max() - 9)[[0, -1]]
        kept = slice(max(first - 1, 0), last + 2)
        if len(k) < 400 or last - first > 200:
            return k[kept], np.exp(values[kept])
        low, high = k[kept][[0, -1]]


def plot_prior_blocks(
    priors: GibbsPrior | Sequence[GibbsPrior] | Mapping[Any, GibbsPrior],
    n: int,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """The law of the number of blocks in n draws, under several priors side by side.

    Parameters
    ----------
    priors : GibbsPrior, a list of them, or a dict from labels to them
        Their parameters must be numbers.
    n : int
    ax : Axes, optional
    """
    if not (n := int(whole_numbers(n, "n"))):
        raise ValueError("n must be at least 1")
    if not isinstance(priors, Mapping):
        priors = {_describe(x): x for x in ([priors] if isinstance(priors, GibbsPrior) else priors)}
    curves = [(label, *_law_of_blocks(prior, n)) for label, prior in priors.items()]
    ax = _axes(ax)
    for label, k, chance in curves:
        ax.plot(k, chance, marker="." if len(k) < 60 else "", label=_literal(str(label)))
    ax.set_ylim(0, ax.dataLim.y1 * (1.05 + 0.1 * min(len(ax.lines), 5)))  # room for the legend
    return _finish(ax, f"Blocks in {n:,} draws", "Prior probability")
