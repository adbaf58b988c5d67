"""The laws work wherever PyMC's own do."""

import arviz as az
import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest

import pymc_gibbs_pk as gpk

OPTIONS = {"chains": 2, "cores": 1, "random_seed": 1, "progressbar": False}


def hierarchical(plots):
    with pm.Model() as model:
        alpha, centre = pm.Beta("alpha", 2, 2), pm.Normal("centre", 2, 2)
        offsets = pm.HalfNormal("spread", 1) * pm.Normal("offset", shape=len(plots))
        prior = gpk.NGG(alpha, theta=pm.math.exp(centre + offsets))
        gpk.BlockSizes("y", prior, observed=plots, dims="plot")
        idata = pm.sample(300, tune=300, target_accept=0.9, **OPTIONS)
        pm.compute_log_likelihood(idata, progressbar=False)
    assert idata["log_likelihood"]["y"].dims == ("chain", "draw", "plot")
    assert az.loo(idata, pointwise=True).pareto_k.shape == (len(plots),)
    assert not idata["sample_stats"]["diverging"].any()
    return model, idata


@pytest.mark.usefixtures("real_backend")
def test_many_samples_with_loo_and_predictive_draws():
    n = np.arange(100, 300, 10)
    tables = pm.draw(gpk.BlockSizes.dist(gpk.NGG(0.4, theta=5), n), random_seed=1)
    model, idata = hierarchical(gpk.Spectrum.from_draws(tables))
    assert idata["posterior"]["alpha"].mean() == pytest.approx(0.4, abs=0.1)
    draws = pm.sample_posterior_predictive(idata, model, random_seed=2, progressbar=False)
    assert (gpk.Spectrum.from_draws(draws["posterior_predictive"]["y"]).n == n).all()


@pytest.mark.usefixtures("real_backend")
def test_the_bci_plots(shared_data):
    plots = gpk.Spectrum.from_table(shared_data("bci_plots", index_col=0), species="columns")
    _, idata = hierarchical(plots)
    assert idata["log_likelihood"]["plot"].values.tolist() == list(range(1, 51))


def every_law():
    with pm.Model() as model:
        alpha = pm.Beta("alpha", 5, 5)
        prior = gpk.NGG(alpha, delta=pm.LogNormal("delta"), gamma=1)
        gpk.TemperedStable("t", alpha, mu=2, sigma=1, observed=[0.5, 3])
        gpk.NumBlocks("k", prior, [10, 100], observed=[3, 20])
        gpk.BlockSizes("y", prior, observed=pm.Data("table", gpk.Spectrum.from_abundances([4, 1])))
        gpk.Partition("z", prior, observed=pm.Data("labels", [7, 7, 2]))
        gpk.AlphaDiversity("s", prior, observed=1.5)
        gpk.StickBreakingWeights("w", prior, 2, observed=[0.5, 0.3, 0.2])
    return model


def test_prior_and_posterior_predictive():
    model = every_law()
    prior = pm.sample_prior_predictive(20, model, random_seed=1)
    prior["posterior"] = az.extract(prior, "prior", combined=False, keep_dataset=True)
    posterior = pm.sample_posterior_predictive(prior, model, random_seed=2, progressbar=False)
    for draws in prior["prior_predictive"], posterior["posterior_predictive"]:
        assert {name: draws[name].shape[2:] for name in draws} == {
            "t": (2,), "k": (2,), "y": (2, 2), "z": (3,), "s": (), "w": (3,),
        }  # fmt: skip
        assert (gpk.Spectrum.from_draws(draws["y"]).n == 5).all()


@pytest.mark.filterwarnings("error::DeprecationWarning", "error::numba.NumbaWarning")
def test_the_numba_backend_gives_the_same_numbers_without_warnings():
    model = every_law()
    outputs, point = [model.logp(), model.dlogp()], {"alpha_logodds__": 0.3, "delta_log__": 0.1}
    plain, compiled = (model.compile_fn(outputs, mode=mode)(point) for mode in (None, "NUMBA"))
    np.testing.assert_allclose(np.hstack(compiled), np.hstack(plain), rtol=1e-12)
    laws = [model["t"], model["y"]]
    plain, compiled = (pm.draw(laws, random_seed=1, mode=mode) for mode in (None, "NUMBA"))
    for ours, theirs in zip(compiled, plain, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-12)


