"""Observed data, batches and small cases."""

import numpy as np
import pandas as pd
import pymc as pm
import pytest
from pymc.logprob.utils import ParameterValueError

import pymc_gibbs_pk as gpk

PRIOR = gpk.NGG(0.5, beta=1)
TABLE = pd.DataFrame([[5, 1, 1], [0, 70, 2], [1, 1, 1]], index=["a", "b", "c"])
BATCH = gpk.Spectrum.from_table(TABLE, species="columns")


def observed_logp(distribution, *args, **kwargs):
    with pm.Model() as model:
        distribution("y", *args, **kwargs)
    return model.logp(sum=False)[0].eval()


@pytest.mark.parametrize("alpha", [0.3, [0.3], [0.3, 0.5, 0.7]])
@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1)])
def test_a_batch_is_a_loop_over_rows(alpha, rows):
    together = observed_logp(gpk.BlockSizes, gpk.NGG(alpha, beta=2), observed=BATCH[rows])
    pairs = zip(np.broadcast_to(alpha, 3), BATCH[rows], strict=True)
    apart = [observed_logp(gpk.BlockSizes, gpk.NGG(a, beta=2), observed=x) for a, x in pairs]
    np.testing.assert_allclose(together, apart, rtol=1e-14)
    assert observed_logp(gpk.BlockSizes, PRIOR, observed=BATCH[:1]).shape == (1,)


def test_sample_names_become_coords():
    with pm.Model() as model:
        gpk.BlockSizes("y", PRIOR, observed=BATCH, dims="site")
        gpk.BlockSizes("z", PRIOR, observed=BATCH)
        with pytest.raises(ValueError, match="order"):
            gpk.BlockSizes("w", PRIOR, observed=BATCH[::-1], dims="site")
    assert model.coords["site"] == model.coords["z_sample"] == ("a", "b", "c")


def test_counts_above_int32_survive():
    prior, big = gpk.DirichletProcess(1), 3 * 10**9
    logp = observed_logp(gpk.BlockSizes, prior, observed=np.array([big, 1]))
    assert logp == pytest.approx(-np.log(big), abs=1e-12)  # Ewens: the product of 1 / size
    prior = gpk.NGG(0.99, beta=1)
    logp = observed_logp(gpk.NumBlocks, prior, 4 * 10**9, observed=np.array([big]))
    assert logp == pm.logp(gpk.NumBlocks.dist(prior, 4 * 10**9), big).eval() > -30


def test_partitions_take_any_labels():
    expected = PRIOR.log_eppf([2, 1, 1]).eval()
    for labels in list("baca"), [7, -1, 7, 3e9], pd.Series(list("xyzz"), dtype="category"):
        assert observed_logp(gpk.Partition, PRIOR, observed=labels) == pytest.approx(expected)
    batch = observed_logp(gpk.Partition, PRIOR, observed=np.array([list("baca"), list("aabc")]))
    np.testing.assert_allclose(batch, [expected, expected])


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: gpk.BlockSizes("y", PRIOR, observed=TABLE), "Spectrum.from_table"),
        (lambda: gpk.BlockSizes("y", PRIOR, observed=np.ones((3, 2))), "Spectrum.from_table"),
        (lambda: gpk.BlockSizes("y", PRIOR, observed=pm.Data("d", TABLE)), "Spectrum.from_table"),
        (lambda: gpk.BlockSizes("y", PRIOR, observed=[2, np.nan]), "missing"),
        (lambda: gpk.BlockSizes("y", PRIOR, n=4, observed=[2, 1]), "add up to 3"),
        (lambda: gpk.BlockSizes("y", PRIOR), "needs n"),
        (lambda: gpk.NumBlocks("y", PRIOR, 9, observed=[2.5]), "fractional"),
        (lambda: gpk.Partition("y", PRIOR, 9, observed=[1, 2]), "2 observed labels"),
        (lambda: gpk.Partition("y", PRIOR, [3, 4]), "one n"),
        (lambda: gpk.Partition("y", PRIOR, 10**9), "use BlockSizes"),
        (lambda: gpk.StickBreakingWeights("y", PRIOR, 2.5), "whole number"),
        (lambda: gpk.AlphaDiversity("y", gpk.DirichletProcess(1)), "no alpha-diversity"),
        (lambda: gpk.AlphaDiversity("y", gpk.PoissonKingman(0.5, 1, 1)), "not random"),
        (lambda: gpk.TemperedStable("y", 0.5, delta=1, sigma=1), "either"),
    ],
)
def test_mistakes_are_named(build, cause):
    with pm.Model(), pytest.raises(ValueError, match=cause):
        build()


