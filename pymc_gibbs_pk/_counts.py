"""Counts and labels as people hold them, read into arrays or refused with the cause."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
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
_ADVICE = "make it the index (pd.read_csv(..., index_col=0)) or drop it"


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
        hint = "; use 0 for a species not seen" * (what == "counts")
        raise ValueError(f"{what} must not have missing values{hint}")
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


def only_column(values: Any) -> Any:
    """A DataFrame of one column stands for that column."""
    is_column = isinstance(values, pd.DataFrame) and values.shape[1] == 1
    return values.iloc[:, 0] if is_column else values


def label_codes(labels: Any) -> np.ndarray:
    """One sample's labels, numbered from 0 by first appearance."""
    labels = only_column(labels)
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


def _is_numbering(values: np.ndarray, first: bool) -> bool:
    """Short runs such as 1, 2, 3 occur in real counts. A long one may have lost a few members."""
    if len(values) >= 12:
        return bool(np.ptp(values) < 1.25 * len(values) and len(np.unique(values)) == len(values))
    return first and len(values) >= 5 and values[0] <= 1 and (np.diff(values) == 1).all()


def _numberings(lines: sparse.csr_array, names: Any, are_species: bool) -> Iterator[Any]:
    """The names of the lines of a table that are no counts, and only number the other axis."""
    nearly_full = np.diff(lines.indptr) >= lines.shape[1] - 1  # distinct values have one zero
    for position, name in enumerate(names):
        telling = isinstance(name, str) and _IDENTIFIER.fullmatch(name)
        if telling and are_species:
            yield name
        elif nearly_full[position]:
            start, stop = lines.indptr[position : position + 2]
            values = np.zeros(lines.shape[1], np.int64)
            values[lines.indices[start:stop]] = lines.data[start:stop]
            if _is_numbering(values, position == 0) or (telling and pd.Index(values).is_unique):
                yield name


def _sparse_counts(table: Any) -> sparse.csr_array:
    if sparse.issparse(table):
        matrix = sparse.csr_array(table, copy=True)
        matrix.sum_duplicates()
        counts = whole_numbers(matrix.data, "counts")
        return sparse.csr_array((counts, matrix.indices, matrix.indptr), shape=matrix.shape)
    if isinstance(table, pd.DataFrame):
        for position, (name, dtype) in enumerate(table.dtypes.items()):
            if not pd.api.types.is_numeric_dtype(dtype) or pd.api.types.is_bool_dtype(dtype):
                try:
                    whole_numbers(table.iloc[:, position], "its values")
                except ValueError as error:
                    message = f"column {name!r} is not counts ({error}): {_ADVICE}"
                    raise ValueError(message) from None
    return sparse.csr_array(whole_numbers(table, "counts"))


def count_table(table: Any, species: str, check_row_numbers: bool) -> sparse.csr_array:
    """A two-dimensional table of counts, which stays sparse if it was."""
    if np.ndim(table) != 2:
        raise ValueError("table must have two dimensions; for one sample use from_abundances")
    matrix = _sparse_counts(table)
    if not check_row_numbers:
        return matrix
    rows, columns = table.axes if isinstance(table, pd.DataFrame) else map(range, matrix.shape)
    escape = "If it does hold counts, pass check_row_numbers=False"
    for name in _numberings(matrix.T.tocsr(), columns, species == "columns"):
        raise ValueError(f"column {name!r} only numbers the rows: {_ADVICE}. {escape}")
    for name in _numberings(matrix, rows, True) if species == "rows" else ():
        raise ValueError(f"row {name!r} only numbers the columns: drop it. {escape}")
    return matrix
