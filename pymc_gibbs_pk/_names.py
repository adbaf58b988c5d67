"""Users' names for samples, items and columns, as coordinates."""

from collections.abc import Iterable
from typing import Any

import pandas as pd


def storable(names: Iterable[Any]) -> list[Any]:
    """Names that netCDF and every sampler can hold: numbers, plain dates, or else text."""
    index = pd.Index(list(names), tupleize_cols=False)
    return index.tolist() if index.to_numpy().dtype.kind in "iufM" else [str(x) for x in index]
