"""Small mixtures solved by enumeration, with marginal likelihoods from textbook formulas."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pymc as pm
from scipy import special, stats

import pymc_gibbs_pk as gpk
from tests.support import assert_frequencies, set_partitions

QUIET = {"progressbar": False, "quiet": True, "compute_convergence_checks": False, "cores": 1}


def normal_marginal(y, mu, kappa, a, b):
    shape = b / a * (np.eye(len(y)) + 1 / kappa)
    return stats.multivariate_t(np.full(len(y), mu), shape, df=2 * a).logpdf(y)


def wishart_marginal(y, mu, kappa, nu, scale):
    (m, d), mean = y.shape, y.mean(axis=0)
    after = scale + (y - mean).T @ (y - mean)
    after += kappa * m / (kappa + m) * np.outer(mean - mu, mean - mu)
    return (
        special.multigammaln((nu + m) / 2, d)
        - special.multigammaln(nu / 2, d)
        + nu / 2 * np.linalg.slogdet(scale)[1]
        - (nu + m) / 2 * np.linalg.slogdet(after)[1]
        + d / 2 * (np.log(kappa / (kappa + m)) - m * np.log(np.pi))
    )


def poisson_marginal(y, a, b):
    rates = b + np.arange(len(y))
    return stats.nbinom(a + np.cumsum(y) - y, rates / (rates + 1)).logpmf(y).sum()


MARGINALS = {
    gpk.NormalInverseGamma: normal_marginal,
    gpk.NormalInverseWishart: wishart_marginal,
    gpk.GammaPoisson: poisson_marginal,
}


class Case(NamedTuple):
    kind: type
    hyper: tuple
    y: np.ndarray

    @property
    def component(self):
        return self.kind(*self.hyper)

    def head(self, n):
        return self._replace(y=self.y[:n])

    def log_likelihoods(self, partitions):
        @cache
        def marginal(members):
            return MARGINALS[self.kind](self.y[list(members)], *self.hyper)

        return np.array(
            [sum(marginal(tuple(np.flatnonzero(z == j))) for j in set(z)) for z in partitions]
        )


SCALE = np.array([[1.0, 0.4, -0.2], [0.4, 2.0, 0.3], [-0.2, 0.3, 1.5]])
NORMAL = Case(
    gpk.NormalInverseGamma, (0.3, 0.4, 1.7, 0.8), np.array([-1.5, 0.9, -1.1, 2.4, 0.9, 0, 3, -2])
)
WISHART = Case(
    gpk.NormalInverseWishart,
    (np.array([0.2, -0.1, 0.4]), 0.6, 3.5, SCALE),
    np.random.default_rng(0).normal(size=(8, 3)),
)
POISSON = Case(gpk.GammaPoisson, (1.3, 0.4), np.array([0, 7, 1, 4, 0, 12, 3, 3]))
CASES = {"normal": NORMAL, "wishart": WISHART, "poisson": POISSON}


def log_joint(prior, n, *cases):
    """Every partition of n items, and its log joint density with each case's first n points."""
    partitions = set_partitions(n)
    total = pm.logp(gpk.Partition.dist(prior, n), partitions).eval()
    return partitions, total + sum(case.head(n).log_likelihoods(partitions) for case in cases)


def mixture(prior, n, *cases):
    with pm.Model() as model:
        z = gpk.Partition("z", prior, n)
        for name, case in zip("yxw", cases, strict=False):
            gpk.Clustered(name, z, case.component, observed=case.y[:n])
    return model


def run(step, point, draws):
    """The labels z after each step."""
    return np.array([(point := step.step(point)[0])["z"] for _ in range(draws)])


def assert_follows(draws, partitions, log_weights):
    """The draws must be nearly independent. Labels that are not in order raise a KeyError."""
    index = {tuple(z): i for i, z in enumerate(partitions)}
    counts = np.bincount([index[tuple(z)] for z in draws], minlength=len(partitions))
    assert_frequencies(counts, special.softmax(log_weights))
