"""A kernel's Op on scalars, arrays and batches, against its plain evaluation."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.graph import vectorize_graph

from pymc_gibbs_pk._ops.stable import LOG_DENSITY

SHAPES = [((), ()), ((1,), (1, 1)), ((3,), ()), ((2, 1), (3,)), ((0,), ())]


def inputs(*shapes):
    rng = np.random.default_rng(0)
    return [rng.uniform(0.2, 0.8, shape) for shape in shapes]


@pytest.mark.parametrize("mode", [None, "NUMBA", "JAX"])
def test_shapes_broadcast_and_gradients_sum_back(mode):
    values, tensors, outputs, expected = [], [], [], []
    for shapes in SHAPES:
        t, alpha = (pt.tensor(shape=shape) for shape in shapes)
        logp, given = LOG_DENSITY.apply(t, alpha, 1, 2), inputs(*shapes)
        assert logp.type.shape == np.broadcast_shapes(*shapes)
        value, _, d_alpha, _, _ = LOG_DENSITY.evaluate(*given, 1, 2)
        values, tensors = [*values, *given], [*tensors, t, alpha]
        outputs += [logp, pt.grad(logp.sum(), alpha)]
        expected += [value, d_alpha.sum(0) if shapes[1] == (3,) else d_alpha.sum()]
    results = pytensor.function(tensors, outputs, mode=mode)(*values)
    for got, want in zip(results, expected, strict=True):
        assert_allclose(got, want, rtol=1e-13)


@pytest.mark.parametrize("shape", [(), (3,), (2, 3)])
def test_a_vectorised_graph_matches_a_loop(shape):
    alpha, (t, alphas) = pt.dscalar(), inputs(shape, (4, 2))
    batched = vectorize_graph(LOG_DENSITY.apply(t, alpha, 1, 2), {alpha: pt.as_tensor(alphas)})
    expected = [[LOG_DENSITY.evaluate(t, a, 1, 2)[0] for a in row] for row in alphas]
    assert_allclose(batched.eval(), expected, rtol=1e-13)


@pytest.mark.parametrize("mode", [None, "NUMBA"])
def test_lengths_that_differ_are_refused(mode):
    t, alpha = pt.dvector(), pt.dvector()
    with pytest.raises(ValueError, match="shape"):
        pytensor.function([t, alpha], LOG_DENSITY(t, alpha, *pt.ones(2)), mode=mode)(*inputs(5, 3))
