"""The density, gradient and draws of `Clustered`. See `FALSE_ALARM` for the statistical checks."""

import mpmath
import numpy as np
import pandas as pd
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pymc.logprob.utils import ParameterValueError
from scipy import stats

import pymc_gibbs_pk as gpk
from pymc_gibbs_pk._kernels.jit import compiled
from pymc_gibbs_pk.mixtures._kernels import lanes
from tests.mixtures.exact import CASES, NORMAL, POISSON, SCALE, WISHART, mixture
from tests.support import assert_frequencies, assert_uniform

LABELS = np.array([0, 1, 0, 2, 1, 0, 0, 3])
PRIOR = gpk.NGG(0.3, beta=2)
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def logp(component, y, labels=LABELS):
    return pm.logp(gpk.Clustered.dist(labels, component), y)


@each_case
def test_logp(case):
    expected = case.log_likelihoods([LABELS])[0]
    assert_allclose(logp(case.component, case.y).eval(), expected, rtol=1e-12)
    assert_allclose(logp(case.component, case.y, list("xbxcbxxa")).eval(), expected, rtol=1e-12)


@each_case
def test_gradient(case):
    values = [np.asarray(x, dtype=float) for x in (*case.hyper, case.y)]
    inputs = [pt.tensor(shape=x.shape) for x in values]
    value = logp(case.kind(*inputs[:-1]), case.y if case is POISSON else inputs[-1])
    wrt = inputs[:-1] if case is POISSON else inputs
    gradients = pytensor.function(inputs, pytensor.grad(value, wrt), on_unused_input="ignore")
    for i, gradient in enumerate(gradients(*values)):
        step = 1e-6 * np.random.default_rng(i).normal(size=gradient.shape)
        step = step + step.T if step.shape == SCALE.shape else step
        ends = [[*values[:i], values[i] + x, *values[i + 1 :]] for x in (step, -step)]
        up, down = (case._replace(hyper=x[:-1], y=x[-1]).log_likelihoods([LABELS]) for x in ends)
        assert_allclose((gradient * step).sum(), (up - down) / 2, rtol=1e-6)


def test_batches_broadcast():
    labels, b = np.stack([LABELS, LABELS * 0]), np.array([[0.5], [1.0], [2.0]])
    component = gpk.NormalInverseGamma(0.3, 0.4, 1.7, b)
    expected = [NORMAL._replace(hyper=(0.3, 0.4, 1.7, x)).log_likelihoods(labels) for x in b[:, 0]]
    assert_allclose(logp(component, NORMAL.y, labels).eval(), expected)
    assert pm.draw(gpk.Clustered.dist(labels, component)).shape == (3, 2, 8)
    assert pm.draw(gpk.Clustered.dist(LABELS, WISHART.component, size=5)).shape == (5, 8, 3)


@pytest.mark.parametrize("mu", [0.0, 1e9])
def test_data_far_from_zero_keep_their_digits(mu):
    y, (kappa, nu) = 1e9 + WISHART.y, WISHART.hyper[1:3]
    with mpmath.workdps(60):
        centred, scale = mpmath.matrix(y.tolist()) - mu, mpmath.matrix(SCALE.tolist())
        total = mpmath.ones(1, 8) * centred
        after = scale + centred.T * centred - total.T * total / (mpmath.mpf(kappa) + 8)
        log_ratio = float(mpmath.log(mpmath.det(after) / mpmath.det(scale)))
    at_mu = WISHART._replace(hyper=(0, kappa, nu, SCALE), y=0 * y).log_likelihoods([0 * LABELS])
    value = logp(gpk.NormalInverseWishart(mu, kappa, nu, SCALE), y, 0 * LABELS).eval()
    assert_allclose(value, at_mu - (nu + 8) / 2 * log_ratio, rtol=1e-12 if mu else 1e-7)


def test_normal_draws():
    """Any projection is a Student t: alone, and given another member of its cluster."""
    mu, kappa, nu, scale = WISHART.hyper
    y = pm.draw(gpk.Clustered.dist([0, 0, 1], WISHART.component, size=5000), random_seed=1)
    for direction in [*np.eye(3), np.array([1.0, -2.0, 1.5])]:
        (first, second, third), df = ((y - mu) @ direction).T, nu - 2
        spread, shrink = direction @ scale @ direction, kappa / (kappa + 1)
        alone = stats.t(df, 0, np.sqrt(spread / shrink / df))
        after = (spread + shrink * first**2) * (kappa + 2) / (kappa + 1) / (df + 1)
        assert_uniform(alone.cdf(first))
        assert_uniform(stats.t(df + 1, first / (kappa + 1), np.sqrt(after)).cdf(second))
        assert_uniform((alone.cdf(first) - alone.cdf(third)) % 1)


def test_count_draws():
    y = pm.draw(gpk.Clustered.dist([0, 0], POISSON.component, size=10_000), random_seed=1)
    assert y.dtype == np.int64
    total = stats.nbinom(1.3, 0.4 / 2.4).pmf(np.arange(200))  # of two that share a rate
    assert_frequencies(np.bincount(y.sum(axis=1), minlength=200), total / total.sum())


