"""One set of checks that every law passes under every prior."""

from collections.abc import Callable
from dataclasses import dataclass

import cloudpickle
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from pymc.distributions.distribution import support_point
from pymc.logprob.utils import ParameterValueError

import pymc_gibbs_pk as gpk
from tests.support import PRIORS, assert_frequencies, assert_uniform, set_partitions

LABELS = set_partitions(5)
TABLES = np.unique([np.asarray(gpk.Spectrum.from_labels(z)) for z in set_partitions(7)], axis=0)
LOGITS, STEP = np.linspace(-150, 150, 6001, retstep=True)


def by_enumeration(support):
    def check(law, draws):
        probabilities = np.exp(pm.logp(law, support).eval())
        assert probabilities.sum() == pytest.approx(1, abs=1e-10)
        counts = np.array([(draws == x).reshape(len(draws), -1).all(1).sum() for x in support])
        assert counts.sum() == len(draws)
        assert_frequencies(counts, probabilities)

    return check


def by_quadrature(law, draws):
    """On the positive line: the density integrates to one, to the cdf, and to the draws' law."""
    x = np.exp(LOGITS)
    masses = STEP * x * np.exp(pm.logp(law, x).eval())
    assert masses.sum() == pytest.approx(1, abs=1e-9)
    some = np.flatnonzero(masses > 1e-3)[::5]
    cdf = np.exp(pm.logcdf(law, x[some]).eval())
    np.testing.assert_allclose(cdf, (masses.cumsum() - masses / 2)[some], atol=5e-3)
    np.testing.assert_allclose(cdf + np.exp(pm.logccdf(law, x[some]).eval()), 1)
    assert_uniform(np.exp(pm.logcdf(law, draws[:3000]).eval()))


def by_sticks(law, draws):
    """Integrate the density of two sticks over their two logits, and compare both margins."""
    z = 0.6 * np.sinh(np.linspace(-6.3, 6.3, 181))
    lengths = np.hypot(z, 0.6) * 0.07
    taken, kept = 1 / (1 + np.exp(-z)), 1 / (1 + np.exp(z))
    parts = taken[:, None] + 0 * z, np.outer(kept, taken), np.outer(kept, kept)
    jacobian = np.outer(lengths * taken * kept**2, lengths * taken * kept)
    masses = jacobian * np.exp(pm.logp(law, np.stack(parts, axis=-1)).eval())
    assert masses.sum() == pytest.approx(1, abs=1e-6)
    logits = np.log(draws[:, 0] / draws[:, 1:].sum(1)), np.log(draws[:, 1] / draws[:, 2])
    for margin, logit in zip((masses.sum(1), masses.sum(0)), logits, strict=True):
        assert_uniform(np.interp(logit, z, margin.cumsum() - margin / 2))


@dataclass
class Law:
    distribution: type
    counts: tuple
    check_draws: Callable
    outside: object
    core_dims: tuple = ()

    def arguments(self, prior):
        if self.distribution is gpk.TemperedStable:
            return prior.alpha, 1.3, prior.parameter
        return prior, *self.counts

    def dist(self, prior, **kwargs):
        return self.distribution.dist(*self.arguments(prior), **kwargs)

    def exists_under(self, prior):
        if self.distribution is gpk.TemperedStable:
            return isinstance(prior, gpk.NGG)
        no_diversity = isinstance(prior, gpk.DirichletProcess | gpk.PoissonKingman)
        return not (self.distribution is gpk.AlphaDiversity and no_diversity)


LAWS = [
    Law(gpk.NumBlocks, (150,), by_enumeration(np.arange(1, 151)), [0, 151]),
    Law(gpk.NewBlocks, (40, 12, 90), by_enumeration(np.arange(91)), [-1, 91]),
    Law(gpk.BlockSizes, (7,), by_enumeration(TABLES), [TABLES[0] * 2, TABLES[0][::-1], -TABLES[0]]),
    Law(gpk.Partition, (5,), by_enumeration(LABELS), [[1, 0, 0, 0, 0], [0, 2, 1, 0, 0]], ("item",)),
    Law(gpk.StickBreakingWeights, (2,), by_sticks, [[0.5, 0.6, -0.1], [0.2, 0.2, 0.2]], ("stick",)),
    Law(gpk.AlphaDiversity, (), by_quadrature, [-1.0, 0.0, np.inf]),
    Law(gpk.TemperedStable, (), by_quadrature, [-1.0, 0.0, np.inf]),
]

pytestmark = pytest.mark.parametrize(
    ("law", "prior"),
    [
        pytest.param(law, prior, id=f"{law.distribution.__name__}-{prior}")
        for law in LAWS
        for prior in PRIORS
        if law.exists_under(prior)
    ],
)


def test_draws_follow_logp(law, prior):
    count = 2000 if isinstance(prior, gpk.PoissonKingman) else 20_000
    law.check_draws(law.dist(prior), pm.draw(law.dist(prior, size=count), random_seed=1))


def test_gradients(law, prior):
    x, point = pt.dvector(), np.array([prior.alpha.eval(), prior.parameter.eval()])
    value = pm.draw(law.dist(prior), random_seed=2)
    logp = pm.logp(law.dist(type(prior).from_parameters(x[0], x[1])), value)
    gradient = pt.grad(logp, x).eval({x: point})
    for i in np.flatnonzero(point):
        h = 1e-5 * np.eye(2)[i]
        slope = (logp.eval({x: point + h}) - logp.eval({x: point - h})) / 2e-5
        assert gradient[i] == pytest.approx(slope, rel=1e-6, abs=1e-6)


def test_support_shapes_dims_and_pickling(law, prior):
    alpha = prior.alpha.eval() * np.array([1, 0.9, 0.8])
    batch = type(prior).from_parameters(alpha, prior.parameter)
    coords = {"run": range(2), "site": list("abc"), "item": range(5), "stick": range(3)}
    with pm.Model(coords=coords) as model:
        law.distribution("x", *law.arguments(batch), dims=("run", "site", *law.core_dims))
    x = cloudpickle.loads(cloudpickle.dumps(model))["x"]
    start, draws = support_point(x).eval(), pm.draw(x, random_seed=3)
    assert start.shape == draws.shape == (2, 3, *pm.draw(law.dist(prior)).shape)
    np.testing.assert_array_equal(draws, pm.draw(model["x"], random_seed=3))
    logp = pm.logp(x, np.array([start, draws])).eval()
    assert logp.shape == (2, 2, 3)
    assert np.isfinite(logp).all()
    alone = law.dist(type(prior).from_parameters(alpha[2], prior.parameter))
    assert logp[1, 1, 2] == pytest.approx(pm.logp(alone, draws[1, 2]).eval(), rel=1e-12)


def test_bad_values_and_parameters(law, prior):
    assert (pm.logp(law.dist(prior), np.array(law.outside)).eval() == -np.inf).all()
    value = pm.draw(law.dist(prior), random_seed=4)
    for parameter in -1.0, np.nan:
        invalid = law.dist(type(prior).from_parameters(prior.alpha, parameter))
        with pytest.raises(ParameterValueError):
            pm.logp(invalid, value).eval()
        with pytest.raises(ValueError, match="alpha"):
            pm.draw(invalid)
