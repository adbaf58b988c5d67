"""`fit_species`, and what becomes of its fits in files and in other processes."""

import os
import pickle
import resource
import subprocess
import sys

import arviz as az
import cloudpickle
import numpy as np
import pandas as pd
import pymc as pm
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import softmax

import pymc_gibbs_pk as gpk

QUIET = {"progressbar": False, "cores": 1, "random_seed": 1}
SHORT = QUIET | {"draws": 150, "tune": 100, "chains": 2, "compute_convergence_checks": False}
COUNTS = [79, 19, 7, 7, 3, 1, 1]

REOPEN = """
import sys, arviz as az, pymc_gibbs_pk as gpk
gpk.SpeciesFit(az.from_netcdf(sys.argv[1]), "counts").summary().to_pickle(sys.argv[2])
"""


def exact_means(spectrum, family):
    """Of α and log c under the documented hyperpriors, on a plain grid."""
    alpha, y = (np.arange(100)[:, None] + 0.5) / 100, np.linspace(-9, 9, 150)
    alpha = np.array(
        {gpk.DirichletProcess: 0.0, gpk.NormalizedInverseGaussian: 0.5}.get(family, alpha)
    )
    c = np.exp(y)
    if family is gpk.NormalizedStable:
        prior = family(alpha)
    else:
        prior = (
            gpk.NGG(alpha, theta=c)
            if issubclass(family, gpk.NGG)
            else gpk.PitmanYor(alpha, c - alpha)
        )
    log_prior = stats.halfnorm(scale=10).logpdf(np.log1p(c)) + np.log(c / (1 + c))
    weights = softmax(prior.log_eppf(spectrum).eval() + log_prior)
    return (weights * alpha).sum(), (weights * y).sum()


def assert_mean(draws, exact):
    """Within 4.5 standard errors: a false alarm in 150,000."""
    error = draws.values.std() / np.sqrt(az.ess(draws.values, method="mean"))
    assert abs(draws.values.mean() - exact) < 4.5 * error


def test_a_default_fit_is_exact_and_survives_a_file(real_backend, genes, tmp_path):
    batch = gpk.Spectrum.stack([genes, gpk.Spectrum.from_abundances(COUNTS)], ["genes", "few"])
    fit = gpk.fit_species(batch, **QUIET)
    assert not fit.idata["sample_stats"]["diverging"].any()
    assert set(fit.idata["posterior"].data_vars) == {"alpha", "beta", "theta"}
    for name in batch.names:
        alpha, log_theta = exact_means(batch[name], gpk.NGG)
        assert_mean(fit.record["alpha"].sel(counts_sample=name), alpha)
        assert_mean(np.log(fit.idata["posterior"]["theta"].sel(counts_sample=name)), log_theta)
    summary = fit.summary()
    assert summary["r_hat"].max() < 1.01
    assert len(az.summary(fit.new_species([10, 100]).to_dataset())) == 4

    for serializer in (pickle, cloudpickle):
        pd.testing.assert_frame_equal(pickle.loads(serializer.dumps(fit)).summary(), summary)
    fit.idata.to_netcdf(tmp_path / "fit.nc")
    command = [sys.executable, "-c", REOPEN, tmp_path / "fit.nc", tmp_path / "summary"]
    subprocess.run(command, check=True)
    pd.testing.assert_frame_equal(pd.read_pickle(tmp_path / "summary"), summary)


@pytest.mark.parametrize(
    "family",
    [gpk.PitmanYor, gpk.DirichletProcess, gpk.NormalizedInverseGaussian, gpk.NormalizedStable],
)
def test_every_family_reaches_its_posterior(family):
    fit = gpk.fit_species(COUNTS, family, **SHORT)
    assert fit.family is family
    alpha, log_c = exact_means(COUNTS, family)
    draws = fit.record["alpha"]
    if family in (gpk.PitmanYor, gpk.NormalizedStable):
        assert_mean(draws, alpha)
    else:
        assert_allclose(draws, alpha)
    if family is not gpk.NormalizedStable:
        theta = fit.idata["posterior"]["theta"]
        assert_mean(np.log(theta + draws * (family is gpk.PitmanYor)), log_c)


