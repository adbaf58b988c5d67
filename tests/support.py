"""What several test files share."""

import numpy as np
from scipy import stats

import pymc_gibbs_pk as gpk

FALSE_ALARM = 1e-5  # of each statistical check; there are fewer than 200

PRIORS = [
    gpk.NGG(0.3, beta=4),
    gpk.NGG(0.85, beta=0.05),
    gpk.NormalizedInverseGaussian(1.5),
    gpk.NormalizedStable(0.6),
    gpk.PitmanYor(0.4, -0.2),
    gpk.DirichletProcess(2.5),
    gpk.PoissonKingman(0.6, total_mass=1.5, delta=1.2),
]


def set_partitions(n):
    """Every partition of n items, as labels numbered by first appearance."""
    rows = [(0,)]
    for _ in range(n - 1):
        rows = [(*row, label) for row in rows for label in range(max(row) + 2)]
    return np.array(rows)


def assert_frequencies(counts, probabilities):
    """A chi-squared test, with the rare outcomes pooled."""
    expected = probabilities * counts.sum()
    rare = expected < 10
    rare[np.argsort(expected)[: rare.sum() + 1]] = True
    counts, expected = (np.append(x[~rare], x[rare].sum()) for x in (counts, expected))
    assert stats.chisquare(counts, expected).pvalue > FALSE_ALARM


def assert_uniform(values):
    assert stats.kstest(values, "uniform").pvalue > FALSE_ALARM
