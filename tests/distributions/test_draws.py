"""Draws in the regimes that the conformance test does not reach."""

import numpy as np
import pymc as pm
import pytest

import pymc_gibbs_pk as gpk
from pymc_gibbs_pk._kernels import draws
from pymc_gibbs_pk._ops import draw_array
from tests.support import PRIORS, assert_uniform

Z_LIMIT = 4.42  # two-sided false-alarm rate of 1e-5


def assert_mean(values, mean, variance=None):
    variance = values.var() if variance is None else variance
    assert abs(values.mean() - mean) < Z_LIMIT * np.sqrt(variance / len(values))


@pytest.mark.parametrize("alpha", [0.025, 0.3, 0.5, 0.966])
@pytest.mark.parametrize("beta", [0, 0.1, 1, 1.3, 2.5, 30, 1865, 2e6])
def test_tempered_stable(alpha, beta):
    law = gpk.TemperedStable.dist(alpha, 2, beta / 2)
    t = pm.draw(gpk.TemperedStable.dist(alpha, 2, beta / 2, size=30_000), random_seed=1)
    assert_uniform(np.exp(pm.logcdf(law, t).eval()))


def test_mean_and_sd_form():
    t = pm.draw(gpk.TemperedStable.dist(0.7, mu=3, sigma=0.5, size=50_000), random_seed=1)
    assert_mean(t, 3, 0.25)
    assert_mean((t - 3) ** 2, 0.25)


@pytest.mark.parametrize(
    "prior",
    [
        gpk.NGG(0.025, beta=1865),
        gpk.NGG(0.966, beta=2e6),
        gpk.NGG(0.4, 0.3),
        gpk.PitmanYor(0.7, 50),
    ],
    ids=repr,
)
@pytest.mark.parametrize(("n", "k", "m"), [(1, 1, 10**9), (10**6, 5000, 10**4), (30, 20, 10**5)])
def test_jumps_over_many_draws(prior, n, k, m):
    j = pm.draw(gpk.NewBlocks.dist(prior, n, k, m, size=30_000), random_seed=2)
    mean = prior.expected_new_blocks(n, k, m).eval()
    assert_mean(j, mean)
    if n == 1:
        assert_mean((j - mean) ** 2, prior.variance_blocks(m + 1).eval())


def test_large_draws_given_the_total_mass():
    prior, n = gpk.PoissonKingman(0.7, 1, 1), 10**8
    k = pm.draw(gpk.NumBlocks.dist(prior, n, size=300), random_seed=3)
    assert_mean(k, prior.mean_blocks(n).eval(), prior.variance_blocks(n).eval())


@pytest.mark.parametrize("prior", [gpk.NGG(0.25, beta=3), gpk.DirichletProcess(20)], ids=repr)
def test_block_sizes_at_large_n(prior):
    n = 10**7
    spectra = gpk.Spectrum.from_draws(
        pm.draw(gpk.BlockSizes.dist(prior, n, size=500), random_seed=4)
    )
    assert (spectra.n == n).all()
    assert_mean(spectra.k, prior.mean_blocks(n).eval())
    assert_mean(spectra.singletons, n * prior.discovery_probability(1, 1, n - 2).eval())
    pairs = (spectra.multiplicities * spectra.sizes * (spectra.sizes - 1.0)).sum(-1) / n / (n - 1)
    assert_mean(pairs, 1 - prior.discovery_probability(1, 1).eval())


@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_coverage_has_the_first_two_moments_of_the_prediction_rule(prior):
    n, k, parameters = 25, 8, (prior.alpha.eval(), prior.parameter.eval())
    kernel, rng = draws.coverage(prior.kernels), np.random.default_rng(5)
    covered = draw_array(kernel, rng, n, k, *parameters, size=(1500,))
    first, second = (1 - prior.discovery_probability(n + i, k).eval() for i in (0, 1))
    assert_mean(covered, first)
    assert_mean(covered**2, first * second)


def test_the_remainder_of_pitman_yor_sticks():
    alpha, theta, i = 0.5, 1.0, np.arange(1, 21)
    left = gpk.StickBreakingWeights.remainder(gpk.PitmanYor(alpha, theta), 20, random_seed=6)
    assert_mean(left, np.prod((theta + i * alpha) / (theta + 1 + (i - 1) * alpha)))


def test_dirichlet_sticks_are_those_of_pymc():
    weights = np.array([0.5, 0.2, 0.25, 0.05])
    ours = pm.logp(gpk.StickBreakingWeights.dist(gpk.DirichletProcess(2), 3), weights).eval()
    assert ours == pytest.approx(pm.logp(pm.StickBreakingWeights.dist(2, 3), weights).eval())


def test_too_many_blocks_are_refused():
    with pytest.raises(ValueError, match="1e8 blocks"):
        pm.draw(gpk.BlockSizes.dist(gpk.NGG(0.99, beta=1e9), 10**9))
