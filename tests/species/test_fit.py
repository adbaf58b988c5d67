"""A fit on the models that users write, and its forecasts against closed forms."""

import numpy as np
import pandas as pd
import pymc as pm
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import gammaln

import pymc_gibbs_pk as gpk

ALPHA = np.linspace(0.3, 0.7, 8).reshape(2, 4)


def pitman_yor_discovery(n, k, m, alpha, theta):
    log_decay = gammaln(theta + n + alpha + m) - gammaln(theta + n + alpha)
    log_decay -= gammaln(theta + n + 1 + m) - gammaln(theta + n + 1)
    return (theta + k * alpha) / (theta + n) * np.exp(log_decay)


@pytest.mark.parametrize("name", ["literal", "data", "labels", "codes"])
def test_labels_and_data_containers_give_the_same_record(trace, name):
    words = list("abracadabra")
    spectrum = gpk.Spectrum.from_labels(words)
    with pm.Model() as model:
        prior = gpk.NGG(pm.Beta("alpha", 2, 2), theta=3.0)
        gpk.BlockSizes("literal", prior, observed=spectrum)
        gpk.BlockSizes("data", prior, observed=pm.Data("table", spectrum))
        gpk.Partition("labels", prior, observed=words)
        gpk.Partition("codes", prior, observed=pm.Data("ords", list(map(ord, words))))
    fit = gpk.SpeciesFit(trace(alpha=ALPHA), name, model)
    assert fit.spectrum == spectrum
    assert (fit.n, fit.k, fit.family) == (11, 5, gpk.NGG)
    assert_allclose(fit.record["beta"], 3 / ALPHA)


def test_a_hierarchical_batch_keeps_its_names(trace, libraries):
    theta = np.arange(1.0, 17).reshape(2, 4, 2)
    with pm.Model(coords={"library": libraries.names}) as model:
        prior = gpk.PitmanYor(pm.Beta("alpha", 2, 2), pm.HalfNormal("theta", dims="library"))
        gpk.BlockSizes("y", prior, observed=libraries, dims="library")
    fit = gpk.SpeciesFit(trace(alpha=ALPHA, theta=theta), "y", model)
    assert fit.spectrum.names == libraries.names
    result = fit.discovery_probability([500, 0])
    assert result.dims == ("chain", "draw", "library", "m")
    expected = pitman_yor_discovery(969, 631, 500, ALPHA, theta[..., 1])
    assert_allclose(result.sel(library="anaerobic", m=500), expected, rtol=1e-8)
    # A DataArray is matched by name, not by position.
    own = fit.discovery_probability(xr.DataArray([500, 0], {"library": ["anaerobic", "aerobic"]}))
    assert_allclose(own.sel(library="anaerobic"), expected, rtol=1e-8)
    assert own["m"].values.tolist() == [0, 500]
    assert fit.summary().loc[("anaerobic", "theta"), "mean"] == theta[..., 1].mean()


def test_a_batch_of_labels_with_two_axes(trace):
    labels = np.random.default_rng(0).integers(6, size=(3, 2, 9))
    with pm.Model() as model:
        gpk.Partition("z", gpk.PitmanYor(pm.Beta("alpha", 2, 2), [1.0, 2.0]), observed=labels)
    fit = gpk.SpeciesFit(trace(alpha=ALPHA), "z", model)
    k = np.apply_along_axis(lambda row: len(set(row)), -1, labels)
    expected = pitman_yor_discovery(9, k, 0, ALPHA[..., None, None], np.array([1.0, 2.0]))
    assert_allclose(fit.discovery_probability(), expected)
    assert len(fit.summary()) == 6 * 5


@pytest.mark.parametrize("observed", [None, 3.0])
def test_a_latent_or_observed_total_mass(trace, observed):
    with pm.Model() as model:
        alpha = pm.Beta("alpha", 2, 2)
        mass = gpk.TemperedStable("mass", alpha, delta=2, gamma=1, observed=observed)
        gpk.BlockSizes("y", gpk.PoissonKingman(alpha, mass, delta=2), observed=[5, 2, 1, 1])
    idata = trace(alpha=ALPHA) if observed else trace(alpha=ALPHA, mass=np.full((2, 4), 3.0))
    fit = gpk.SpeciesFit(idata, "y", model)
    assert_allclose(fit.record["diversity"], 2 * (2 / 3) ** ALPHA)


@pytest.mark.slow
def test_forecasts_given_the_total_mass_agree_with_each_other(fit_at, genes):
    """Three means within 4.5 standard errors: a false alarm in 50,000."""
    fit = fit_at(genes, 0.6, 8.0, gpk.PoissonKingman, draws=1000)
    assert_allclose(fit.alpha_diversity(1), 8.0)
    one = fit.thin(1)
    for draws, mean in [
        (fit.new_species([100, 900], 2).sel(m=900), one.expected_new_species(900)),
        (fit.coverage(3), 1 - one.discovery_probability()),
    ]:
        assert abs(draws.mean() - mean.mean()) < 4.5 * draws.std() / 1000**0.5
    m = int(one.effort(0.9)[0, 0])
    before, after = one.discovery_probability([m - 1, m])[0, 0]
    assert before > 0.1 >= after


