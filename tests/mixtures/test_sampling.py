"""Mixtures through `pm.sample`. Each check of a law has the false-alarm rate `FALSE_ALARM`."""

import arviz as az
import cloudpickle
import numpy as np
import pymc as pm
import pytensor
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pymc.sampling.mcmc import assign_step_methods
from pymc.step_methods import CompoundStep
from scipy import special, stats

import pymc_gibbs_pk as gpk
from pymc_gibbs_pk._fit import UNCOMPILED
from tests.mixtures.exact import NORMAL, POISSON, QUIET, WISHART, log_joint, mixture
from tests.support import FALSE_ALARM, assert_frequencies, assert_uniform

PRIOR = gpk.NGG(0.3, beta=2)
Z_LIMIT = stats.norm.isf(FALSE_ALARM / 2)


def standard_error(draws):
    return draws.std() / np.sqrt(float(az.ess(draws.astype(float), method="mean")))


def test_labels_get_their_own_step_and_the_rest_get_nuts():
    with pm.Model() as model:
        prior = gpk.NGG(pm.Beta("alpha", 2, 2), beta=1)
        z = gpk.Partition("z", prior, n=8)
        gpk.Partition("childless", prior, n=3)
        gpk.Partition("batch", prior, shape=(2, 3))
        root = pm.LKJCholeskyCov("root", n=3, eta=2, sd_dist=pm.Exponential.dist(1))[0]
        wishart = gpk.NormalInverseWishart(pm.Normal("mu", shape=3), 1, 5, root @ root.T)
        gpk.Clustered("y", z, wishart, observed=WISHART.y)
        gpk.Clustered("x", z, gpk.GammaPoisson(pm.HalfNormal("a"), 1), observed=POISSON.y)
        gpk.Clustered("effects", z, NORMAL.component)
    steps = assign_step_methods(model)[1]
    assert set(steps) == {gpk.CollapsedGibbs, pm.NUTS}
    assert [x.name for x in steps[gpk.CollapsedGibbs]] == ["z", "childless", "batch"]
    idata = pm.sample(3, tune=2, chains=1, model=model, nuts={"max_treedepth": 2}, **QUIET)
    assert idata["posterior"]["batch"].shape == (1, 3, 2, 3)


def test_draws_follow_the_seed_in_any_process():
    model, options = mixture(PRIOR, 8, NORMAL), QUIET | {"draws": 50, "tune": 5, "chains": 2}
    first = pm.sample(model=model, random_seed=1, **options)
    copied = cloudpickle.loads(cloudpickle.dumps(model))
    again = pm.sample(model=copied, random_seed=1, **options | {"cores": 2})
    other = pm.sample(model=model, random_seed=2, **options)
    z, statistics = first["posterior"]["z"].values, first["sample_stats"]
    assert_array_equal(z, again["posterior"]["z"])
    assert (z != other["posterior"]["z"].values).any()
    assert (z[0] != z[1]).any()
    assert_array_equal(statistics["num_clusters"], z.max(axis=-1) + 1)
    assert statistics["splits"].sum() > 0
    assert statistics["merges"].sum() > 0


def test_joint_distribution_with_free_hyperparameters(real_backend):
    """Geweke's test: steps that alternate with fresh data must preserve the prior."""
    n = 6
    with pm.Model() as model:
        logit, log_beta, mu, log_b = pm.Normal("x", shape=4)
        z = gpk.Partition("z", gpk.NGG(pm.math.sigmoid(logit), beta=pm.math.exp(log_beta)), n)
        data, component = pm.Data("data", np.zeros(n)), gpk.NormalInverseGamma(mu, 0.3, 3, 2**log_b)
        y = gpk.Clustered("y", z, component, observed=data)
        nuts = pm.NUTS([model["x"]], step_scale=0.6, rng=2)
        step = CompoundStep([nuts, gpk.CollapsedGibbs([z], sweeps=1, rng=3)])
    step.stop_tuning()
    draw_data = pm.compile([model["x"], z], y, mode=UNCOMPILED, random_seed=5)
    x = pm.Normal.dist(shape=(4, 20_000))
    labels = gpk.Partition.dist(gpk.NGG(pm.math.sigmoid(x[0]), beta=pm.math.exp(x[1])), n)
    x, labels = pm.draw([x.T, labels], mode=UNCOMPILED, random_seed=4)
    ends = []
    for i in range(400):
        point = {"x": x[i].copy(), "z": labels[i]}
        for _ in range(6):
            data.set_value(draw_data(point["x"], point["z"]))
            point = step.step(point)[0]
        ends.append([*point["x"], point["z"].max()])
    *coordinates, k = np.transpose(ends)
    for x in coordinates:
        assert_uniform(stats.norm.cdf(x))
    prior_k = labels[len(ends) :].max(axis=1)
    table = [np.bincount(np.asarray(x, dtype=int), minlength=n) for x in (k, prior_k)]
    assert stats.chi2_contingency(table).pvalue > FALSE_ALARM


