import numpy as np
import pytest
from numpy.testing import assert_allclose

import pymc_gibbs_pk as gpk


def parameters(prior):
    return float(prior.alpha.eval()), float(prior.parameter.eval())


def pitman_yor_moments(n, alpha, theta):
    """The mean and sd of K_n, by running the prediction rule forwards."""
    k, pmf = np.arange(1, n + 1), np.eye(n)[0]
    for drawn in range(1, n):
        opened = pmf * (theta + k * alpha) / (theta + drawn)
        pmf = pmf - opened + np.roll(opened, 1)
    return pmf @ k, np.sqrt(pmf @ (k - pmf @ k) ** 2)


@pytest.mark.parametrize(
    ("family", "n", "mean", "alpha", "expected"),
    [
        (gpk.NGG, 50, 25.0003981871, 0.25, (0.25, 48.4185)),
        (gpk.NGG, 50, 25.001985798, 0.7353, (0.7353, 1)),
        (gpk.PitmanYor, 50, 24.9996144386, 0.25, (0.25, 12.2157)),
        (gpk.DirichletProcess, 50, 24.9996862354, None, (0, 19.233)),
        (gpk.NormalizedStable, 100, 42.7094763347433, None, (0.8, 0)),
    ],
)
def test_published_priors_are_recovered(family, n, mean, alpha, expected):
    prior = gpk.match_prior(family, n, mean, alpha=alpha)
    assert type(prior) is family
    assert_allclose(parameters(prior), expected, rtol=1e-7)


def test_half_the_draws_as_blocks():
    assert round(parameters(gpk.match_prior(gpk.NGG, 50, 25, alpha=0.25))[1], 2) == 48.42


@pytest.mark.parametrize("truth", [(0.05, 30.0), (0.6, 2.0), (0.9, -0.85)])
def test_mean_and_sd_give_both_parameters(truth):
    prior = gpk.match_prior(gpk.PitmanYor, 200, *pitman_yor_moments(200, *truth))
    assert_allclose(parameters(prior), truth, rtol=1e-6)


@pytest.mark.parametrize(("n", "mean", "sd"), [(2000, 30, 12), (10**9, 1e5, 1e4)])
def test_the_ngg_meets_both_targets(n, mean, sd):
    prior = gpk.match_prior(gpk.NGG, n, mean, sd)
    assert_allclose(
        [prior.mean_blocks(n).eval(), prior.variance_blocks(n).eval()], [mean, sd**2], rtol=1e-6
    )


@pytest.mark.parametrize(
    "family",
    [gpk.NormalizedInverseGaussian, pytest.param(gpk.PoissonKingman, marks=pytest.mark.slow)],
)
def test_other_families_meet_the_mean(family):
    assert_allclose(gpk.match_prior(family, 80, 30, alpha=0.5).mean_blocks(80).eval(), 30)


@pytest.mark.parametrize(
    ("family", "target", "message"),
    [
        (gpk.NGG, {"mean": 3, "alpha": 0.5}, "between 7.95892 and 50 blocks, not 3"),
        (gpk.DirichletProcess, {"mean": 50}, "between 1 and 50 blocks"),
        (gpk.DirichletProcess, {"mean": np.nan}, "not nan"),
        (gpk.PitmanYor, {"mean": 25, "sd": 1}, r"sd from 3\.26187 to 24\.4949, not 1"),
        (gpk.NGG, {"mean": 25, "sd": 20}, r"sd from 3\.26187 to 10\.6973, not 20"),
        (gpk.NGG, {"mean": 25}, "one of sd and alpha"),
        (gpk.NGG, {"mean": 25, "alpha": 1.5}, "not a discount"),
        (gpk.NormalizedStable, {"mean": 25, "sd": 5}, "one parameter"),
        (gpk.PoissonKingman, {"mean": 25, "sd": 5}, "give alpha"),
    ],
)
def test_an_unreachable_target_gives_the_range(family, target, message):
    with pytest.raises(ValueError, match=message):
        gpk.match_prior(family, 50, **target)