def test_new_species_are_coherent_curves_with_the_right_mean(fit_at, genes):
    """Four means within 4.5 standard errors: a false alarm in 40,000."""
    fit, m = (
        fit_at(genes, 0.6, 50.0, gpk.PitmanYor, draws=4000),
        np.array([900, 1, 0, 10**5, 901, 1]),
    )
    draws = fit.new_species(m, random_seed=1)
    assert_array_equal(draws["m"], m)
    steps = np.diff(draws.values[..., np.argsort(m)])
    assert ((steps >= 0) & (steps <= np.diff(np.sort(m)))).all()
    exact = (pitman_yor_discovery(959, 473, m, 0.6, 50) * (50 + 959 + m) - 50) / 0.6 - 473
    assert_allclose(fit.thin(1).expected_new_species(m)[0, 0], exact, rtol=1e-8, atol=1e-9)
    error = abs(draws.mean(["chain", "draw"]) - exact)
    assert (error <= 4.5 * draws.std(["chain", "draw"]) / 4000**0.5 + 1e-9).all()
    assert draws.equals(fit.new_species(m, random_seed=1))


def test_coverage_and_diversity_under_pitman_yor(fit_at, genes):
    """A test at 1e-4 and a mean within 4.5 standard errors: a false alarm in 9,000."""
    fit, unseen = fit_at(genes, 0.6, 50.0, gpk.PitmanYor, draws=4000), 50 + 473 * 0.6
    law = stats.beta(959 - 473 * 0.6, unseen)
    assert stats.kstest(fit.coverage(1).values.ravel(), law.cdf).pvalue > 1e-4
    draws = fit.alpha_diversity(2)
    mean = unseen / 0.6 * np.exp(gammaln(1009) - gammaln(1009.6))
    assert abs(draws.mean() - mean) < 4.5 * draws.std() / 4000**0.5


def test_a_dirichlet_process_has_no_diversity(fit_at, genes):
    with pytest.raises(ValueError, match="no alpha-diversity"):
        fit_at(genes, 0, 300, gpk.DirichletProcess).alpha_diversity()


def test_effort_under_a_dirichlet_process(fit_at, genes):
    targets = np.array([0.1, 0.9, 0.9999])
    effort = fit_at(genes, 0, 300.123456, gpk.DirichletProcess).effort(targets)
    assert_array_equal(
        effort[0, 0], np.maximum(np.ceil(300.123456 * targets / (1 - targets) - 959), 0)
    )
    assert effort.attrs["share_beyond_limit"] == 0


def test_effort_is_the_least_m_or_inf(fit_at, genes):
    alpha = np.array([[0.01, 0.3, 0.67, 0.97]])
    fit = fit_at(genes, alpha, 200 / alpha)
    with pytest.warns(UserWarning, match="25% of the draws"):
        effort = fit.effort(coverage=0.95, limit=10**9)
    assert effort.attrs["share_beyond_limit"] == 0.25
    assert fit.discovery_probability(10**9)[0, 3] > 0.05
    for draw, m in enumerate(effort.values[0, :3]):
        before, after = fit.discovery_probability([m - 1, m])[0, draw]
        assert before > 1 - 0.95 >= after


def test_one_sample_of_a_batch(fit_at, libraries):
    fit = fit_at(libraries, draws=2)
    one = fit.sel(y_sample="anaerobic")
    assert one.spectrum == libraries["anaerobic"]
    assert_array_equal(one.discovery_probability(), fit.discovery_probability()[..., 1])
    with pytest.raises(ValueError, match="y_sample"):
        fit.sel(site="anaerobic")


def test_thinning_leaves_the_fit_alone(fit_at, genes):
    fit = fit_at(genes, draws=100)
    assert fit.thin(20).coverage().shape == (2, 10)
    assert fit.thin(1000).coverage().shape == fit.coverage().shape == (2, 50)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.new_species(-1), "m must not be negative"),
        (lambda fit: fit.new_species(2.5), "whole numbers"),
        (lambda fit: fit.new_species(1e13), r"at most 1e\+12"),
        (lambda fit: fit.new_species([]), "a number or a sequence"),
        (lambda fit: fit.new_species(np.arange(10**6)), "over the limit"),
        (lambda fit: fit.new_species(fit.n[:1]), "every sample"),
        (lambda fit: fit.effort(95), "between 0 and 1"),
        (lambda fit: fit.rarefaction(960), "as low as 959"),
        (lambda fit: fit.frequency_check(10**6), "over the limit"),
        (lambda fit: fit.summary(prob=95), "prob must"),
        (lambda fit: fit.summary(m=[1, 2]), "one m"),
    ],
)
def test_bad_arguments_are_refused(fit_at, libraries, call, message):
    with pytest.raises(ValueError, match=message):
        call(fit_at(libraries))


def test_a_wrong_variable_or_changed_data_is_refused(trace, genes):
    with pm.Model() as model:
        gpk.BlockSizes("y", gpk.NGG(pm.Beta("alpha", 2, 2), 1), observed=pm.Data("table", genes))
    idata = trace(alpha=ALPHA)
    idata["observed_data"] = xr.Dataset({"y": (("row", "field"), np.asarray(genes))})
    with pytest.raises(ValueError, match="not an observed BlockSizes or Partition"):
        gpk.SpeciesFit(idata, "alpha", model)
    model.set_data("table", np.asarray(gpk.datasets.naegleria("anaerobic")))
    with pytest.raises(ValueError, match="not those that were sampled"):
        gpk.SpeciesFit(idata, "y", model)


def test_a_series_gives_each_sample_its_own_argument(fit_at, libraries):
    fit = fit_at(libraries, draws=4)
    for method, values in (fit.expected_new_species, [10, 500]), (fit.effort, [0.8, 0.9]):
        own = method(pd.Series(values, libraries.names)[::-1])
        assert_array_equal(own, np.diagonal(method(values).values, axis1=2, axis2=3))