def test_values_outside_the_support():
    assert logp(POISSON.component, POISSON.y - 1).eval() == -np.inf
    assert logp(NORMAL.component, NORMAL.y + np.inf).eval() == -np.inf


@pytest.mark.parametrize(
    ("case", "position", "value", "message"),
    [
        (NORMAL, 0, np.nan, "mu is finite"),
        (NORMAL, 1, 0, "kappa > 0"),
        (NORMAL, 2, -1, "a > 0"),
        (POISSON, 1, np.inf, "b > 0"),
        (WISHART, 2, 2, "nu > d - 1"),
        (WISHART, 3, np.triu(SCALE), "symmetric"),
        (WISHART, 3, np.ones((3, 3)), "positive definite"),
    ],
)
def test_bad_hyperparameters(case, position, value, message):
    case = case._replace(hyper=(*case.hyper[:position], value, *case.hyper[position + 1 :]))
    with pytest.raises(ParameterValueError, match=message):
        logp(case.component, case.y).eval()
    with pytest.raises(ValueError, match=message):
        pm.sample(model=mixture(PRIOR, 8, case))


@pytest.mark.parametrize(
    ("case", "y", "message"),
    [
        (NORMAL, [1, np.nan, 2], "missing"),
        (NORMAL, pd.Series([1, None, 2], dtype="Int64"), "missing"),
        (NORMAL, np.ma.masked_equal([1, 0, 2], 0), "missing"),
        (NORMAL, [1, np.inf, 2], "finite"),
        (NORMAL, ["1", "2", "3"], "real numbers"),
        (NORMAL, [], "empty"),
        (NORMAL, [1, 2], r"shape \(3,\)"),
        (NORMAL, np.ones((3, 2)), "use NormalInverseWishart"),
        (WISHART, np.ones((3, 2)), r"shape \(n, 3\)"),
        (WISHART, np.ones(3), r"shape \(3, 3\)"),
        (WISHART, [[1, 2, 3], [1, 2]], "same number of columns"),
        (POISSON, [1, 2.5, 3], "counts"),
        (POISSON, [1, -2, 3], "counts"),
        (POISSON, [1e12, 1, 1], "total at most"),
    ],
)
def test_bad_data(case, y, message):
    with pm.Model(), pytest.raises(ValueError, match=message):
        gpk.Clustered("y", gpk.Partition("z", PRIOR, 3), case.component, observed=y)


def test_bad_arguments():
    with pytest.raises(TypeError, match="takes a Partition"):
        gpk.Clustered.dist(PRIOR, NORMAL.component)
    with pytest.raises(TypeError, match="takes a component"):
        gpk.Clustered.dist(LABELS, pm.Normal.dist())
    with pytest.raises(ValueError, match="must be a matrix"):
        gpk.NormalInverseWishart([0, 0], 1, 4, [1, 1])
    with pytest.raises(ValueError, match="mu length d"):
        gpk.NormalInverseWishart([0, 0], 1, 4, SCALE)


@pytest.mark.parametrize("case", [POISSON, NORMAL._replace(y=POISSON.y)], ids=["poisson", "normal"])
@pytest.mark.parametrize(
    "form",
    [list, pd.Series, pd.DataFrame, np.uint8, np.float32, lambda y: pm.Data("data", y)],
    ids=["list", "series", "frame", "uint8", "float32", "shared"],
)
def test_data_as_users_hold_them(case, form):
    with pm.Model() as model:
        gpk.Clustered("y", LABELS, case.component, observed=form(case.y))
    assert_allclose(model.logp().eval(), case.log_likelihoods([LABELS])[0], rtol=1e-12)


def test_counts_beyond_int32():
    case = POISSON._replace(hyper=(2.0, 1e-9), y=POISSON.y + 3 * 10**9)
    with pm.Model() as model:
        gpk.Clustered("y", LABELS, case.component, observed=case.y)
    assert_allclose(model.logp().eval(), case.log_likelihoods([LABELS])[0], atol=1e-3)


def test_vectorised_elementary_functions():
    x = np.concatenate([[0.0], np.geomspace(1e-300, 1e300, 3000), np.linspace(0, 5, 3000)])
    assert_allclose([compiled(lanes.log1p)(v) for v in x], np.log1p(x), rtol=1e-15)
    x = -x[x <= 700]
    assert_allclose([compiled(lanes.exp)(v) for v in x], np.exp(x), rtol=1e-15)


def test_counts_above_int32_survive_in_a_data_container():
    counts, component = [3e9, 3e9 + 1], gpk.GammaPoisson(1, 1e-9)
    with pm.Model() as model:
        gpk.Clustered("held", [0, 0], component, observed=pm.Data("data", counts))
        gpk.Clustered("literal", [0, 0], component, observed=counts)
    held, literal = (term.eval() for term in model.logp(sum=False))
    assert held == literal > -100
