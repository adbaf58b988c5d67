"""The frequencies of frequencies of a sample, which is all that a Gibbs prior sees of it."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from ._counts import MAX_DRAWS, count_table, label_codes, only_column, whole_numbers
from ._names import storable

MAX_CELLS = 10**8  # of the padded table


def padded_rows(n: Any) -> Any:
    """The most distinct sizes that a partition of n can have, before rounding down."""
    return ((8 * n + 1) ** 0.5 - 1) / 2


def _rows(sizes: np.ndarray, multiplicities: np.ndarray, sample: str = "the sample") -> np.ndarray:
    """(size, multiplicity) rows by increasing size, without zeros or repeats."""
    kept = (sizes > 0) & (multiplicities > 0)
    if not kept.any():
        raise ValueError(f"{sample} is empty: it has no counts, or they are all zero")
    if sizes.astype(float) @ multiplicities > MAX_DRAWS:
        raise ValueError(f"{sample} has more than {MAX_DRAWS:.0e} draws, which is the limit")
    distinct, index = np.unique(sizes[kept], return_inverse=True)
    return np.column_stack([distinct, np.bincount(index, multiplicities[kept]).astype(np.int64)])


def _vector(values: Any, what: str) -> np.ndarray:
    array = whole_numbers(only_column(values), what)
    if array.ndim != 1:
        raise ValueError(
            f"{what} must be one-dimensional, but have shape {array.shape}. For several samples "
            'use Spectrum.from_table(table, species="columns") or species="rows"'
        )
    return array


class Spectrum:
    """How many blocks there are of each size, in one sample or in a batch of samples.

    Build one with a ``from_`` constructor. ``np.asarray(spectrum)`` is the table that PyMC stores:
    float64 rows of (size, multiplicity) by increasing size, padded with zeros to a length that
    depends only on n. A batch can be iterated over, and indexed by name or by position. If the
    names are integers, an integer is a name, as in pandas; a slice is always of positions.

    Attributes
    ----------
    n, k, singletons : int, or array of int for a batch
        The numbers of draws, of blocks (species) and of blocks of size one.
    sizes, multiplicities : array of int
        ``multiplicities[..., i]`` blocks have size ``sizes[..., i]``. A batch is padded with zeros.
    batch_shape : tuple of int
        The shape of the batch; ``()`` for one sample.
    names : tuple or None
        The names of the samples, where the table had them: numbers, dates, or else text.

    Examples
    --------
    >>> Spectrum.from_labels(["oak", "ash", "oak"])
    Spectrum(n=3, k=2, singletons=1)
    """

    def __init__(self, rows: np.ndarray, names: Collection[Hashable] | None = None) -> None:
        used = rows[..., 1].any(axis=tuple(range(rows.ndim - 2))).sum()
        self._rows = rows[..., :used, :].astype(np.int64)
        self._rows.setflags(write=False)
        self.sizes, self.multiplicities = self._rows[..., 0], self._rows[..., 1]
        # Not `shape`, which PyTensor would take for that of the padded table.
        self.batch_shape: tuple[int, ...] = rows.shape[:-2]
        labels = () if names is None else tuple(storable(names))
        self.names = None if labels == tuple(range(len(labels))) else labels

    @classmethod
    def from_labels(cls, labels: Any) -> Self:
        """From the label of each draw, such as the words of a text. Any hashable is a label."""
        return cls.from_abundances(np.bincount(label_codes(labels)))

    @classmethod
    def from_abundances(cls, counts: Any) -> Self:
        """From each species' count: a sequence, Series, Counter or dict. Zeros are ignored."""
        counts = _vector(counts, "counts")
        return cls(_rows(counts, np.ones_like(counts)))

    @classmethod
    def from_frequencies(cls, sizes: Any, multiplicities: Any = None) -> Self:
        """From ``multiplicities[i]`` species seen ``sizes[i]`` times each, in any order.

        A dict or Series from size to multiplicity may be given alone.
        """
        if multiplicities is None:
            if not isinstance(sizes, Mapping | pd.Series):
                raise ValueError("give sizes and multiplicities, or a dict from one to the other")
            sizes, multiplicities = list(sizes.keys()), sizes
        sizes, multiplicities = _vector(sizes, "sizes"), _vector(multiplicities, "multiplicities")
        if len(sizes) != len(multiplicities):
            raise ValueError(
                f"sizes and multiplicities differ in length: {len(sizes)} and {len(multiplicities)}"
            )
        return cls(_rows(sizes, multiplicities))

    @classmethod
    def from_table(
        cls, table: Any, *, species: Literal["columns", "rows"], check_row_numbers: bool = True
    ) -> Self:
        """A batch, from a table of counts.

        Parameters
        ----------
        table : DataFrame, array or SciPy sparse matrix
            A DataFrame's sample labels become `names`.
        species : {"columns", "rows"}
            Where the species are: "columns" as in vegan, "rows" as in iNEXT.
        check_row_numbers : bool
            Whether to refuse a column that only numbers the rows.
        """
        if species not in ("columns", "rows"):
            raise ValueError(f'species must be "columns" or "rows", not {species!r}')
        table = table.to_pandas() if hasattr(table, "to_pandas") else table
        matrix = count_table(table, species, check_row_numbers)
        matrix = matrix.T.tocsr() if species == "rows" else matrix
        names = None
        if isinstance(table, pd.DataFrame):
            names = storable(table.columns if species == "rows" else table.index)
        samples = [
            _rows(counts, np.ones_like(counts), f"sample {names[i] if names else i!r}")
            for i, counts in enumerate(np.split(matrix.data, matrix.indptr[1:])[:-1])
        ]
        return cls.stack([cls(rows) for rows in samples], names)

    @classmethod
    def from_draws(cls, draws: Any) -> Self:
        """From padded tables of shape (..., rows, 2), such as predictive draws of `BlockSizes`."""
        tables = np.asarray(draws)
        if tables.ndim < 2 or tables.shape[-1] != 2:
            raise ValueError(
                f"a spectrum's table has shape (..., rows, 2), not {tables.shape}. "
                "For counts use Spectrum.from_abundances or Spectrum.from_table"
            )
        used = np.flatnonzero(tables.any(axis=(*range(tables.ndim - 2), -1))).max(initial=0) + 1
        rows = whole_numbers(tables[..., :used, :], "a spectrum's entries")
        if not is_ordered(rows[..., 0], rows[..., 1]).all():
            raise ValueError(
                "a spectrum's table holds (size, multiplicity) by increasing size, then zeros. "
                "For other rows use Spectrum.from_frequencies"
            )
        return cls(rows)

    @classmethod
    def stack(cls, samples: Iterable[Any], names: Collection[Hashable] | None = None) -> Self:
        """A batch, from single spectra and optionally their names, or a dict or Series of them."""
        if isinstance(samples, Mapping | pd.Series):
            names = list(samples.keys()) if names is None else names
            samples = [sample for _, sample in samples.items()]
        samples = list(samples)
        if not samples or not all(isinstance(s, Spectrum) and not s.batch_shape for s in samples):
            raise ValueError("a batch needs one or more spectra, each of a single sample")
        if names is not None and not len(names) == len(set(storable(names))) == len(samples):
            raise ValueError(
                "each sample needs a name of its own, but some are repeated or missing"
            )
        rows = np.zeros((len(samples), max(len(s.sizes) for s in samples), 2), np.int64)
        for table, sample in zip(rows, samples, strict=True):
            table[: len(sample.sizes)] = sample._rows
        return cls(rows, names)

    def _total(self, values: np.ndarray) -> Any:
        return values.sum(axis=-1) if self.batch_shape else int(values.sum())

    @property
    def n(self) -> Any:
        return self._total(self.sizes * self.multiplicities)

    @property
    def k(self) -> Any:
        return self._total(self.multiplicities)

    @property
    def singletons(self) -> Any:
        return self.frequency(1)

    def frequency(self, size: int) -> Any:
        """The number of blocks of the given size."""
        return self._total(self.multiplicities * (self.sizes == size))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        shape = (*self.batch_shape, int(padded_rows(float(np.max(self.n)))), 2)
        if np.prod(shape) > MAX_CELLS:
            raise ValueError(
                f"the padded table of shape {shape} has more than {MAX_CELLS:.0e} cells; "
                "split the batch, keeping the largest samples apart"
            )
        table = np.zeros(shape, dtype or np.float64)
        table[..., : self._rows.shape[-2], :] = self._rows
        return table

    def __len__(self) -> int:
        if not self.batch_shape:
            raise TypeError("one sample has no length; see its n and k")
        return self.batch_shape[0]

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, key: Any) -> Self:
        positions = np.arange(len(self))[self._position(key)]
        named = self.names is not None and np.ndim(positions) == 1
        names = [self.names[i] for i in positions] if self.names and named else None
        return type(self)(self._rows[positions], names)

    def _position(self, key: Any) -> Any:
        if isinstance(key, slice) or np.asarray(key).dtype == bool:
            return key
        if np.ndim(key) and not isinstance(key, tuple):  # a tuple is one name, of several levels
            return [self._position(x) for x in key]
        names = self.names or ()
        if isinstance(key, int | np.integer) and not (names and isinstance(names[0], int)):
            return key
        for name in key, str(key):
            if name in names:
                return names.index(name)
        raise KeyError(key)

    def __iter__(self) -> Iterator[Self]:
        return (type(self)(self._rows[i]) for i in range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spectrum) and np.array_equal(self._rows, other._rows)

    def __hash__(self) -> int:
        return hash(self._rows.tobytes())

    def __repr__(self) -> str:
        if not self.batch_shape:
            return f"Spectrum(n={self.n}, k={self.k}, singletons={self.singletons})"
        n, k = self.n, self.k
        ranges = f"n={n.min()}..{n.max()}, k={k.min()}..{k.max()}"
        return f"Spectrum(batch_shape={self.batch_shape}, {ranges})"


def is_ordered(sizes: Any, multiplicities: Any) -> Any:
    """Whether each table has increasing sizes and then padding, for arrays or tensors."""
    used, padding = (sizes > 0) & (multiplicities > 0), abs(sizes) + abs(multiplicities) <= 0
    follows = padding[..., 1:] | (used[..., :-1] & (sizes[..., 1:] > sizes[..., :-1]))
    return used[..., 0] & (used | padding).all(axis=-1) & follows.all(axis=-1)


def as_spectrum(data: Any) -> Spectrum:
    """A spectrum, or a vector of abundances as one."""
    return data if isinstance(data, Spectrum) else Spectrum.from_abundances(data)