@pytest.mark.parametrize("mode", ["NUMBA", "JAX"])
def test_backends_agree(mode):
    """The settings of pytest make a warning of object mode an error."""
    if mode == "JAX":
        pytest.importorskip("jax")
    b = pytensor.tensor.dvector("b", shape=(2,))
    y = gpk.Clustered.dist([0, 1, 0, 0, 1, 2, 2, 0], gpk.NormalInverseGamma(0.3, 0.4, 1.7, b))
    logp = pm.logp(y, NORMAL.y)
    outputs = [logp, pytensor.grad(logp @ [1.0, 3.0], b)]
    results = [pm.compile([b], outputs, mode=x)([0.5, 2.0]) for x in (mode, None)]
    assert_allclose(*results, rtol=1e-12)
    with pytest.raises(NotImplementedError, match="second derivatives"):
        pytensor.grad(outputs[1].sum(), b)


def test_draws_on_the_numba_backend():
    counts = gpk.Clustered.dist(np.arange(2000), POISSON.component)
    law = stats.nbinom(1.3, 0.4 / 1.4).pmf(np.arange(200))
    assert_frequencies(
        np.bincount(pm.draw(counts, random_seed=1, mode="NUMBA"), minlength=200), law
    )


def test_sticks_with_pm_mixture_agree_with_the_collapsed_model():
    """With 40 sticks the remainder is far below the Monte Carlo error."""
    prior, n, (mu, kappa, a, b) = gpk.NGG(0.1, beta=10), 3, NORMAL.hyper
    with pm.Model() as model:
        w = gpk.StickBreakingWeights("w", prior, K=40)
        variance = pm.InverseGamma("variance", a, b, shape=41)
        mean = pm.Normal("mean", mu, pm.math.sqrt(variance / kappa))
        y = pm.Mixture("y", w, pm.Normal.dist(mean, pm.math.sqrt(variance)), observed=NORMAL.y[:n])
    inputs = [w, variance, mean]
    likelihood = pm.logp(y, NORMAL.y[:n]).sum()
    batches = [pytensor.tensor.as_tensor(x) for x in pm.draw(inputs, 4000, random_seed=1)]
    terms = np.exp(
        pytensor.graph.vectorize_graph(likelihood, dict(zip(inputs, batches, strict=True))).eval()
    )
    evidence = np.exp(special.logsumexp(log_joint(prior, n, NORMAL)[1]))
    assert abs(terms.mean() - evidence) < Z_LIMIT * stats.sem(terms) < 0.2 * evidence
    assert set(assign_step_methods(model)[1]) == {pm.NUTS}


def test_galaxy_has_the_reference_number_of_clusters(shared_data):
    y = shared_data("galaxy").iloc[:, -1]
    with pm.Model():
        z = gpk.Partition("z", gpk.PitmanYor(0.4, 1), n=len(y))
        gpk.Clustered("y", z, gpk.NormalInverseGamma(y.mean(), 1, 2, y.var()), observed=y)
        starts = [{"z": np.zeros(len(y), dtype=int)}, {"z": np.arange(len(y))}]
        idata = pm.sample(5000, tune=100, chains=2, initvals=starts, random_seed=1, **QUIET)
    for k in idata["sample_stats"]["num_clusters"].values:
        assert k.mean() == pytest.approx(11.6, abs=0.05 + Z_LIMIT * standard_error(k[None]))
