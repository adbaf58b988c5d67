"""Points at which to predict: as rows for the kernels, and as a template for the result."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._names import storable
from ._record import layout_of

GRID_SIZES = {1: 300, 2: 70}  # of each axis, by the number of columns
MARGIN = 0.15  # of the data's range


def _by_name(x: pd.DataFrame, features: list[Any]) -> pd.DataFrame:
    """The columns in the order of the data's, unless either side has no names."""
    names, given = (list(map(str, storable(axis))) for axis in (features, x.columns))
    if not (missing := [name for name in names if name not in given]):
        return x.iloc[:, [given.index(name) for name in names]]
    if any(list(axis) == list(range(len(axis))) for axis in (features, x.columns)):
        return x
    raise ValueError(f"the points lack the columns {missing}")


def read_points(record: xr.Dataset, x: Any) -> tuple[np.ndarray, xr.DataArray]:
    layout = layout_of(record)
    if layout.d > 1 and isinstance(x, pd.Series):  # one row of a table
        x = pd.DataFrame([x])
    if layout.vector and isinstance(x, pd.DataFrame):
        x = _by_name(x, record.indexes["feature"].tolist())
    values = (layout._replace(vector=False) if layout.d == 1 else layout).read(x)
    points = values.reshape(-1, layout.d)
    if values.ndim > 2 or (values.ndim == 2 and len(values) != len(points)):
        wanted = ("m", *layout.point_shape)
        raise ValueError(f"the points must have shape {wanted}, not {values.shape}")
    if layout.d == 1:
        return points, xr.DataArray(np.zeros(len(points)), [("x", points[:, 0])])
    return points, xr.DataArray(np.zeros(len(points)), dims="point")


def default_grid(record: xr.Dataset) -> tuple[np.ndarray, xr.DataArray]:
    layout = layout_of(record)
    if layout.d not in GRID_SIZES:
        raise ValueError(
            f"a grid takes one or two columns, not {layout.d}: "
            "give the points, or choose columns with fit.marginal(...)"
        )
    axes = []
    for column in layout.columns(record["data"].values).T:
        margin = MARGIN * (np.ptp(column) or abs(column[0]) or 1.0)
        axis = np.linspace(column.min() - margin, column.max() + margin, GRID_SIZES[layout.d])
        axes.append(np.unique(np.round(axis).clip(0)) + 0.0 if layout.discrete else axis)
    mesh = np.meshgrid(*axes, indexing="ij")
    like = xr.DataArray(np.zeros(mesh[0].shape), list(zip("xy", axes, strict=False)))
    return np.stack(mesh, axis=-1).reshape(-1, layout.d), like
