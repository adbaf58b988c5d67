"""`MixtureFit` against enumeration. Each check of a law has the false-alarm rate `FALSE_ALARM`."""

import subprocess
import sys

import cloudpickle
import numpy as np
import pandas as pd
import pymc as pm
import pytest
import xarray as xr
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import pymc_gibbs_pk as gpk
from tests.mixtures.exact import CASES, NORMAL, POISSON, QUIET, WISHART, log_joint, mixture
from tests.support import FALSE_ALARM, PRIORS, assert_uniform, set_partitions

PRIOR, N = gpk.NGG(0.3, beta=2), 4
ROUNDING = 5e-3  # of a posterior to 2,000 draws
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def fit_of(labels, model):
    return gpk.MixtureFit(
        {"posterior": xr.Dataset({"z": (("chain", "draw", "i"), labels[None])})}, "y", model
    )


def exact_fit(*cases):
    """A fit whose draws are the partitions, each as often as its posterior probability."""
    partitions, log_weights = log_joint(PRIOR, N, *cases)
    chosen = np.searchsorted(special.softmax(log_weights).cumsum(), (np.arange(2000) + 0.5) / 2000)
    return fit_of(partitions[chosen], mixture(PRIOR, N, *cases))


def log_evidence(prior, n, *cases):
    return special.logsumexp(log_joint(prior, n, *cases)[1])


@each_case
@pytest.mark.parametrize("prior", [PRIOR, PRIORS[4], PRIORS[6]], ids=repr)
def test_density_is_a_ratio_of_evidences(prior, case):
    partitions, log_weights = log_joint(prior, N, case)
    densities = fit_of(partitions, mixture(prior, N, case)).density_draws(case.y[N])
    expected = np.exp(log_evidence(prior, N + 1, case) - special.logsumexp(log_weights))
    assert_allclose(special.softmax(log_weights) @ densities.values.ravel(), expected, rtol=1e-9)


def test_marginal_density():
    mu, kappa, nu, scale = WISHART.hyper
    kept, labels = [2, 0], set_partitions(N)
    hyper = mu[kept], kappa, nu - 1, scale[np.ix_(kept, kept)]
    part = fit_of(labels, mixture(PRIOR, N, WISHART._replace(hyper=hyper, y=WISHART.y[:, kept])))
    whole = fit_of(labels, mixture(PRIOR, N, WISHART))
    assert_allclose(whole.marginal(*kept).density_draws(), part.density_draws())
    # Summed over the third column, the joint density is that marginal.
    u = np.linspace(-np.pi / 2, np.pi / 2, 2001)[1:-1]
    line = np.column_stack([np.full_like(u, 0.5), np.tan(u), np.full_like(u, -1.0)])
    summed = whole.density_draws(line).values @ (np.pi / 2000 / np.cos(u) ** 2)
    assert_allclose(summed, part.density_draws([-1.0, 0.5])[..., 0], rtol=1e-6)


@pytest.mark.parametrize("case", [NORMAL, POISSON], ids=["normal", "poisson"])
def test_band_holds_the_uncertainty_of_weights_and_parameters(case):
    rng, y, x, draws, size = np.random.default_rng(1), case.y, 1, 4000, 10**6
    fit = fit_of(np.zeros((draws, 8), dtype=int), mixture(gpk.PitmanYor(0.3, 2), 8, case))
    band = fit.density(x, prob=0.8, random_seed=1)
    if case is POISSON:
        seen = stats.poisson.pmf(x, rng.gamma(1.3 + y.sum(), 1 / 8.4, size))
    else:
        mu, kappa, a, b = case.hyper
        b += 4 * y.var() + 4 * kappa / (kappa + 8) * (y.mean() - mu) ** 2
        sd = np.sqrt(b / rng.gamma(a + 4, size=size))
        mean = rng.normal((kappa * mu + y.sum()) / (kappa + 8), sd / np.sqrt(kappa + 8))
        seen = stats.norm.pdf(x, mean, sd)
    unseen = np.exp(case._replace(y=np.array([x])).log_likelihoods([np.zeros(1)]))
    densities = unseen + rng.beta(8 - 0.3, 2 + 0.3, size) * (seen - unseen)
    error = stats.norm.isf(FALSE_ALARM / 2) * np.sqrt(0.09 / draws + 0.09 / size)
    for name, level in {"lower": 0.1, "upper": 0.9}.items():
        assert np.mean(densities < band[name].item()) == pytest.approx(level, abs=error)


@each_case
def test_loo_is_a_ratio_of_evidences(case):
    rest = [case._replace(y=np.delete(case.y, i, axis=0)) for i in range(N)]
    expected = [log_evidence(PRIOR, N, case) - log_evidence(PRIOR, N - 1, x) for x in rest]
    assert_allclose(exact_fit(case).loo(), expected, atol=ROUNDING)


