"""Forecasts are calibrated on populations that are simulated without the package."""

import numpy as np
import pymc as pm
import pytest
from scipy import stats
from scipy.special import gamma, gammainc, softmax

import pymc_gibbs_pk as gpk

N, M, POPULATIONS, DRAWS = 60, 240, 600, 200
ALPHA, THETA = (x.ravel() for x in np.meshgrid([0.2, 0.3, 0.4, 0.5], [0.5, 1.5, 4.0, 10.0]))


def population(rng, alpha, beta):
    """NGG weights from tempered stable jumps. The last is the dust: its draws are all new."""
    jumps = (rng.exponential(size=20_000).cumsum() * gamma(1 - alpha) / beta) ** (-1 / alpha)
    dust = alpha * beta * gammainc(1 - alpha, jumps[-1])
    masses = np.append(jumps[rng.exponential(size=len(jumps)) > jumps], dust)
    return masses / masses.sum()


def simulate(rng, family):
    """A sample, its coverage and its new species, for parameters drawn from the grid."""
    alpha, theta = rng.choice(np.column_stack([ALPHA, THETA]))
    weights = population(
        rng, alpha, theta / alpha if family is gpk.NGG else rng.gamma(theta / alpha)
    )
    labels = rng.choice(len(weights), N + M, p=weights)
    labels = np.where(labels == len(weights) - 1, -1 - np.arange(N + M), labels)
    seen = np.unique(labels[:N])
    new = len(np.unique(labels)) - len(seen)
    return gpk.Spectrum.from_labels(labels[:N]), weights[seen[seen >= 0]].sum(), new


def uniformity(rng, draws, truth):
    """The p-value of the randomised PIT, which counts the truth as one more draw."""
    below, ties = ((test(draws, truth)).sum(["chain", "draw"]) for test in (np.less, np.equal))
    pit = (below + rng.random(len(truth)) * (ties + 1)) / (draws.size / len(truth) + 1)
    return stats.kstest(pit, "uniform").pvalue


@pytest.mark.parametrize("family", [gpk.NGG, gpk.PitmanYor])
def test_forecasts_are_calibrated(fit_at, family):
    """Four tests at 1e-3: a false alarm in 250. The posterior over the grid is exact."""
    rng = np.random.default_rng(1)
    samples, coverage, new = zip(*(simulate(rng, family) for _ in range(POPULATIONS)), strict=True)
    batch, parameter = gpk.Spectrum.stack(samples), THETA / ALPHA if family is gpk.NGG else THETA
    posterior = softmax(family(ALPHA[:, None], parameter[:, None]).log_eppf(batch).eval(), axis=0)
    picks = np.stack([rng.choice(len(ALPHA), (1, DRAWS), p=p) for p in posterior.T], axis=-1)
    fit = fit_at(batch, ALPHA[picks], parameter[picks], family)
    forecast = fit.new_species([M // 4, M], rng).sel(m=M)
    assert uniformity(rng, forecast, np.array(new)) > 1e-3
    assert uniformity(rng, fit.coverage(rng), np.array(coverage)) > 1e-3
    # The test has power: the mean of the coverage is no forecast of it.
    assert uniformity(rng, 1 - fit.discovery_probability(), np.array(coverage)) < 1e-3


@pytest.mark.slow
def test_the_default_fit_is_calibrated_under_its_hyperpriors(real_backend):
    """Three tests at 1e-3: a false alarm in 330."""
    rng, count = np.random.default_rng(2), 400
    alpha, theta = rng.random(count), np.expm1(abs(rng.normal(0, 10, count)))
    labels = pm.draw(gpk.Partition.dist(gpk.NGG(alpha, theta=theta), 2000), random_seed=rng)
    batch = gpk.Spectrum.stack([gpk.Spectrum.from_labels(row[:500]) for row in labels])
    fit = gpk.fit_species(batch, chains=2, cores=1, random_seed=3, progressbar=False).thin(200)
    assert uniformity(rng, fit.record["alpha"], alpha) > 1e-3
    assert uniformity(rng, fit.record["beta"], theta / alpha) > 1e-3
    assert uniformity(rng, fit.new_species(1500, rng), labels.max(-1) + 1 - batch.k) > 1e-3
