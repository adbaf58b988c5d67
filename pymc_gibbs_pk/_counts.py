"""Counts and labels as people hold them, read into arrays or refused with the cause."""

import re
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

MAX_DRAWS = 10**12  # in one sample

_IDENTIFIER = re.compile(
    r"unnamed: \d+|level_\d+|(\w+[ ._])?id|"
    r"(index|row|plot|site|sample|station|quadrat)[ ._]?(id|no|number)?",
    re.IGNORECASE,
)


def whole_numbers(values: Any, what: str) -> np.ndarray:
    """`values` as int64, if each is a count. `what` names them in an error."""
    if isinstance(values, Mapping):
        values = list(values.values())
    elif isinstance(values, Set):
        raise ValueError(f"{what} cannot be a set, which drops repeated values")
    elif sparse.issparse(values):
        values = values.toarray()
    elif isinstance(values, Iterable) and not hasattr(values, "shape"):
        values = list(values)
    array = np.asarray(values)
    if np.ma.is_masked(values) or pd.isna(array).any():
        raise ValueError(f"{what} must not have missing values; use 0 for a species not seen")
    kind = pd.api.types.infer_dtype(array.ravel())
    if kind == "boolean":
        raise ValueError(f"{what} must be numbers, not True and False, which record only presence")
    if kind not in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        raise ValueError(f"{what} must be numbers, not text; for labels use Spectrum.from_labels")
    numbers = array.astype(np.float64)
    for wrong, rule in (
        (numbers < 0, "not be negative"),
        (numbers > MAX_DRAWS, f"be finite and at most {MAX_DRAWS:.0e}"),
        (numbers != np.floor(numbers), "be whole numbers, not fractional"),
    ):
        if wrong.any():
            raise ValueError(f"{what} must {rule}, but one is {numbers[wrong][0]}")
    return numbers.astype(np.int64)


def label_codes(labels: Any) -> np.ndarray:
    """One sample's labels, numbered from 0 by first appearance."""
    if isinstance(labels, Mapping):
        raise ValueError("labels cannot be a mapping; for counts use Spectrum.from_abundances")
    if isinstance(labels, str | bytes | Set) or getattr(labels, "ndim", 1) != 1:
        raise ValueError("labels must be a one-dimensional sequence, with one label for each draw")
    if not isinstance(labels, pd.Series | pd.Index | pd.Categorical | np.ndarray):
        # As objects, so that 1 and "1" stay apart.
        labels = np.asarray(labels) if hasattr(labels, "shape") else pd.Series(labels, dtype=object)
    codes = pd.factorize(labels)[0]
    if np.ma.is_masked(labels) or (codes < 0).any():
        raise ValueError("labels must not have missing values; drop them or give them a label")
    if not codes.size:
        raise ValueError("labels must not be empty")
    return codes.astype(np.int64)


def _numbers_the_rows(column: np.ndarray, name: Any, position: int) -> bool:
    """Short runs such as 1, 2, 3 occur in real counts, so they also need a telling name."""
    if isinstance(name, str) and _IDENTIFIER.fullmatch(name):
        return len(np.unique(column)) == len(column)
    if len(column) >= 12:
        return bool(np.ptp(column) == len(column) - 1 and len(np.unique(column)) == len(column))
    return position == 0 and len(column) >= 5 and column[0] <= 1 and (np.diff(column) == 1).all()


def count_table(table: Any, check_row_numbers: bool) -> sparse.csr_array:
    """A two-dimensional table of counts, which stays sparse if it was."""
    if np.ndim(table) != 2:
        raise ValueError("table must have two dimensions; for one sample use from_abundances")
    if sparse.issparse(table):
        matrix = sparse.csr_array(table, copy=True)
        matrix.sum_duplicates()
        counts = whole_numbers(matrix.data, "counts")
        return sparse.csr_array((counts, matrix.indices, matrix.indptr), shape=matrix.shape)
    advice = "make it the index (pd.read_csv(..., index_col=0)) or drop it"
    names = range(np.shape(table)[1])
    if isinstance(table, pd.DataFrame):
        names = table.columns
        for position, dtype in enumerate(table.dtypes):
            if not pd.api.types.is_numeric_dtype(dtype) or pd.api.types.is_bool_dtype(dtype):
                try:
                    whole_numbers(table.iloc[:, position], "its values")
                except ValueError as error:
                    message = f"column {names[position]!r} is not counts ({error}): {advice}"
                    raise ValueError(message) from None
    counts = whole_numbers(table, "counts")
    for position, name in enumerate(names if check_row_numbers else ()):
        if _numbers_the_rows(counts[:, position], name, position):
            raise ValueError(
                f"column {name!r} only numbers the rows: {advice}. "
                "If it does hold counts, pass check_row_numbers=False"
            )
    return sparse.csr_array(counts)
