"""Counts as people hold them give the clean result, or an error that names the cause."""

import io
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import sparse

from pymc_gibbs_pk import Spectrum, datasets

GENES = datasets.naegleria()
COUNTS = np.repeat(GENES.sizes, GENES.multiplicities)
LABELS = np.random.default_rng(0).permutation(np.repeat(np.arange(GENES.k), COUNTS))
WORDS = [f"gene {i}" for i in LABELS]
TABLE = pd.DataFrame({"oak": [5, 0], "ash": [1, 7], "elm": [1, 2]}, index=["north", "south"])


@pytest.mark.parametrize(
    "labels",
    [
        LABELS,
        LABELS / 2,
        WORDS,
        np.array(WORDS),
        iter(WORDS),
        pd.Series(WORDS),
        pd.DataFrame({"gene": WORDS}),
        pd.Categorical(WORDS, categories=[*set(WORDS), "never seen"]),
        xr.DataArray(LABELS),
        [(i, "pair") for i in LABELS],
    ],
    ids=lambda x: type(x).__name__,
)
def test_labels(labels):
    assert Spectrum.from_labels(labels) == GENES


def test_text_stays_text():
    assert Spectrum.from_labels([1, "1", "NA", "nan", "", "None"]).k == 6


@pytest.mark.parametrize(
    "counts",
    [
        COUNTS.tolist(),
        COUNTS.astype("float32"),
        COUNTS.astype("uint8"),
        np.append(COUNTS, [0, 0]),
        Counter(WORDS),
        dict(Counter(WORDS)),
        Counter(WORDS).values(),
        pd.Series(WORDS).value_counts(),
        pd.Series(COUNTS, dtype="Int64"),
        pd.Series(COUNTS, dtype=object),
        pd.Series(COUNTS, dtype="category"),
        pd.DataFrame({"reads": COUNTS}),
        sparse.coo_array(COUNTS),
    ],
    ids=lambda x: type(x).__name__,
)
def test_abundances(counts):
    assert Spectrum.from_abundances(counts) == GENES


def test_frequencies_may_be_unsorted_repeated_or_zero():
    spectrum = Spectrum.from_frequencies([3, 1, 0, 1, 9], [1, 2, 40, 3.0, 0])
    np.testing.assert_array_equal(spectrum, [[1, 5], [3, 1], [0, 0]])
    assert Spectrum.from_frequencies(pd.Series(COUNTS).value_counts()) == GENES


def test_counts_above_int32_survive():
    spectrum = Spectrum.from_abundances([3_000_000_001, 1])
    assert Spectrum.from_draws(np.asarray(spectrum)).n == 3_000_000_002


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ([3, -1], "negative"),
        ([3, 0.5], "fractional"),
        ([3, np.nan], "missing"),
        ([3, None], "missing"),
        (pd.Series([3, None], dtype="Int64"), "missing"),
        (np.ma.masked_equal([3, 9], 9), "missing"),
        ([3, np.inf], "finite"),
        ([10**12, 10**12], "limit"),
        ([0, 0], "all zero"),
        ([], "empty"),
        (["3", "1"], "text"),
        ([True, False], "presence"),
        ({3, 1}, "set"),
        ([[1, 2], [3, 4]], "Spectrum.from_table"),
    ],
)
def test_bad_counts(counts, cause):
    with pytest.raises(ValueError, match=cause):
        Spectrum.from_abundances(counts)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(["a", None], "missing"), ([], "empty"), ("abc", "sequence"), (Counter("ab"), "abundances")],
)
def test_bad_labels(labels, cause):
    with pytest.raises(ValueError, match=cause):
        Spectrum.from_labels(labels)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x,
        lambda x: x.astype(float),
        lambda x: x.astype("Int64"),
        lambda x: x.astype(pd.SparseDtype(int, 0)),
        lambda x: x.to_numpy().tolist(),
        xr.DataArray,
        sparse.csc_matrix,
        sparse.coo_array,
    ],
)
def test_tables(convert):
    expected = Spectrum.stack([Spectrum.from_abundances(row) for row in TABLE.to_numpy()])
    assert Spectrum.from_table(convert(TABLE), species="columns") == expected
    assert Spectrum.from_table(convert(TABLE.T), species="rows") == expected