def test_latent_block_sizes_are_refused_by_mcmc():
    with pm.Model():
        gpk.BlockSizes("y", PRIOR, n=5)
        with pytest.raises(ValueError, match="latent Partition"):
            pm.sample()


@pytest.mark.parametrize(
    ("form", "name"), [({"mu": -1, "sigma": 1}, "mu"), ({"mu": 1, "sigma": 0}, "sigma")]
)
def test_invalid_moments_are_named(form, name):
    with pytest.raises(ParameterValueError, match=name):
        pm.logp(gpk.TemperedStable.dist(0.5, **form), 1).eval()


@pytest.mark.parametrize(
    ("alpha", "t", "expected"), [(0.9, 0.4, -143.0437627996), (0.99, 1000, -18.353850300986)]
)
def test_standard_stable_tails(alpha, t, expected):
    logp = pm.logp(gpk.TemperedStable.dist(alpha, 2**-alpha, 0), t).eval()
    assert logp == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("c", [1e-9, 1e9])
def test_a_change_of_units(c):
    alpha, t = 0.7, np.array([0.3, 2, 40])
    scaled = pm.logp(gpk.TemperedStable.dist(alpha, 1.5 * c**alpha, 0.4 * c**-alpha), c * t)
    plain = pm.logp(gpk.TemperedStable.dist(alpha, 1.5, 0.4), t)
    np.testing.assert_allclose(scaled.eval(), plain.eval() - np.log(c), rtol=1e-12)


def test_moments_are_those_of_the_laplace_exponent():
    law, h = (0.6, 1.5, 0.8), 1e-4
    zero, one, two = gpk.TemperedStable.laplace_exponent([0, h, 2 * h], *law).eval()
    assert zero == 0
    assert gpk.TemperedStable.mean(*law).eval() == pytest.approx((4 * one - two) / (2 * h))
    assert gpk.TemperedStable.variance(*law).eval() == pytest.approx(
        (2 * one - two) / h**2, rel=1e-3
    )
    assert gpk.TemperedStable.laplace_exponent(4, 1 / 3, 1.5, 0).eval() == pytest.approx(3)


@pytest.mark.parametrize("column", [pd.DataFrame, lambda x: np.array(x)[:, None]])
def test_a_column_of_labels_is_one_sample(column):
    logp = observed_logp(gpk.Partition, PRIOR, observed=column(list("aabc")))
    np.testing.assert_allclose(logp, -2.780279619264, strict=True)


def test_a_table_of_labels_is_refused():
    with pytest.raises(ValueError, match="ambiguous"):
        observed_logp(gpk.Partition, PRIOR, observed=TABLE)


def test_logp_takes_a_spectrum():
    logp = pm.logp(gpk.BlockSizes.dist(PRIOR, BATCH.n), BATCH).eval()
    np.testing.assert_allclose(logp, observed_logp(gpk.BlockSizes, PRIOR, observed=BATCH))


def test_names_that_overlap_a_coordinate_must_agree_with_it():
    with pm.Model(coords={"site": list("bcd")}), pytest.raises(ValueError, match="order"):
        gpk.BlockSizes("y", PRIOR, observed=BATCH, dims="site")
