"""Every high-precision table, through the public interface, at the documented bounds."""

from pathlib import Path

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest

import pymc_gibbs_pk as gpk

TABLES = Path(__file__).parent / "reference" / "tables"


def table(name):
    return np.genfromtxt(TABLES / f"{name}.csv", delimiter=",", names=True)


def with_gradients(build, *arrays):
    inputs = [pt.dvector() for _ in arrays]
    value = build(*inputs)
    return pytensor.function(inputs, [value, *pt.grad(value.sum(), inputs)])(*arrays)


def assert_within(got, reference, relative, absolute=0.0):
    """The bound is relative * max(1, |reference|) + absolute. Empty cells have no reference."""
    excess = abs(got - reference) / (relative * np.maximum(1, abs(reference)) + absolute)
    excess = excess[~np.isnan(reference)]
    print(f"{excess.size} rows, worst error {excess.max():.1e} of the bound")
    np.testing.assert_array_less(excess, 1)


def assert_close(got, reference, relative):
    assert_within(got, reference, 0.0, relative * abs(reference) + 1e-300)


@pytest.mark.parametrize(
    ("name", "column", "relative", "build"),
    [
        ("log_v", "log_v", 1e-11, lambda prior, n, k: prior.log_v(n, k)),
        ("blocks", "log_pmf", 1e-10, lambda prior, n, k: pm.logp(gpk.NumBlocks.dist(prior, n), k)),
    ],
)
def test_weights_and_block_counts(name, column, relative, build):
    rows = table(name)
    n, k, alpha, beta = (rows[x] for x in ("n", "k", "alpha", "beta"))
    value, d_alpha, d_beta = with_gradients(lambda a, b: build(gpk.NGG(a, b), n, k), alpha, beta)
    size, scale = k * np.log(n + 1), alpha * (1 - alpha)
    assert_within(value, rows[column], relative, 2e-14 * size)
    assert_within(d_alpha * scale, rows["d_alpha"] * scale, 1e-8, 5e-12 * size)
    assert_within(d_beta * beta, rows["d_beta"] * beta, 1e-8, 5e-12 * size)


def test_stirling_numbers():
    rows = table("blocks")
    value = gpk.log_stirling(rows["n"], rows["k"], rows["alpha"]).eval()
    assert_within(value, rows["log_stirling"], 1e-10, 2e-14 * rows["k"] * np.log(rows["n"] + 1))


@pytest.mark.parametrize("repeats", [1, 200], ids=["alone", "interpolated"])
def test_tempered_stable_density(repeats):
    rows = np.repeat(table("tempered_stable"), repeats)
    t, alpha, delta, gamma = inputs = [rows[x] for x in ("t", "alpha", "delta", "gamma")]
    value, *slopes = with_gradients(
        lambda t, *law: pm.logp(gpk.TemperedStable.dist(*law), t), *inputs
    )
    references = [rows[x] for x in ("d_t", "d_alpha", "d_delta", "d_gamma")]
    conditioning = np.nansum(abs(np.array([t, np.ones_like(t), delta, gamma]) * references), 0)
    assert_within(value, rows["logpdf"], 1e-10, 1e-13 * conditioning)
    scales = t, alpha * (1 - alpha), delta, gamma
    for slope, reference, scale in zip(slopes, references, scales, strict=True):
        assert_within(slope * scale, reference * scale, 1e-7, 1e-9 * conditioning)


def test_tempered_stable_tails_and_quantiles():
    rows = table("tempered_stable_cdf")
    law = gpk.TemperedStable.dist(rows["alpha"], rows["delta"], rows["gamma"])
    assert_within(pm.logcdf(law, rows["t"]).eval(), rows["logcdf"], 1e-9)
    assert_within(pm.logccdf(law, rows["t"]).eval(), rows["logccdf"], 1e-9)
    exact = (rows["logcdf"] > -700) & (rows["logccdf"] > -5)  # where a float can hold p
    quantiles = pm.icdf(law, np.exp(rows["logcdf"])).eval()
    np.testing.assert_allclose(quantiles[exact], rows["t"][exact], rtol=1e-8)


def test_moments():
    rows = table("blocks_moments")
    prior = gpk.NGG(rows["alpha"], rows["beta"])
    assert_close(prior.mean_blocks(rows["n"]).eval(), rows["mean"], 1e-8)
    assert_close(prior.variance_blocks(rows["n"]).eval(), rows["variance"], 1e-6)


def test_forecasts():
    rows = table("new_blocks")
    prior, state = gpk.NGG(rows["alpha"], rows["beta"]), (rows["n"], rows["k"], rows["m"])
    expected, discovery = prior.expected_new_blocks(*state), prior.discovery_probability(*state)
    assert_close(expected.eval(), rows["expected_new"], 1e-8)
    assert_close(discovery.eval(), rows["discovery_probability"], 1e-8)


def test_tweedie_densities(shared_data):
    rows = shared_data("tweedie_densities")
    law = gpk.TemperedStable.from_tweedie(rows["power"], rows["mu"], rows["phi"])
    for name, value in law.items():
        np.testing.assert_allclose(value.eval(), rows[name], rtol=1e-13)
    density = np.exp(pm.logp(gpk.TemperedStable.dist(**law), rows["t"].to_numpy()).eval())
    np.testing.assert_allclose(density, rows["published_pdf"], rtol=1e-9, atol=1e-12)