def test_loo_is_given_the_other_variables():
    partitions, others = log_joint(PRIOR, N, POISSON)
    loo = exact_fit(NORMAL, POISSON).loo()
    for i in range(N):
        rest = NORMAL._replace(y=np.delete(NORMAL.y, i)).log_likelihoods(
            np.delete(partitions, i, 1)
        )
        expected = log_evidence(PRIOR, N, NORMAL, POISSON) - special.logsumexp(others + rest)
        assert loo[i] == pytest.approx(expected, abs=4 * ROUNDING)  # its weights vary more


def test_one_point_and_an_observed_partition():
    with pm.Model() as model:
        z = gpk.Partition("z", PRIOR, observed=["only"])
        gpk.Clustered("y", z, NORMAL.component, observed=NORMAL.y[:1])
    fit = gpk.MixtureFit(
        {"posterior": xr.Dataset(coords={"chain": [0], "draw": [0, 1]})}, "y", model
    )
    assert_allclose(fit.loo(), log_evidence(PRIOR, 1, NORMAL))
    assert fit.partition().item() == 0
    assert fit.coclustering().item() == 1


def test_coclustering_and_the_number_of_clusters():
    partitions, log_weights = log_joint(PRIOR, N, NORMAL)
    weights, fit = special.softmax(log_weights), exact_fit(NORMAL)
    together = np.average(partitions[:, :, None] == partitions[:, None], 0, weights)
    assert_allclose(fit.coclustering(), together, atol=ROUNDING)
    assert_allclose(fit.coclustering([3, 1])[0, 1], together[3, 1], atol=ROUNDING)
    mean = weights @ (partitions.max(axis=1) + 1)
    assert fit.summary().loc["num_clusters", "mean"] == pytest.approx(mean, abs=ROUNDING)


@pytest.mark.parametrize("seed", range(5))
def test_point_partition_is_the_best_of_all(seed):
    partitions, rng = set_partitions(6), np.random.default_rng(seed)
    noisy = np.where(rng.random((30, 6)) < 0.3, rng.integers(4, size=(30, 6)), [0, 0, 1, 1, 1, 2])
    draws = gpk.Partition.encode(noisy)

    def entropy(labels):
        return np.mean(-np.log((labels[..., None] == labels[..., None, :]).mean(-1)), axis=-1)

    losses = 2 * entropy(6 * partitions[:, None] + draws).mean(axis=1) - entropy(partitions)
    assert_array_equal(
        fit_of(draws, mixture(PRIOR, 6, NORMAL)).partition(), partitions[losses.argmin()]
    )


def test_assignment_of_a_new_point():
    fit = exact_fit(POISSON)
    estimate, (partitions, log_weights) = fit.partition().values, log_joint(PRIOR, N + 1, POISSON)
    expected = np.zeros(estimate.max() + 2)
    for z, weight in zip(partitions, special.softmax(log_weights), strict=True):
        mates = estimate[z[:-1] == z[-1]]
        np.add.at(expected, mates if mates.size else -1, weight / max(mates.size, 1))
    assert_allclose(fit.assign(POISSON.y[N])[0], expected, atol=ROUNDING)


def test_replicates_are_given_the_data():
    labels = np.tile([0, 0, 0, 1], (3000, 1))
    replicates = fit_of(labels, mixture(PRIOR, N, NORMAL)).sample_predictive(random_seed=1)
    (mu, kappa, a, b), y = NORMAL.hyper, NORMAL.y[3]
    b += kappa / (kappa + 1) * (y - mu) ** 2 / 2
    scale = np.sqrt(b / (a + 0.5) * (kappa + 2) / (kappa + 1))
    assert_uniform(
        stats.t(2 * a + 1, (kappa * mu + y) / (kappa + 1), scale).cdf(replicates[0, :, 3])
    )


def test_free_hyperparameters_are_read_at_each_draw():
    with pm.Model() as model:
        z = gpk.Partition("z", gpk.NGG(pm.Beta("alpha", 2, 2), theta=0.6), N)
        component = gpk.GammaPoisson(pm.HalfNormal("a"), 0.4)
        gpk.Clustered("y", z, component, observed=pm.Data("data", POISSON.y[:N]))
    labels, dims = np.array([[0, 1, 0, 1]] * 2), ("chain", "draw")
    values = {"alpha": (dims, [[0.9, 0.3]]), "a": (dims, [[5, 1.3]]), "z": ((*dims, "i"), [labels])}
    fit = gpk.MixtureFit({"posterior": xr.Dataset(values)}, "y", model)
    fixed = fit_of(labels, mixture(PRIOR, N, POISSON))
    assert_allclose(fit.density_draws()[0, 1], fixed.density_draws()[0, 1])