def test_removed_singletons_draw_a_warning(genes):
    denoised = gpk.Spectrum.from_frequencies(genes.sizes[1:], genes.multiplicities[1:])
    batch = gpk.Spectrum.stack([genes, denoised], ["raw", "denoised"])
    with pytest.warns(UserWarning, match=r"\['denoised'\] have no singletons"):
        gpk.fit_species(batch, **SHORT | {"draws": 10, "tune": 10})


def test_a_holdout_fits_the_default_model(genes):
    result = gpk.holdout(genes, 0.3, prior=gpk.DirichletProcess, **SHORT)
    assert result["predicted"].shape == (2, 150, 21)
    assert result["p_value"] < 0.01


def test_what_has_no_default_is_refused(genes):
    with pytest.raises(TypeError, match="the class of a prior"):
        gpk.fit_species(genes, gpk.NGG(0.5, 1))
    with pytest.raises(ValueError, match="law for its total mass"):
        gpk.fit_species(genes, gpk.PoissonKingman)
    with pytest.raises(ValueError, match="over the limit"):
        gpk.fit_species(genes, draws=10**8)


def test_fits_run_on_a_dask_cluster(libraries, monkeypatch):
    distributed = pytest.importorskip("distributed")
    flags = os.environ.get("PYTENSOR_FLAGS", "") + ",mode=FAST_COMPILE,cxx="
    monkeypatch.setenv("PYTENSOR_FLAGS", flags)  # the worker runs uncompiled too
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        # Left to itself, pm.sample would fork, which a worker may not do.
        options = {"draws": 100, "tune": 100, "chains": 2, "progressbar": False}
        fits = client.gather(client.map(gpk.fit_species, list(libraries), random_seed=1, **options))
    assert [fit.spectrum for fit in fits] == list(libraries)
    assert_mean(fits[0].record["alpha"], exact_means(libraries[0], gpk.NGG)[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *("naegleria_aerobic", "naegleria_anaerobic", "bci_pooled", "bci_plots", "bird_sites"),
        *("moby_dick_words", "exome_reads_1M", "twitter_followers", "single_cell_coverage"),
    ],
)
def test_real_data_fit_with_the_defaults(real_backend, shared_data, name):
    table = shared_data(name, index_col=0)
    if name == "bci_pooled":
        spectrum = gpk.Spectrum.from_abundances(table["count"])
    elif name in ("bci_plots", "bird_sites"):
        spectrum = gpk.Spectrum.from_table(table, species="columns" if "bci" in name else "rows")
    else:
        spectrum = gpk.Spectrum.from_frequencies(table["species"])
    fit = gpk.fit_species(spectrum, **QUIET)
    summary = fit.summary(m=np.minimum(9 * fit.n, 10**9))
    assert not fit.idata["sample_stats"]["diverging"].any()
    assert summary["r_hat"].max() < 1.01
    assert np.isfinite(summary).all(axis=None)
    assert np.isfinite(fit.frequency_check().to_dataarray()).all()
    best = gpk.compare(spectrum).query("family == 'NGG'")["alpha"].to_numpy()
    low, high = fit.record["alpha"].quantile([0.025, 0.975], ["chain", "draw"]).values
    assert ((best == 0) | ((low < best) & (best < high))).all()
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 2e6  # kB on Linux


@pytest.mark.parametrize(
    "names",
    [
        pd.period_range("2020", periods=2, freq="Y"),
        pd.date_range("2020", periods=2),
        pd.date_range("2020", periods=2, tz="UTC"),
        [1, "two"],
    ],
    ids=["periods", "dates", "zoned dates", "mixed"],
)
def test_any_sample_names_are_fitted_and_saved(names, tmp_path, real_backend):
    batch = gpk.Spectrum.stack([gpk.Spectrum.from_abundances(COUNTS)] * 2, names)
    with pm.Model() as enclosing:
        fit = gpk.fit_species(batch, gpk.DirichletProcess, **SHORT)
    fit.idata.to_netcdf(tmp_path / "fit.nc")
    reopened = gpk.SpeciesFit(az.from_netcdf(tmp_path / "fit.nc"), "counts")
    assert list(map(str, reopened.spectrum.names)) == list(map(str, names))
    assert not enclosing.named_vars
