"""Rarefaction, the frequency check and the hold-out, against enumeration and exact arithmetic."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import gammaln, poch

import pymc_gibbs_pk as gpk
from pymc_gibbs_pk.species.frequencies import frequency_moments
from pymc_gibbs_pk.species.subsampling import split

HUGE = gpk.Spectrum.from_frequencies({1: 3 * 10**9, 2: 10**9, 700: 10**5, 10**9: 2})


def test_rarefaction_is_the_mean_over_all_subsets(fit_at):
    labels = "aaaabbcd"
    means = [np.mean([len(set(x)) for x in combinations(labels, size)]) for size in range(9)]
    fit = fit_at(gpk.Spectrum.from_labels(list(labels)))
    assert_allclose(fit.rarefaction(range(9)), means, rtol=1e-12)


@pytest.mark.parametrize("size", [1, 2, 50, 10**5, 3 * 10**5, 10**8, 5 * 10**9])
def test_rarefaction_keeps_its_digits_at_large_n(fit_at, size):
    spectrum = gpk.Spectrum.from_frequencies({1: 3 * 10**9, 2: 10**9, 700: 10**6})
    missed = [
        Fraction(math.perm(spectrum.n - size, r), math.perm(spectrum.n, r)) for r in (1, 2, 700)
    ]
    exact = sum(int(m) * (1 - p) for m, p in zip(spectrum.multiplicities, missed, strict=True))
    assert_allclose(fit_at(spectrum).rarefaction(size), float(exact), rtol=1e-9)


def test_a_long_rarefaction_curve(fit_at):
    fit, size = fit_at(gpk.Spectrum.from_frequencies({1: 10**6, 2: 10**5})), np.arange(600_000)
    missed = 1 - size / 1.2e6
    exact = 1.1e6 - 1e6 * missed - 1e5 * missed * (1 - size / (1.2e6 - 1))
    assert_allclose(fit.rarefaction(size), exact, rtol=1e-9)


def integer_partitions(n, k, least=1):
    if k == 1:
        yield (n,)
        return
    for first in range(least, n // k + 1):
        yield from ((first, *rest) for rest in integer_partitions(n - first, k - 1, first))


@pytest.mark.parametrize(("n", "k"), [(1, 1), (6, 1), (6, 2), (6, 6), (20, 7), (45, 5)])
@pytest.mark.parametrize("alpha", [0.0, 0.4, 0.99])
def test_frequency_moments_by_enumeration(n, k, alpha):
    size = np.arange(1, n + 3)
    counts = np.array([np.bincount(x, minlength=n + 3)[1:] for x in integer_partitions(n, k)])
    log_factor = np.log(poch(1 - alpha, size - 1)) - gammaln(size + 1)
    weights = np.exp(counts @ log_factor - gammaln(counts + 1).sum(-1))
    mean = np.average(counts, 0, weights)
    expected = mean, np.average((counts - mean) ** 2, 0, weights)
    assert_allclose(frequency_moments(np.array(n), np.array(k), size, alpha), expected, atol=1e-9)


def test_frequency_moments_at_large_k_reach_their_normal_limit():
    """Sizes are then independent draws from a tilted law, conditioned on their sum."""
    size, alpha, k = np.arange(1, 200), 0.7, 3e8
    law = np.exp(gammaln(size - alpha) - gammaln(size + 1)) * 0.7**size
    law /= law.sum()
    offset = size - law @ size
    variance = k * law * (1 - law - law * offset**2 / (law @ offset**2))
    result = frequency_moments(np.round(k * law @ size), np.array(k), size[:12], alpha)
    assert_allclose(result[0], k * law[:12], rtol=1e-5)
    assert_allclose(result[1], variance[:12], rtol=5e-3)


def test_the_frequency_check_passes_a_fit_and_fails_a_misfit(fit_at, genes):
    check = fit_at(genes).frequency_check(4)
    assert_array_equal(check["observed"], [346, 57, 19, 12])
    assert ((check["lower"] <= check["observed"]) & (check["observed"] <= check["upper"])).all()
    assert_allclose(check["upper"] - check["lower"], 3.92 * check["sd"], atol=1.5)
    assert fit_at(genes, 0, 369, gpk.DirichletProcess).frequency_check(1)["upper"] < 346


@pytest.mark.parametrize("counts", [[1] * 5, [3], [2, 1]])
def test_a_band_that_n_and_k_determine_is_a_point(fit_at, counts):
    check = fit_at(gpk.Spectrum.from_abundances(counts)).frequency_check(4)
    assert_array_equal(check["lower"], check["observed"])
    assert_array_equal(check["upper"], check["observed"])


def test_a_split_keeps_each_draw_independently():
    """Sizes 2 and 9 take the two branches. Two tests at 1e-4: a false alarm in 5,000."""
    rng, found = np.random.default_rng(1), Counter()
    sample = gpk.Spectrum.from_frequencies({2: 30, 9: 8})
    missed = np.zeros(2, int)
    for _ in range(500):
        kept, lost = split(rng, sample, 0.3)
        assert kept.k + lost.sum() == sample.k
        found.update(dict(zip(kept.sizes, kept.multiplicities, strict=True)))
        missed += lost
    expected = 500 * (
        30 * stats.binom(2, 0.3).pmf(range(7)) + 8 * stats.binom(9, 0.3).pmf(range(7))
    )
    observed = np.array([missed.sum(), *(found[size] for size in range(1, 7))])
    assert stats.chi2.sf(((observed - expected) ** 2 / expected).sum(), 7) > 1e-4
    assert stats.binomtest(missed[1], 4000, 0.7**9).pvalue > 1e-4


def test_a_holdout_ends_at_the_whole_sample(fit_at, libraries):
    for spectrum in (libraries, HUGE):
        result = gpk.holdout(spectrum, 0.25, fit=fit_at, random_seed=1)
        end = result.isel(point=-1)
        assert_array_equal(end["n"] + end["m"], spectrum.n)
        assert_array_equal(end["k"] + end["observed"], spectrum.k)
        assert_allclose(end["n"], 0.25 * spectrum.n, rtol=0.3)


def test_a_holdout_exposes_a_wrong_prior(fit_at, genes):
    good = gpk.holdout(genes, 0.3, fit=fit_at, random_seed=1, draws=1000)
    wrong = {"alpha": 0, "parameter": 150, "family": gpk.DirichletProcess, "draws": 1000}
    assert gpk.holdout(genes, 0.3, fit=fit_at, random_seed=1, **wrong)["p_value"] < 0.01
    assert good["p_value"] > 0.01  # a false alarm in 100


def test_a_bad_holdout_is_refused(fit_at, genes):
    with pytest.raises(ValueError, match="fraction must"):
        gpk.holdout(genes, 50)
    with pytest.raises(ValueError, match="too small to split"):
        gpk.holdout([1])
    with pytest.raises(ValueError, match="that it is given"):
        gpk.holdout(genes, fit=lambda _: fit_at(genes))


def test_a_holdout_warns_of_missing_singletons(fit_at):
    with pytest.warns(UserWarning, match="no singletons"):
        gpk.holdout([2] * 30 + [9], fit=fit_at, random_seed=1)