@pytest.fixture(scope="module")
def named():
    with pm.Model(coords={"row": list("abcdefgh"), "column": ["$x_$", "_y", "z"]}) as model:
        z = gpk.Partition("z", PRIOR, dims="row")
        gpk.Clustered("y", z, WISHART.component, observed=WISHART.y, dims=("row", "column"))
        return gpk.MixtureFit(pm.sample(20, tune=5, chains=2, random_seed=1, **QUIET), "y", model)


def test_a_saved_fit_reopens_in_a_new_process(named, tmp_path):
    pytest.importorskip("h5netcdf")
    summaries = (
        "[f.loo(), f.partition(), f.coclustering(), f.sample_predictive(1), f.assign([0, 1, 2]),"
        " f.marginal('_y').density(random_seed=1)]"
    )
    named.idata.to_netcdf(tmp_path / "fit.nc")
    script = (
        "import pickle, sys, arviz, pymc_gibbs_pk as gpk\n"
        "f = gpk.MixtureFit(arviz.from_netcdf(sys.argv[1]), 'y')\n"
        f"sys.stdout.buffer.write(pickle.dumps({summaries}))"
    )
    expected = eval(summaries, {"f": named})
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "fit.nc"], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    pickled = eval(summaries, {"f": cloudpickle.loads(cloudpickle.dumps(named))})
    for results in (cloudpickle.loads(done.stdout), pickled):
        for result, wanted in zip(results, expected, strict=True):
            xr.testing.assert_equal(result, wanted)


def test_points_are_matched_by_the_names_of_their_columns(named):
    frame = pd.DataFrame(WISHART.y, columns=["$x_$", "_y", "z"])
    xr.testing.assert_equal(named.assign(frame.iloc[:, ::-1]), named.assign(WISHART.y))
    with pytest.raises(ValueError, match="lack the columns"):
        named.assign(frame[["z"]])


def test_plots_keep_names_as_text(named):
    counts = fit_of(set_partitions(N), mixture(PRIOR, N, POISSON))
    for fit in (named.marginal("$x_$", "z"), named.marginal("$x_$"), counts):
        axes = Figure().subplots(1, 4)
        plots = fit.plot_density, fit.plot_partition, fit.plot_num_clusters, fit.plot_coclustering
        for plot, ax in zip(plots, axes, strict=True):
            assert plot(ax=ax) is ax
            assert ax.has_data()
        axes[0].figure.draw_without_rendering()  # "$x_$" is not valid mathtext
        assert axes[0].get_xlabel() == ("y" if fit is counts else "$x_$")


def test_refusals(named):
    model, labels = mixture(PRIOR, N, NORMAL), set_partitions(N)
    fit = fit_of(labels, model)
    large = fit_of(np.arange(6000)[None], mixture(PRIOR, 6000, NORMAL._replace(y=np.zeros(6000))))
    for call, message in [
        (lambda: gpk.MixtureFit(fit.idata, "z", model), "observed Clustered"),
        (lambda: fit.density(prob=95), "between 0 and 1"),
        (lambda: fit.density([np.nan]), "missing"),
        (lambda: fit.density(np.ones((3, 2))), "must have shape"),
        (lambda: named.density(np.ones((3, 2))), r"shape \(n, 3\)"),
        (lambda: named.plot_density(), "marginal"),
        (lambda: named.marginal("w"), "distinct features"),
        (lambda: exact_fit(NORMAL).density_draws(np.zeros(10**5)), "thin"),
        (large.coclustering, "at most 5,000 items"),
        (large.partition, "at most 2000 clusters"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize("columns", [["a", "b", "c"], [7, 3, 5]])
def test_new_points_are_matched_by_the_names_of_their_columns(columns):
    table = pd.DataFrame(WISHART.y[:N], index=list("wxyz"), columns=columns)
    with pm.Model() as model:
        gpk.Clustered("y", gpk.Partition("z", PRIOR, N), WISHART.component, observed=table)
    fit, swapped = fit_of(np.array([[0, 0, 1, 1]]), model), table[columns[::-1]]
    assert_allclose(fit.assign(swapped), fit.assign(table.to_numpy()))
    assert_allclose(fit.assign(swapped.iloc[2]), fit.assign(table.to_numpy()[2]))
    assert fit.marginal(columns[1:2]).record.equals(fit.marginal(columns[1]).record)
    assert fit.partition()["item"].values.tolist() == list("wxyz")


@pytest.mark.parametrize("change", [{"data": [9.0, 1, 2]}, {"theta": 50.0}])
def test_data_set_after_sampling_are_refused(change):
    with pm.Model() as model:
        z = gpk.Partition("z", gpk.DirichletProcess(pm.Data("theta", 1.0)), 3)
        gpk.Clustered("y", z, NORMAL.component, observed=pm.Data("data", [1.0, 2, 9]))
        idata = pm.sample(5, tune=0, chains=1, **QUIET)
        pm.set_data(change)
    with pytest.raises(ValueError, match="not those that were sampled"):
        gpk.MixtureFit(idata, "y", model)
