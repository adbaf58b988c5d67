"""What kind of data a component describes, and data read into that form or refused."""

from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ._kernels.conjugate import POISSON

MAX_MAGNITUDE = 1e150  # squares must be floats
MAX_TOTAL_COUNT = 1e12  # the terms of a Poisson density cancel, and leave 1e-15 of the total


def real_numbers(values: Any) -> np.ndarray:
    """`values` as a contiguous array of finite floats."""
    if isinstance(values, Mapping | Set):
        raise ValueError(f"data must be an array, not a {type(values).__name__}")
    if isinstance(values, pd.DataFrame):
        for name, column in values.items():
            try:
                real_numbers(column)
            except ValueError as error:
                raise ValueError(f"in column {name!r}, {error}") from None
    if isinstance(values, Iterable) and not hasattr(values, "shape"):
        values = list(values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError("data must have the same number of columns in every row") from None
    if np.ma.is_masked(values) or pd.isna(array).any():
        raise ValueError("data must not have missing values (NaN); drop or impute them first")
    kind = pd.api.types.infer_dtype(array.ravel())
    if kind not in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        raise ValueError(f"data must be real numbers, but they are {kind}")
    numbers = np.array(array, dtype=np.float64, order="C")
    if (wrong := abs(numbers) > MAX_MAGNITUDE).any():
        limit = f"within ±{MAX_MAGNITUDE:.0e}"
        raise ValueError(f"data must be finite and {limit}, but one is {numbers[wrong][0]}")
    return numbers


class Layout(NamedTuple):
    """All that the kernels know of a component, apart from its hyperparameters."""

    kind: int
    d: int
    vector: bool
    """Whether a point is a vector, even if d = 1."""

    @property
    def discrete(self) -> bool:
        return self.kind == POISSON

    @property
    def dtype(self) -> str:
        return "int64" if self.discrete else "float64"

    @property
    def point_shape(self) -> tuple[int, ...]:
        return (self.d,) if self.vector else ()

    def columns(self, data: Any) -> Any:
        """An array or tensor of points, with a last axis of length d."""
        return data if self.vector else data[..., None]

    def read(self, values: Any) -> np.ndarray:
        """Checked points, as floats."""
        data = real_numbers(values)
        if data.size == 0:
            raise ValueError("data must not be empty")
        if self.vector and data.shape[-1:] != self.point_shape:
            raise ValueError(
                f"the component takes data of shape (n, {self.d}), but they have shape {data.shape}"
            )
        if self.discrete:
            if (wrong := (data < 0) | (data % 1 != 0)).any():
                raise ValueError(
                    f"GammaPoisson takes counts (whole numbers >= 0), but one is {data[wrong][0]}"
                )
            if data.sum() > MAX_TOTAL_COUNT:
                raise ValueError(
                    f"GammaPoisson takes counts that total at most {MAX_TOTAL_COUNT:.0e}; "
                    "model larger ones with NormalInverseGamma"
                )
        return data