def test_jax_gives_the_same_gradient_and_zero_outside_the_support():
    import jax
    from pymc.sampling.jax import get_jaxified_graph

    x = pt.dscalar()
    logp = pm.logp(gpk.TemperedStable.dist(x, 1, 2), np.array([-1.0, 0.3]))
    value = pt.switch(pt.isinf(logp), 0, logp).sum() + gpk.NGG(x, beta=2).mean_blocks(30)
    function = get_jaxified_graph([x], [value])
    slope = jax.grad(lambda alpha: function(alpha)[0])(0.4)
    assert slope == pytest.approx(pt.grad(value, x).eval({x: 0.4}), rel=1e-8)


def test_data_of_another_size():
    prior, first, second = (
        gpk.NGG(0.5, beta=2),
        [[3, 1], [2, 2]],
        [[50, 9, 1], [1, 1, 1], [7, 0, 0]],
    )
    first, second = (gpk.Spectrum.from_table(x, species="columns") for x in (first, second))
    with pm.Model() as model:
        gpk.BlockSizes("y", prior, observed=pm.Data("table", first), dims="plot")
        gpk.Partition("z", prior, observed=pm.Data("labels", [4, 4, 9]))
        logp = pytensor.function([], model.logp(sum=False))
        pm.set_data({"table": second, "labels": [5, 3, 5, 5, 1]})
        draws = pm.sample_prior_predictive(3, random_seed=1)["prior_predictive"]
    expected = pm.logp(gpk.BlockSizes.dist(prior, second.n), np.asarray(second)).eval()
    np.testing.assert_allclose(np.hstack(logp()), [*expected, prior.log_eppf([3, 1, 1]).eval()])
    assert (gpk.Spectrum.from_draws(draws["y"]).n == second.n).all()
    assert draws["z"].shape == (1, 3, 5)


def test_observe_and_do():
    genes = gpk.datasets.naegleria()
    with pm.Model() as model:
        gpk.BlockSizes("y", gpk.NGG(pm.Beta("alpha", 2, 2), beta=10), n=genes.n)
    fixed = pm.do(pm.observe(model, {"y": genes}), {"alpha": np.float64(0.67)})
    expected = pm.logp(gpk.BlockSizes.dist(gpk.NGG(0.67, beta=10), genes.n), np.asarray(genes))
    assert fixed.logp().eval() == pytest.approx(expected.eval())


def test_components_of_a_mixture():
    weights, alphas, k = np.array([0.3, 0.7]), np.array([0.2, 0.8]), np.array([3, 40])
    for law in (
        gpk.NumBlocks.dist(gpk.NGG(alphas, beta=1), 60),
        gpk.TemperedStable.dist(alphas, 1, 1),
    ):
        mixture = pm.Mixture.dist(weights, law, size=2)
        expected = np.log(np.exp(pm.logp(law, k[:, None]).eval()) @ weights)
        np.testing.assert_allclose(pm.logp(mixture, k).eval(), expected)
        assert (pm.draw(mixture, random_seed=1) > 0).all()


def test_truncated_draws():
    t = pm.draw(pm.Truncated.dist(gpk.TemperedStable.dist(0.5, 1, 1), 1, 2, size=50), random_seed=1)
    blocks = gpk.NumBlocks.dist(gpk.NGG(0.5, beta=1), 20)
    k = pm.draw(pm.Truncated.dist(blocks, 5, 8, size=50), random_seed=1)
    assert 1 < t.min() < t.max() < 2
    assert set(k) == {5, 6, 7, 8}


@pytest.mark.usefixtures("real_backend")
def test_sticks_as_mixture_weights_in_spawned_workers():
    """With equal components the data say nothing, so the first weight keeps its prior mean."""
    with pm.Model():
        prior = gpk.NGG(0.3, beta=2)
        w = gpk.StickBreakingWeights("w", prior, 3)
        pm.Mixture("y", w, pm.Normal.dist(np.zeros(4)), observed=[0.1, -0.4])
        options = OPTIONS | {"cores": 2, "mp_ctx": "spawn", "nuts_sampler": "pymc"}
        first = pm.sample(1000, tune=500, **options)["posterior"]["w"].values[..., 0]
    mean = 1 - prior.discovery_probability(1, 1).eval()
    assert abs(first.mean() - mean) < 4.42 * az.mcse(first)  # false-alarm rate 1e-5