def test_a_batch_keeps_its_names():
    batch = pickle.loads(pickle.dumps(Spectrum.from_table(TABLE, species="columns")))
    assert batch.names == ("north", "south")
    assert (batch.n.tolist(), batch.k.tolist(), batch.singletons.tolist()) == (
        [7, 9],
        [3, 2],
        [2, 0],
    )
    assert batch["south"] == batch[1] == list(batch)[1] == Spectrum.from_abundances([7, 2])
    assert batch[::-1].names == ("south", "north")
    assert Spectrum.from_draws(np.asarray(batch)) == batch


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE.reset_index(names="where"), "'where'"),
        (TABLE.assign(plot=[4, 9]), "'plot' only numbers"),
        (pd.read_csv(io.StringIO(TABLE.reset_index(drop=True).to_csv())), "'Unnamed: 0'"),
        (pd.DataFrame({"oak": [3] * 20, "zone": range(120, 100, -1)}), "'zone' only numbers"),
        (TABLE.assign(plot=[4, 4]), "'plot' only numbers"),
        (pd.DataFrame({"oak": 3, "zone": np.delete(range(30), 7)}), "'zone' only numbers"),
        (sparse.csr_array([[3, i] for i in range(20)]), "column 1 only numbers"),
        (TABLE.mul([1, 0], axis=0), "'south' is empty"),
        (TABLE.set_axis(["a", "a"]), "name of its own"),
        (TABLE.replace(0, np.nan), "missing"),
        (TABLE["oak"], "two dimensions"),
    ],
)
def test_bad_tables(table, cause):
    with pytest.raises(ValueError, match=cause):
        Spectrum.from_table(table, species="columns")


def test_row_numbers_are_refused_after_a_transpose():
    with pytest.raises(ValueError, match="row 'plot' only numbers"):
        Spectrum.from_table(TABLE.assign(plot=[1, 2]).T, species="rows")


def test_a_tuple_is_one_name():
    batch = Spectrum.from_table(TABLE.set_axis([("a", 1), ("a", 2)]), species="columns")
    assert batch["a", 2].n == 9
    with pytest.raises(KeyError):
        batch[0, 1]


def test_integer_names_are_names():
    north, south = batch = Spectrum.from_table(TABLE.set_axis([1, 2]), species="columns")
    assert (batch[1], batch[2], north.n) == (north, south, 7)
    assert batch[[2, 1]] == batch[::-1] == Spectrum.stack([south, north])
    assert batch[batch.n > 7].names == (2,)
    with pytest.raises(KeyError):
        batch[0]


@pytest.mark.parametrize("hold", [dict, pd.Series])
def test_stacking_keeps_keys_as_names(hold):
    batch = Spectrum.from_table(TABLE, species="columns")
    again = Spectrum.stack(hold({name: batch[name] for name in batch.names}))
    assert (again, again.names) == (Spectrum.stack(iter(batch)), batch.names)


def test_counts_that_look_like_row_numbers():
    assert Spectrum.from_table(pd.DataFrame({"oak": [1, 2, 3]}), species="rows").n == 6
    ramp = pd.DataFrame({"oak": range(1, 21)})
    assert Spectrum.from_table(ramp, species="rows", check_row_numbers=False).k == 20


@pytest.mark.parametrize(
    ("name", "species", "column", "n"),
    [("bci_plots", "columns", "plot", 21_457), ("bird_sites", "rows", "species", 509)],
)
def test_files_read_without_their_index(shared_data, name, species, column, n):
    with pytest.raises(ValueError, match=f"'{column}'"):
        Spectrum.from_table(shared_data(name), species=species)
    assert Spectrum.from_table(shared_data(name, index_col=0), species=species).n.sum() == n
