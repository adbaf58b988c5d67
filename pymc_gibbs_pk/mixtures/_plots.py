"""The plots of `MixtureFit`. Each draws on `ax`, or on a new figure, and returns it."""

from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CONTOUR_MASSES = (0.95, 0.8, 0.5, 0.2)
DATA_COLOUR = "0.8"


def _axes(ax: "Axes | None", xlabel: object, ylabel: object) -> "Axes":
    import matplotlib.pyplot as plt  # slow to import

    ax = plt.subplots(layout="constrained")[1] if ax is None else ax
    ax.set_xlabel(str(xlabel), parse_math=False)
    ax.set_ylabel(str(ylabel), parse_math=False)
    return ax


def _names(data: xr.DataArray, var_name: str = "") -> list[str]:
    if "feature" not in data.dims:
        return [var_name]
    return [x if isinstance(x, str) else f"column {x}" for x in data["feature"].values.tolist()]


def _dot_area(n: int) -> float:
    return float(np.clip(4000 / n, 1, 16))


def num_clusters(draws: xr.DataArray, ax: "Axes | None") -> "Axes":
    ax = _axes(ax, "number of clusters", "posterior probability")
    values, counts = np.unique(draws, return_counts=True)
    ax.bar(values, counts / draws.size)
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    return ax


def curve(
    data: xr.DataArray,
    density: xr.Dataset,
    prob: float,
    discrete: bool,
    var_name: str,
    ax: "Axes | None",
) -> "Axes":
    ax = _axes(ax, _names(data, var_name)[0], "probability" if discrete else "density")
    values, x = data.values.ravel(), density["x"].values
    count = int(np.clip(3 * np.sqrt(len(values)), 10, 100))
    if discrete:  # bins of whole counts
        width = np.ceil((np.ptp(values) + 1) / count)
        bins = np.arange(values.min() - 0.5, values.max() + width, width)
    else:
        bins = np.linspace(x[0], x[-1], count + 1)
    ax.hist(values, bins.tolist(), density=True, color=DATA_COLOUR, label="data")
    (line,) = ax.plot(x, density["mean"], drawstyle="steps-mid" if discrete else None, label="mean")
    ax.fill_between(
        x,
        density["lower"],
        density["upper"],
        step="mid" if discrete else None,
        color=line.get_color(),
        alpha=0.3,
        linewidth=0,
        label=f"{100 * prob:g}% band",
    )
    ax.legend(frameon=False)
    return ax


def contours(data: xr.DataArray, density: xr.DataArray, ax: "Axes | None") -> "Axes":
    """Each contour encloses a stated share of the mass that lies on the grid."""
    ax = _axes(ax, *_names(data))
    x, y = data.values.T
    ax.scatter(x, y, _dot_area(len(x)), color="0.6", linewidths=0)
    heights = np.sort(density.values, axis=None)[::-1]
    levels = heights[np.searchsorted(np.cumsum(heights) / heights.sum(), CONTOUR_MASSES)]
    names = {level: f"{mass:.0%}" for level, mass in zip(levels, CONTOUR_MASSES, strict=True)}
    lines = ax.contour(density["x"], density["y"], density.T, sorted(names), colors="C0")
    ax.clabel(lines, fmt=names, fontsize="small")
    return ax


def coclustering(
    matrix: xr.DataArray, clusters: np.ndarray, position: np.ndarray, ax: "Axes | None"
) -> "Axes":
    ax = _axes(ax, "items, by cluster", "items, by cluster")
    centres = np.bincount(clusters, position)[clusters] / np.bincount(clusters)[clusters]
    order = np.lexsort((position, clusters, centres))
    image = ax.imshow(matrix.values[np.ix_(order, order)], cmap="Blues", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax=ax, label="probability of one cluster")
    return ax


def partition(data: xr.DataArray, clusters: np.ndarray, var_name: str, ax: "Axes | None") -> "Axes":
    columns = [*data.values.reshape(len(clusters), -1).T, clusters]
    ax = _axes(ax, *[*_names(data, var_name), "cluster"][:2])
    for cluster in range(clusters.max() + 1):
        x, y = (column[clusters == cluster] for column in columns[:2])
        marker = "os^Dv"[cluster // 10 % 5]  # the colours repeat after ten
        ax.scatter(x, y, _dot_area(len(clusters)), marker=marker, linewidths=0, label=str(cluster))
    if len(columns) == 2:
        ax.locator_params(axis="y", integer=True, min_n_ticks=1)
    elif clusters.max() < 10:
        ax.legend(title="cluster", frameon=False)
    return ax
