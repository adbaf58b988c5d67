"""The quick form of the sweep: seeded inputs over the whole range, judged by identities."""

import itertools

import numpy as np
import pytest

import pymc_gibbs_pk as gpk
from evidence import sweep
from pymc_gibbs_pk._kernels import blocks, ngg, pitman_yor, poisson_kingman, stirling
from pymc_gibbs_pk._ops import stable
from pymc_gibbs_pk._ops.native import evaluate

PROPOSALS = [np.nan, np.inf, -np.inf, -1.0, 0.0, 5e-324, 1e-300, 0.5, 1 - 1e-16, 1.0, 1e300]


@pytest.mark.parametrize("name", sweep.CHECKS)
def test_identities_hold(name):
    broken, _ = sweep.failures(name, 1000 if name == "ngg_forecast" else 10_000)
    assert broken.tolist() == []


@pytest.mark.parametrize("prior", [gpk.NGG, gpk.PitmanYor, gpk.PoissonKingman])
@pytest.mark.parametrize(("n", "k"), [(2, 1), (959, 473), (1e9, 1), (1e9, 1e9)])
def test_any_proposal_ends_and_a_valid_one_is_finite(prior, n, k):
    alpha, p = np.array(list(itertools.product(PROPOSALS, repeat=2))).T
    valid = np.array([prior.kernels.is_valid(*x) for x in zip(alpha, p, strict=True)])
    value, *partials = evaluate(blocks.log_pmf(prior.kernels), None, k - 1, 1, 1, n - 1, alpha, p)
    assert np.isfinite(value[valid]).all()
    assert np.isnan(value[~valid]).all()
    assert not np.any(np.array(partials)[:, ~valid])


def test_any_stable_proposal_ends():
    t, alpha, delta, gamma = inputs = np.array(list(itertools.product(PROPOSALS, repeat=4))).T
    with np.errstate(all="ignore"):
        valid = (alpha > 0) & (alpha < 1) & (delta > 0) & (gamma >= 0) & (delta * gamma < np.inf)
    results = [stable.LOG_DENSITY.evaluate(*inputs)[0]]
    results += [stable.LOG_TAIL.evaluate(upper, *inputs)[0] for upper in (0, 1)]
    for value in results:
        np.testing.assert_array_equal(np.isnan(value), ~valid | np.isnan(t))
    assert np.isnan(stable.QUANTILE.evaluate(*inputs)[0][~valid]).all()


@pytest.mark.parametrize("beta", [1e-300, 1e-3, 1, 1e3, 1e300])
def test_no_false_peak_as_alpha_falls(beta):
    """Far below its mode, the likelihood of Naegleria's k must only fall with α."""
    alpha = np.geomspace(1e-300, max(1e-3 / max(beta, 1), 1e-299), 300)
    value, d_alpha, _ = evaluate(ngg.log_weight, None, 959, 473, alpha, beta)
    assert (np.diff(value) > 0).all()
    assert (d_alpha > 0).all()


@pytest.mark.parametrize(
    ("kernel", "fixed", "point"),
    [
        (ngg.log_integral, (3,), (0.003, 0.001, 50.0)),
        (ngg.log_integral, (20,), (14.0, 0.7, 0.2)),
        (pitman_yor.log_weight, (50, 20), (0.3, 80.0)),
        (pitman_yor.log_weight, (5000, 20), (1e-3, 4.0)),
        (pitman_yor.log_stick_constant, (5,), (0.4, -0.3)),
        (pitman_yor.log_diversity_tail, (1,), (2.5, 0.4, 1.5)),
        (poisson_kingman.log_weight, (50, 20), (0.9, 3.0)),
        (poisson_kingman.log_weight, (50, 3), (0.95, 0.01)),
        (poisson_kingman.log_density_ratio, (), (-0.4, 0.6, 2.0)),
        (stirling.log_size_weight, (55,), (0.7,)),
        (stable.LOG_TAIL.kernel, (0,), (0.03, 0.3, 2.0, 5.0)),
        (stable.LOG_TAIL.kernel, (1,), (40.0, 0.9, 0.2, 0.5)),
        (stable.LOG_TAIL.kernel, (1,), (101.0, 0.5, 100.0, 1.0)),
        (stable.LOG_TAIL.kernel, (0,), (1e-3, 0.05, 3.0, 1e-3)),
    ],
)
def test_partials_match_differences(kernel, fixed, point):
    steps = 1e-6 * np.diag(point)
    above, below = (evaluate(kernel, None, *fixed, *(point + s).T)[0] for s in (steps, -steps))
    partials = evaluate(kernel, None, *fixed, *point)[1:]
    np.testing.assert_allclose(partials * point, (above - below) / 2e-6, rtol=1e-6, atol=1e-7)
