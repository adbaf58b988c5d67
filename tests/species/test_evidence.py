import numpy as np
import pymc as pm
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats
from scipy.special import gammaln

import pymc_gibbs_pk as gpk

COUNTS = np.array([9, 4, 2, 1, 1, 1])


def pitman_yor_log_eppf(alpha, theta, counts=COUNTS):
    opened = np.log(theta + alpha * np.arange(1, len(counts))).sum()
    blocks = (gammaln(counts - alpha) - gammaln(1 - alpha)).sum()
    return opened - np.log(theta + np.arange(1, counts.sum())).sum() + blocks


def test_reference_values_for_naegleria(libraries):
    table = gpk.compare(libraries).loc["aerobic"]
    assert table.loc["NGG", "log_evidence"] == pytest.approx(-2932.9768, abs=1e-4)
    assert table.loc["NGG", "alpha"] == pytest.approx(0.66837, abs=1e-5)
    assert table.loc["NGG", "beta"] == pytest.approx(69.03, abs=0.01)
    assert table.loc["DirichletProcess", "log_bayes_factor"] < -50


def test_reference_values_at_the_dirichlet_limit(shared_data):
    row = gpk.compare(shared_data("bci_pooled")["count"]).loc["NGG"]
    assert row["log_evidence"] == pytest.approx(-91244.6935, abs=1e-4)
    assert (row["alpha"], row["beta"]) == (0, np.inf)
    assert row["theta"] == pytest.approx(34.96, abs=0.01)


@pytest.mark.parametrize(
    ("name", "alpha", "beta", "digit"),
    [("moby_dick_words", 0.51030, 826.5, 0.1), ("exome_reads_1M", 0.96606, 2.02e6, 1e4)],
)
def test_reference_maximum_likelihood(shared_data, name, alpha, beta, digit):
    row = gpk.compare(gpk.Spectrum.from_frequencies(*shared_data(name).values.T)).loc["NGG"]
    assert row["alpha"] == pytest.approx(alpha, abs=5e-6)
    assert row["beta"] == pytest.approx(beta, abs=digit / 2)


@pytest.mark.parametrize(
    ("alpha", "theta"),
    [(stats.beta(1, 3), stats.gamma(0.7, scale=5)), (stats.uniform(0.2, 0.3), stats.uniform(3, 1))],
)
def test_evidence_against_adaptive_quadrature(alpha, theta):
    def likelihood(a, t):
        return np.exp(pitman_yor_log_eppf(a, t) + 25)

    def over_theta(a):
        return integrate.quad(lambda t: likelihood(a, t) * theta.pdf(t), *theta.support())[0]

    both = integrate.fixed_quad(
        np.vectorize(lambda a: over_theta(a) * alpha.pdf(a)), *alpha.support(), n=12
    )[0]
    table = gpk.compare(COUNTS, {"alpha": alpha, "theta": theta})
    assert_allclose(table["log_evidence"].iloc[:2], np.log([over_theta(0), both]) - 25, atol=1e-5)


def test_the_ngg_evidence_of_all_partitions_sums_to_one():
    hyperpriors = {"alpha": pm.Uniform.dist(0, 1), "theta": pm.Exponential.dist(0.2)}
    batch = gpk.Spectrum.stack([gpk.Spectrum.from_abundances(x) for x in ([3], [2, 1], [1, 1, 1])])
    evidence = np.exp(gpk.compare(batch, hyperpriors)["log_evidence"].unstack())
    assert_allclose([1, 3, 1] @ evidence, 1, rtol=1e-6)


def test_pymc_and_scipy_hyperpriors_agree():
    given = gpk.compare(COUNTS, {"alpha": pm.Beta.dist(2, 2), "beta": pm.LogNormal.dist(0, 3)})
    assert_allclose(given, gpk.compare(COUNTS), atol=1e-6)


def test_pitman_yor_may_peak_at_a_negative_theta():
    counts = np.array([400, 3, 2, 1, 1, 1, 1, 1, 1])
    found = optimize.minimize(
        lambda x: -pitman_yor_log_eppf(x[0], x[1] - x[0], counts),
        [0.5, 0.5],
        bounds=[(0.01, 0.99), (1e-3, 10)],
        tol=1e-12,
    )
    row = gpk.compare(counts).loc["PitmanYor"]
    assert row["theta"] < 0
    expected = -found.fun, found.x[0], found.x[1] - found.x[0]
    assert_allclose(row[["max_log_likelihood", "alpha", "theta"]], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("hyperpriors", "error", "message"),
    [
        ({"gamma": stats.expon()}, ValueError, "the keys"),
        ({"alpha": 0.5}, TypeError, "scalar distribution"),
        ({"alpha": stats.expon()}, ValueError, "between 0 and 1, but its mass there is 0.632"),
        ({"theta": stats.norm()}, ValueError, "mass there is 0.5"),
    ],
)
def test_bad_hyperpriors_are_refused(hyperpriors, error, message):
    with pytest.raises(error, match=message):
        gpk.compare(COUNTS, hyperpriors)
