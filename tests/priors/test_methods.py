"""Each prior's methods against enumeration and against each other."""

import mpmath as mp
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from pymc.logprob.utils import ParameterValueError

import pymc_gibbs_pk as gpk
from tests.support import PRIORS, set_partitions

every_prior = pytest.mark.parametrize("prior", PRIORS, ids=repr)


@every_prior
def test_the_eppf_sums_to_one(prior):
    for n in range(1, 9):
        labels = set_partitions(n)
        logp = pm.logp(gpk.Partition.dist(prior, n), labels).eval()
        assert np.exp(logp).sum() == pytest.approx(1, abs=1e-11)
    by_k = np.bincount(labels.max(axis=1), np.exp(logp))
    pmf = np.exp(pm.logp(gpk.NumBlocks.dist(prior, n), np.arange(1, n + 1)).eval())
    np.testing.assert_allclose(pmf, by_k, rtol=1e-10)


@every_prior
@pytest.mark.parametrize(("n", "k", "m"), [(1, 1, 4000), (30, 9, 300)])
def test_moments_and_tails_match_the_pmf(prior, n, k, m):
    j, law = np.arange(m + 1), gpk.NewBlocks.dist(prior, n, k, m)
    logp = pm.logp(law, j).eval()
    pmf = np.exp(logp)
    assert pmf.sum() == pytest.approx(1, abs=1e-10)
    assert prior.expected_new_blocks(n, k, m).eval() == pytest.approx(pmf @ j, rel=1e-9)
    after = pmf @ np.exp((prior.log_v(n + m + 1, k + j + 1) - prior.log_v(n + m, k + j)).eval())
    assert prior.discovery_probability(n, k, m).eval() == pytest.approx(after, rel=1e-9)
    if n == 1:
        variance = pmf @ (j - pmf @ j) ** 2
        assert prior.variance_blocks(m + 1).eval() == pytest.approx(variance, rel=1e-8)
    cuts = np.array([0, 3, int(pmf @ j), m // 2, m - 1])
    lower, upper = np.logaddexp.accumulate(logp), np.logaddexp.accumulate(logp[::-1])[::-1]
    np.testing.assert_allclose(pm.logcdf(law, cuts).eval(), lower[cuts], rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(pm.logccdf(law, cuts).eval(), upper[cuts + 1], rtol=1e-9, atol=1e-9)


@every_prior
def test_the_prediction_rule_is_a_ratio_of_eppfs(prior):
    sizes = np.array([5, 0, 1, 2])
    old, new = (x.eval() for x in prior.prediction_rule(sizes))
    after = [[6, 1, 2], [5, 2, 2], [5, 1, 3], [5, 1, 2, 1]]
    ratios = [np.exp((prior.log_eppf(x) - prior.log_eppf(sizes)).eval()) for x in after]
    np.testing.assert_allclose([*old, new], [ratios[0], 0, *ratios[1:]], rtol=1e-10)


def test_the_prediction_rule_keeps_its_digits_when_every_draw_is_new():
    old, _ = gpk.DirichletProcess(1e14).prediction_rule([3, 1])
    np.testing.assert_allclose(old.eval(), np.array([3, 1]) / (1e14 + 4), rtol=1e-12)


@pytest.mark.parametrize("family", [gpk.NGG, gpk.PitmanYor, gpk.PoissonKingman])
@pytest.mark.parametrize(
    "method",
    [
        lambda prior: prior.log_eppf([15, 2, 2, 1]),
        lambda prior: prior.prediction_rule([5, 1])[0][0],
        lambda prior: prior.mean_blocks(200),
        lambda prior: prior.variance_blocks(200),
        lambda prior: prior.discovery_probability(20, 6, 50),
    ],
    ids=["log_eppf", "prediction_rule", "mean", "variance", "discovery"],
)
def test_methods_are_differentiable(family, method):
    x, point = pt.dvector(), np.array([0.45, 1.6])
    value = method(family.from_parameters(x[0], x[1]))
    slopes = [
        (value.eval({x: point + h}) - value.eval({x: point - h})) / 2e-4 for h in 1e-4 * np.eye(2)
    ]
    np.testing.assert_allclose(pt.grad(value, x).eval({x: point}), slopes, rtol=1e-5)


def test_the_gradient_at_beta_zero_is_one_sided():
    beta = pt.dscalar()
    value = gpk.NGG(0.3, beta).log_v(20, np.array([1, 5]))
    slopes = (value.eval({beta: 1e-7}) - value.eval({beta: 0})) / 1e-7
    np.testing.assert_allclose(pt.jacobian(value, beta).eval({beta: 0}), slopes, rtol=1e-4)


def test_the_three_forms_agree():
    forms = {"beta": 6}, {"delta": 4, "gamma": 1.5}, {"theta": 1.8}
    values = [gpk.NGG(0.3, **form).log_v(100, 20).eval() for form in forms]
    np.testing.assert_allclose(values, values[0], rtol=1e-14)
    stable = [gpk.NGG(0.3, delta=2, gamma=0), gpk.NGG(0.3, theta=0), gpk.PitmanYor(0.3, 0)]
    values = [prior.log_v(100, 20).eval() for prior in stable]
    np.testing.assert_allclose(values, gpk.NormalizedStable(0.3).log_v(100, 20).eval(), rtol=1e-14)


@pytest.mark.parametrize(
    "form", [{}, {"delta": 1}, {"beta": 1, "theta": 1}, {"beta": 1, "gamma": 1}]
)
def test_exactly_one_form(form):
    with pytest.raises(ValueError, match="exactly one"):
        gpk.NGG(0.5, **form)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: gpk.NGG(1, beta=1), "alpha"),
        (lambda: gpk.NGG(np.nan, beta=1), "alpha"),
        (lambda: gpk.NGG(-0.5, theta=1), "alpha"),
        (lambda: gpk.NGG(0.5, beta=-1), "beta"),
        (lambda: gpk.NGG(0.5, beta=np.inf), "beta"),
        (lambda: gpk.NGG(0.5, delta=-1, gamma=-1), "delta"),
        (lambda: gpk.NGG(0.5, delta=1, gamma=-1), "gamma"),
        (lambda: gpk.NGG(0.5, theta=-1), "theta"),
        (lambda: gpk.PitmanYor(0.5, -0.5), "theta"),
        (lambda: gpk.DirichletProcess(0), "theta"),
        (lambda: gpk.PoissonKingman(0.5, 0, 1), "total_mass"),
        (lambda: gpk.PoissonKingman(0.5, 1, 0), "delta"),
    ],
)
def test_an_invalid_parameter_is_named(make, name):
    with pytest.raises(ParameterValueError, match=name):
        make().log_v(5, 2).eval()


@pytest.mark.parametrize(
    ("n", "k", "m"), [(3, 4, 0), (3, 0, 0), (3.5, 1, 0), (3, 1, -1), (3, 1, 1e16)]
)
def test_impossible_counts_are_refused(n, k, m):
    with pytest.raises(ParameterValueError, match="n >= k >= 1"):
        gpk.NGG(0.5, beta=1).expected_new_blocks(n, k, m).eval()


@pytest.mark.parametrize("n", [5000, 10**9])
@pytest.mark.parametrize(
    ("alpha", "theta"), [(0.99968, 0.0042), (0.99387, 3.186), (0.9, -0.8), (0.3, 2e3), (1e-3, 1e9)]
)
def test_pitman_yor_variance_against_its_closed_form(n, alpha, theta):
    """From the first two rising moments of θ / α + K_n."""
    with mp.workdps(60):
        a, t = mp.mpf(alpha), mp.mpf(theta)
        first, second = (mp.rf(t / a, r) * mp.rf(t + r * a, n) / mp.rf(t, n) for r in (1, 2))
        truth = float(second - first - first**2)
    assert gpk.PitmanYor(alpha, theta).variance_blocks(n).eval() == pytest.approx(truth, rel=1e-6)
