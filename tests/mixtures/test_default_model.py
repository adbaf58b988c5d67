"""`fit_mixture`: its defaults, its storage, and its convergence on well-known data."""

import subprocess
import sys

import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import pymc_gibbs_pk as gpk
from pymc_gibbs_pk.mixtures import default_model
from tests.mixtures.exact import QUIET
from tests.support import FALSE_ALARM

PRIOR = gpk.NGG(0.2, beta=1)
SHORT = QUIET | {"draws": 30, "tune": 10, "chains": 2, "random_seed": 1}
GROUPS = np.arange(40) % 2
POINTS = np.random.default_rng(0).normal(20 * GROUPS[:, None], 1, (40, 2))


@pytest.mark.parametrize("y", [POINTS[:, 0], POINTS], ids=["one column", "two columns"])
def test_units_change_no_clustering(y):
    units = np.array([1e-7, 3e5])[: y.ndim]
    fit, other = (gpk.fit_mixture(x, **SHORT | {"chains": 1}) for x in (y, (y - 5e3) * units))
    assert_array_equal(fit.record["labels"], other.record["labels"])
    assert_array_equal(fit.partition(), GROUPS)
    assert set(fit.idata["posterior"].data_vars) == {"alpha", "theta", "num_clusters"}


@pytest.mark.parametrize("d", [5, 20, 40])
@pytest.mark.parametrize("count", [1, 3])
def test_many_columns_give_the_true_groups(d, count):
    groups = np.arange(120) % count
    y = np.random.default_rng(d).normal(6 * groups[:, None], 1, (120, d))
    assert_array_equal(gpk.fit_mixture(y, **SHORT).partition(), groups)


def test_noise_in_many_columns_is_one_cluster_from_any_start():
    y = np.random.default_rng(1).normal(size=(200, 20))
    fit = gpk.fit_mixture(y, initvals={"z": np.arange(200)}, **SHORT | {"tune": 100})
    assert fit.num_clusters().median() < 10


@pytest.mark.parametrize("outliers", [[999], [-9999] * 3 + [1e12]])
def test_outliers_merge_no_clusters(outliers):
    labels = gpk.fit_mixture(np.append(POINTS[:, 0], outliers), **SHORT).partition()
    assert_array_equal(labels[:40], GROUPS)
    assert labels[40:].min() > 1


def test_an_unnamed_hyperprior_is_refused():
    with pytest.raises(ValueError, match="Random variables detected"):
        gpk.fit_mixture(POINTS, gpk.NGG(pm.Beta.dist(2, 2), beta=1), **SHORT)


def test_data_as_users_hold_them():
    whole = POINTS.round().astype(np.int8)
    frame = pd.DataFrame(whole, columns=["a", "b"], index=np.arange(40) + 100).astype(
        {"b": "Int64"}
    )
    forms = whole.astype(float), whole.tolist(), whole + 1e9, frame
    first, *fits = (gpk.fit_mixture(y, PRIOR, **SHORT) for y in forms)
    for fit in fits:
        assert_array_equal(fit.record["labels"], first.record["labels"])
    assert_array_equal(fits[-1].partition()["item"], frame.index)
    assert_array_equal(fits[-1].record["feature"], frame.columns)


@pytest.mark.parametrize(
    "index",
    [
        pd.MultiIndex.from_product([range(20), ["a", "b"]]),
        pd.date_range("2020", periods=40, tz="UTC"),
    ],
    ids=["levels", "zoned dates"],
)
def test_any_index_can_be_saved(index, tmp_path):
    pytest.importorskip("h5netcdf")
    fit = gpk.fit_mixture(pd.Series(POINTS[:, 0], index), PRIOR, **SHORT)
    fit.idata.to_netcdf(tmp_path / "fit.nc")
    assert fit.partition()["item"][1] == str(index.tolist()[1])


@pytest.mark.parametrize("cores", [1, 2])
def test_labels_are_narrow_and_thinned(monkeypatch, cores):
    monkeypatch.setattr(default_model, "MAX_STORED_LABELS", 40 * 20)
    fit = gpk.fit_mixture(POINTS[:, 0] % 7, gpk.NGG(0.5, beta=9), **SHORT | {"cores": cores})
    labels = fit.record["labels"]
    assert (labels.dtype, labels.shape) == (np.uint8, (2, 10, 40))
    assert_array_equal(fit.num_clusters(), fit.idata["posterior"]["num_clusters"][:, ::3])


def test_chains_that_disagree_give_a_warning():
    options = SHORT | {
        "compute_convergence_checks": True,
        "initvals": [{"z": 0 * GROUPS}, {"z": np.arange(40)}],
        "collapsed_gibbs": {"sweeps": 0, "picks": 1, "split_merges": 0},
    }
    with pytest.warns(UserWarning, match="disagree on num_clusters"):
        gpk.fit_mixture(POINTS, PRIOR, **options)


def test_a_given_component_takes_counts_and_constant_data():
    fit = gpk.fit_mixture(50 * GROUPS, PRIOR, gpk.GammaPoisson(0.5, 0.01), **SHORT)
    assert_array_equal(fit.partition(), GROUPS)
    fit = gpk.fit_mixture([3.0] * 20, PRIOR, gpk.NormalInverseGamma(0, 0.1, 2, 1), **SHORT)
    assert fit.partition().max() == 0


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1.0], "one point"),
        ([0.1, 0.1, 0.1], "data are constant"),
        (pd.DataFrame({"a": [1, 2], "b": [3, 3]}), "column 'b' is constant"),
        (pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}), "column 'b', data must be real"),
        (np.eye(101), "at most 100 columns"),
        ([1.0, np.nan], "missing"),
        ([1.0, -np.inf], "finite"),
        ([], "not be empty"),
        (np.ones((2, 2, 2)), "must have shape"),
    ],
)
def test_bad_data(y, message):
    with pytest.raises(ValueError, match=message):
        gpk.fit_mixture(y)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["galaxy", "enzyme", "acidity", "old_faithful"])
def test_defaults_converge_from_one_cluster_and_from_n(name, shared_data, real_backend):
    y = shared_data(name).select_dtypes("number").squeeze()
    starts = [{"z": np.zeros(len(y), dtype=int)}] * 2 + [{"z": np.arange(len(y))}] * 2
    fit = gpk.fit_mixture(y, initvals=starts, random_seed=1, **QUIET)
    k = fit.num_clusters().values.astype(float)
    density = az.rhat(fit.density_draws(y).to_dataset())["density"].max().item()
    print(f"{name}: R-hat {float(az.rhat(k)):.4f} and {density:.4f}, mean K {k.mean(axis=1)}")
    assert max(az.rhat(k), density) < 1.01
    error = np.hypot(*(float(np.squeeze(az.mcse(half))) for half in (k[:2], k[2:])))
    assert abs(k[:2].mean() - k[2:].mean()) < stats.norm.isf(FALSE_ALARM / 2) * error


@pytest.mark.slow
def test_100_000_points_fit_in_2_gb():
    script = """
import resource, numpy as np, pymc_gibbs_pk as gpk
rng = np.random.default_rng(0)
groups = np.arange(100_000) % 3
fit = gpk.fit_mixture(rng.normal(8 * groups), cores=1, random_seed=1, progressbar=False)
fit.density(), fit.loo()
print(np.mean(fit.partition().values == groups), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    print(done.stdout, done.stderr)
    agreement, kilobytes = map(float, done.stdout.split())
    assert agreement > 0.999
    assert kilobytes < 2e6
