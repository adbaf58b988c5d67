"""The step method against enumeration. Each check has the false-alarm rate `FALSE_ALARM`."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import pymc_gibbs_pk as gpk
from tests.mixtures.exact import (
    CASES,
    NORMAL,
    POISSON,
    QUIET,
    WISHART,
    assert_follows,
    log_joint,
    mixture,
    run,
)
from tests.support import PRIORS

PRIOR = gpk.NGG(0.3, beta=2)
NO_MOVES = {"sweeps": 0, "picks": 0, "split_merges": 0}
MOVES = {"sweeps": 12, "picks": 120, "split_merges": 150}  # enough to forget the last draw


def chain(model, draws, **moves):
    start = {"z": np.zeros(model["z"].type.shape, dtype=int)}
    step = gpk.CollapsedGibbs([model["z"]], model=model, initial_point=start, rng=1, **moves)
    return run(step, start, draws)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_each_move_alone_is_exact(prior, case):
    model, exact = mixture(prior, 5, case), log_joint(prior, 5, case)
    for move, count in MOVES.items():
        assert_follows(chain(model, 2000, **NO_MOVES | {move: count}), *exact)


@pytest.mark.parametrize("move", MOVES)
def test_eight_points_of_mixed_types(move):
    cases = NORMAL, POISSON, WISHART
    draws = chain(mixture(PRIOR, 8, *cases), 4000, **NO_MOVES | {move: 2 * MOVES[move]})
    assert_follows(draws, *log_joint(PRIOR, 8, *cases))


def test_a_partition_without_data_follows_its_prior():
    assert_follows(chain(mixture(PRIOR, 5), 4000), *log_joint(PRIOR, 5))


@pytest.mark.parametrize(
    "y", [[2.0] * 5, [0.1, 1e9, -0.4, 0.5, 1e9], [0.1, 1e4, -0.4, 0.5, 3]], ids=str
)
def test_ties_and_outliers(y):
    """An outlier wipes out the digits of the cluster that it starts in."""
    case = NORMAL._replace(y=np.array(y))
    assert_follows(chain(mixture(PRIOR, 5, case), 3000), *log_joint(PRIOR, 5, case))


def test_data_near_a_billion_and_a_constant_column():
    near = WISHART._replace(hyper=(0.0, *WISHART.hyper[1:]), y=WISHART.y * [1, 0, 1])
    far = near._replace(hyper=(1e9, *near.hyper[1:]), y=near.y + 1e9)
    assert_follows(chain(mixture(PRIOR, 5, far), 3000), *log_joint(PRIOR, 5, near))


def test_one_point():
    assert_array_equal(chain(mixture(PRIOR, 1, NORMAL), 2), [[0], [0]])


def test_each_row_of_a_batch_has_its_own_prior_and_data():
    betas, halves = [0.2, 8.0], [NORMAL.y[:4], NORMAL.y[4:]]
    with pm.Model() as model:
        z = gpk.Partition("z", gpk.NGG(0.3, beta=betas), n=4)
        gpk.Clustered("y", z, NORMAL.component, observed=halves)
        gpk.Clustered("x", z, POISSON.component, observed=[POISSON.y[:4]] * 2)
    draws = chain(model, 2000)
    for row, (beta, y) in enumerate(zip(betas, halves, strict=True)):
        exact = log_joint(gpk.NGG(0.3, beta=beta), 4, NORMAL._replace(y=y), POISSON)
        assert_follows(draws[:, row], *exact)


def test_a_batch_of_data_on_one_partition():
    halves = [NORMAL._replace(y=y) for y in (NORMAL.y[:4], NORMAL.y[4:])]
    model = mixture(PRIOR, 4)
    with model:
        gpk.Clustered("y", model["z"], NORMAL.component, observed=[case.y for case in halves])
    assert_follows(chain(model, 2000), *log_joint(PRIOR, 4, *halves))


def test_no_other_term_is_ignored(real_backend):
    model = mixture(PRIOR, 4, NORMAL)
    with model:
        z = model["z"]
        pm.Potential("at_most_three", pt.switch(z.max() < 3, 0.0, -np.inf))
        pm.Normal("last_label", z[-1], 1.5, observed=2.0)
        gpk.Clustered("part", z[1:], POISSON.component, observed=POISSON.y[:3])
        gpk.Clustered("tied", z, gpk.GammaPoisson(1 + z.max(), 1), observed=POISSON.y[4:])
    partitions, expected = log_joint(PRIOR, 4, NORMAL)
    expected += stats.norm.logpdf(2.0, partitions[:, -1], 1.5)
    expected += POISSON.log_likelihoods(partitions[:, 1:])
    for i, z in enumerate(partitions):
        expected[i] += POISSON._replace(hyper=(1 + z.max(), 1), y=POISSON.y[4:]).log_likelihoods(
            [z]
        )[0]
    draws = chain(model, 1000, picks=60, split_merges=20)
    assert_follows(draws, partitions[:-1], expected[:-1])


def test_impossible_starts_are_refused():
    model = mixture(PRIOR, 3, NORMAL)
    with pytest.raises(ValueError, match="first appearance"):
        pm.sample(model=model, initvals={"z": np.array([1, 0, 0])}, **QUIET)
    with pytest.raises(ValueError, match="alpha < 1"):
        chain(mixture(gpk.NGG(1.5, beta=1), 3), 1)
    pm.Potential("never", pt.switch(model["z"].max() > 5, 0.0, -np.inf), model=model)
    with pytest.raises(ValueError, match="initvals"):
        pm.sample(model=model, **QUIET)


def test_bad_options_are_refused():
    with mixture(PRIOR, 3) as model:
        with pytest.raises(ValueError, match="whole number"):
            gpk.CollapsedGibbs([model["z"]], sweeps=-1)
        with pytest.raises(ValueError, match="never move"):
            gpk.CollapsedGibbs([model["z"]], **NO_MOVES)
        with pytest.raises(ValueError, match="latent Partition"):
            gpk.CollapsedGibbs([pm.Poisson("count", 1)])


def test_new_data_are_used_and_checked():
    with mixture(PRIOR, 4) as model:
        data = pm.Data("data", np.zeros(4))
        gpk.Clustered("y", model["z"], NORMAL.component, observed=data)
        step, start = gpk.CollapsedGibbs([model["z"]], rng=1), model.initial_point()
    data.set_value(NORMAL.y[:4])
    assert_follows(run(step, start, 2000), *log_joint(PRIOR, 4, NORMAL))
    data.set_value(np.full(4, np.nan))
    with pytest.raises(ValueError, match="missing"):
        step.step(start)


def test_fractions_set_as_counts_are_refused():
    with pm.Model():
        z = gpk.Partition("z", PRIOR, 2)
        gpk.Clustered("y", z, POISSON.component, observed=pm.Data("data", [1.0, 2.0]))
        pm.set_data({"data": [1.0, 2.5]})
        with pytest.raises(ValueError, match="takes counts"):
            gpk.CollapsedGibbs([z])


def test_an_unnamed_hyperprior_is_refused():
    model = mixture(gpk.NGG(pm.Beta.dist(2, 2), beta=1), 4, NORMAL)
    with model, pytest.raises(ValueError, match="no variable of this model"):
        gpk.CollapsedGibbs([model["z"]])
