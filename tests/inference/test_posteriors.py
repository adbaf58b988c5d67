"""Posteriors against exact values. A z limit of 4.42 has a false-alarm rate of 1e-5."""

import arviz as az
import numpy as np
import pymc as pm
import pytest

import pymc_gibbs_pk as gpk

pytestmark = pytest.mark.usefixtures("real_backend")

Z_LIMIT = 4.42
OPTIONS = {"chains": 2, "cores": 1, "random_seed": 1, "progressbar": False}

# Mean and sd, by a fine grid.
NAEGLERIA = {"alpha": (0.67321, 0.03439), "log_beta": (4.0803, 0.4691), "p_new": (0.36052, 0.01173)}
BCI = {"alpha": (0.025106, 0.01344), "log_beta": (7.2895, 0.6504), "p_new": (0.0017314, 0.0001393)}


def species_model(spectrum):
    with pm.Model() as model:
        prior = gpk.NGG(pm.Beta("alpha", 2, 2), beta=pm.LogNormal("beta", 0, 3))
        gpk.BlockSizes("y", prior, observed=spectrum)
        pm.Deterministic("log_beta", pm.math.log(prior.beta))
        pm.Deterministic("p_new", prior.discovery_probability(spectrum.n, spectrum.k))
    return model


def assert_posterior(idata, exact):
    for name, (mean, sd) in exact.items():
        draws = idata["posterior"][name].values
        assert abs(draws.mean() - mean) < Z_LIMIT * az.mcse(draws), name
        squares = (draws - mean) ** 2
        assert abs(squares.mean() - sd**2) < Z_LIMIT * az.mcse(squares), name


def assert_recovers(idata, **truth):
    assert not idata["sample_stats"]["diverging"].any()
    for name, value in truth.items():
        draws = idata["posterior"][name]
        assert abs(draws.mean() - value) < Z_LIMIT * draws.std(), name
        assert draws.std() < 0.2 * value, name  # learnt from the data, not left at the prior


@pytest.mark.parametrize("sampler", ["pymc", "nutpie", "numpyro", "blackjax"])
def test_naegleria(sampler):
    with species_model(gpk.datasets.naegleria()):
        length = 1000 if sampler in ("pymc", "nutpie") else 300
        idata = pm.sample(length, tune=length, nuts_sampler=sampler, target_accept=0.95, **OPTIONS)
    assert not idata["sample_stats"]["diverging"].any()
    assert_posterior(idata, NAEGLERIA)


@pytest.mark.parametrize("sampler", ["pymc", "nutpie"])
def test_bci_where_alpha_nears_zero(sampler, shared_data):
    with species_model(gpk.Spectrum.from_abundances(shared_data("bci_pooled")["count"])):
        idata = pm.sample(nuts_sampler=sampler, target_accept=0.95, **OPTIONS)
    assert not idata["sample_stats"]["diverging"].any()
    assert_posterior(idata, BCI)


def test_metropolis():
    with species_model(gpk.datasets.naegleria()):
        idata = pm.sample(10_000, step=pm.Metropolis(), **OPTIONS)
    assert_posterior(idata, NAEGLERIA)


def test_smc():
    with species_model(gpk.datasets.naegleria()):
        idata = pm.sample_smc(1000, **OPTIONS)
    mean, sd = NAEGLERIA["alpha"]
    assert idata["posterior"]["alpha"].mean() == pytest.approx(mean, abs=0.2 * sd)


def test_advi():
    with species_model(gpk.datasets.naegleria()):
        optimizer = pm.adam(learning_rate=0.01)
        fit = pm.fit(4000, obj_optimizer=optimizer, random_seed=1, progressbar=False)
    mean, sd = NAEGLERIA["alpha"]
    assert fit.mean.eval()[0] == pytest.approx(
        np.log(mean / (1 - mean)), abs=sd / mean / (1 - mean)
    )


def test_find_map_and_the_laplace_approximation():
    with pm.Model() as model:
        alpha, beta = pm.math.sigmoid(pm.Flat("x")), pm.math.exp(pm.Flat("y"))
        gpk.BlockSizes("genes", gpk.NGG(alpha, beta), observed=gpk.datasets.naegleria())
        best = pm.find_MAP(progressbar=False, tol=1e-13)
    point = np.array([best["x"], best["y"]])
    assert 1 / (1 + np.exp(-point[0])) == pytest.approx(0.66837, abs=1e-5)
    assert np.exp(point[1]) == pytest.approx(69.03, abs=0.01)
    hessian, gradient = model.compile_d2logp(negate_output=False), model.compile_dlogp()

    def at(function, x):
        return function({"x": x[0], "y": x[1]})

    slopes = [(at(gradient, point + h) - at(gradient, point - h)) / 2e-3 for h in 1e-3 * np.eye(2)]
    np.testing.assert_allclose(at(hessian, point), slopes, rtol=1e-5)


def test_tempered_stable_recovers_its_parameters():
    t = pm.draw(gpk.TemperedStable.dist(0.6, 2, 0.7, size=1500), random_seed=2)
    with pm.Model():
        law = pm.Beta("alpha", 2, 2), pm.LogNormal("delta", 0, 2), pm.LogNormal("gamma", 0, 2)
        gpk.TemperedStable("t", *law, observed=t)
        idata = pm.sample(300, tune=400, target_accept=0.9, **OPTIONS)
    assert_recovers(idata, alpha=0.6, delta=2, gamma=0.7)


def test_an_observed_total_mass_separates_delta_from_gamma():
    mass = pm.draw(gpk.TemperedStable.dist(0.5, 3, 0.4, size=80), random_seed=3)
    tables = pm.draw(gpk.BlockSizes.dist(gpk.PoissonKingman(0.5, mass, 3), 60), random_seed=4)
    with pm.Model():
        alpha, delta = pm.Beta("alpha", 2, 2), pm.LogNormal("delta", 0, 2)
        total = gpk.TemperedStable("mass", alpha, delta, pm.LogNormal("gamma", 0, 2), observed=mass)
        prior = gpk.PoissonKingman(alpha, total, delta)
        gpk.BlockSizes("y", prior, observed=gpk.Spectrum.from_draws(tables))
        idata = pm.sample(250, tune=300, **OPTIONS)
    assert_recovers(idata, alpha=0.5, delta=3, gamma=0.4)


def test_censored_and_truncated_laws_recover_their_parameters():
    t = pm.draw(gpk.TemperedStable.dist(0.4, mu=2, sigma=1, size=(2, 60)), random_seed=5)
    k = pm.draw(gpk.NumBlocks.dist(gpk.NGG(0.4, beta=2), 12, size=(2, 25)), random_seed=6)
    with pm.Model():
        mass = gpk.TemperedStable.dist(0.4, mu=pm.LogNormal("mu", 0, 1), sigma=1)
        pm.Censored("t0", mass, lower=1, upper=3, observed=t[0].clip(1, 3))
        pm.Truncated("t1", mass, lower=1, observed=t[1][t[1] > 1])
        blocks = gpk.NumBlocks.dist(gpk.NGG(pm.Beta("alpha", 2, 2), beta=2), 12)
        pm.Censored("k0", blocks, lower=None, upper=7, observed=k[0].clip(max=7))
        pm.Truncated("k1", blocks, lower=4, upper=10, observed=k[1][(k[1] >= 4) & (k[1] <= 10)])
        idata = pm.sample(200, tune=200, **OPTIONS)
    assert_recovers(idata, mu=2, alpha=0.4)
