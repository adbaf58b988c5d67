"""Compiled log densities with their gradients, on fresh random parameters."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.pytensorf import compile as compile_graph
from pytensor.compile import Mode

import pymc_gibbs_pk as gpk

from .baselines import quad_log_v, recursion_log_pmf
from .harness import Row, cpu_seconds, run_r

BACKENDS = {"numba": "NUMBA", "C": Mode(linker="cvm", optimizer="fast_run")}
RNG = np.random.default_rng()
COUNT = 1000


def compiled(build, *values, backend="numba", differentiable=None):
    """A call of `build(*inputs)` and its gradients, as a sampler would make it."""
    values = [np.asarray(value, dtype="float64") for value in values]
    inputs = [pt.tensor(shape=value.shape, dtype="float64") for value in values]
    total = build(*inputs).sum()
    outputs = [total, *pt.grad(total, inputs[:differentiable])]
    function = compile_graph(inputs, outputs, mode=BACKENDS[backend], trust_input=True)
    return partial(function, *values)


def fresh_priors(count=COUNT):
    return RNG.uniform(0.05, 0.95, count), np.exp(RNG.uniform(np.log(0.01), np.log(100), count))


def quad_seconds(n, k, alpha, beta):
    """One quad call, over the inputs on which it does not raise."""
    usable = []
    for case in zip(k.tolist()[:200], alpha.tolist(), beta.tolist(), strict=False):
        try:
            quad_log_v(n, *case)
            usable.append(case)
        except (ArithmeticError, ValueError):
            continue
    return cpu_seconds(lambda: [quad_log_v(n, *case) for case in usable]) / len(usable)


def gibbs_rows() -> Iterator[Row]:
    jobs = {
        "log V": (lambda a, b, n, k: gpk.NGG(a, b).log_v(n, k), 50),
        "`NumBlocks` logp": (
            lambda a, b, n, k: pm.logp(gpk.NumBlocks.dist(gpk.NGG(a, b), n), k),
            5,
        ),
    }
    for n in 10**2, 10**4, 10**9:
        alpha, beta = fresh_priors()
        k = pm.draw(gpk.NumBlocks.dist(gpk.NGG(alpha, beta), n))
        quad = quad_seconds(n, k, alpha, beta)
        for name, (build, target) in jobs.items():
            call = compiled(build, alpha, beta, n, k, differentiable=2)
            job = f"{name} with partials, n = {n:.0e}"
            yield Row(job, cpu_seconds(call) / COUNT, "quad, value only", quad, target)

    n, alpha, beta = 10**4, RNG.uniform(0.3, 0.7), RNG.uniform(1, 30)
    call = compiled(
        jobs["`NumBlocks` logp"][0], alpha, beta, n, np.arange(1, n + 1), differentiable=2
    )
    theirs = cpu_seconds(lambda: recursion_log_pmf(n, alpha, beta), rounds=1)
    yield Row("The pmf of K_n, n = 1e+04", cpu_seconds(call), "recursion and quad", theirs, 15)


def stable_logp(t, alpha, delta, gamma):
    return pm.logp(gpk.TemperedStable.dist(alpha, delta, gamma), t)


def as_nuts_calls_it(t, parameters, backend):
    """One vector in, and the logp and one vector out."""
    with pm.Model() as model:
        gpk.TemperedStable("t", *map(pm.Flat, ("alpha", "delta", "gamma")), observed=t)
    function = model.logp_dlogp_function(ravel_inputs=True, mode=BACKENDS[backend])
    return partial(function._pytensor_function, np.array(parameters))


def stable_rows() -> Iterator[Row]:
    alpha, size = RNG.uniform(0.15, 0.9), 10_000
    theirs = run_r(
        "FMStable",
        f"""law <- setParam(alpha = {alpha}, location = 0, logscale = 0, pm = 1)
        x <- qEstable(runif({size}), law)
        cat(cpu_seconds(function() dEstable(x, law, log = TRUE)) / {size},
            cpu_seconds(function() dEstable(x[1], law, log = TRUE)))""",
    )
    many, one = theirs or (None, None)
    alphas, betas = fresh_priors()
    t = pm.draw(gpk.TemperedStable.dist(alpha, 1.0, betas[0], size=size))
    own = pm.draw(gpk.TemperedStable.dist(alphas, 1.0, betas))
    for backend in BACKENDS:
        for job, inputs, peer in (
            ("10,000 points that share α", (t, alpha, 1, betas[0]), many),
            ("one point", (t[0], alpha, 1, betas[0]), one),
            ("each point with its own α", (own, alphas, 1, betas), one),
        ):
            ours = cpu_seconds(compiled(stable_logp, *inputs, backend=backend)) / np.size(inputs[0])
            yield Row(f"`TemperedStable` logp, {job}, {backend}", ours, "FMStable", peer, 2)
        ours = cpu_seconds(as_nuts_calls_it(t[0], (alpha, 1, betas[0]), backend))
        yield Row(f"The one point, as NUTS calls it, {backend}", ours, "FMStable", one, 2)
        product = compiled(lambda t, a, d, g: t * a * d * g, 1, 1, 1, 1, backend=backend)
        yield Row(f"PyTensor's own cost: a product of 4 scalars, {backend}", cpu_seconds(product))


def other_rows() -> Iterator[Row]:
    """Every other density and method, for one element of a batch of 200."""
    alpha, beta = fresh_priors(200)
    prior, n = gpk.NGG(alpha, beta), 1000
    laws = {
        "`BlockSizes`, n = 1000": lambda p: gpk.BlockSizes.dist(p, n),
        "`Partition`, n = 1000": lambda p: gpk.Partition.dist(p, n),
        "`NewBlocks`": lambda p: gpk.NewBlocks.dist(p, n, 50, n),
        "`StickBreakingWeights`, K = 3": lambda p: gpk.StickBreakingWeights.dist(p, 3),
        "`AlphaDiversity`": gpk.AlphaDiversity.dist,
    }
    jobs = {
        f"{name}: logp": lambda a, b, law=law, x=x: pm.logp(law(gpk.NGG(a, b)), x)
        for name, law in laws.items()
        for x in [pm.draw(law(prior))]
    }
    t = pm.draw(gpk.TemperedStable.dist(alpha, 1, beta))
    jobs |= {
        "`TemperedStable` logcdf": lambda a, b: pm.logcdf(gpk.TemperedStable.dist(a, 1, b), t),
        "`TemperedStable` icdf": lambda a, b: pm.icdf(gpk.TemperedStable.dist(a, 1, b), 0.3),
        "`NumBlocks` logcdf, n = 1000": lambda a, b: pm.logcdf(
            gpk.NumBlocks.dist(gpk.NGG(a, b), n), 50
        ),
        "`PitmanYor.log_v`": lambda a, b: gpk.PitmanYor(a, b).log_v(n, 50),
        "`PoissonKingman.log_v`": lambda a, b: gpk.PoissonKingman(a, 1, b).log_v(n, 50),
        "`expected_new_blocks`": lambda a, b: gpk.NGG(a, b).expected_new_blocks(n, 50, 10**6),
        "`variance_blocks`, n = 1000": lambda a, b: gpk.NGG(a, b).variance_blocks(n),
    }
    for job, build in jobs.items():
        ours = cpu_seconds(compiled(build, alpha, beta), rounds=1) / len(alpha)
        yield Row(f"{job}, with gradient", ours)


def scaling_rows() -> Iterator[Row]:
    """The time for each sample or point, at ten times the usual size against the usual size."""

    def hierarchical(count):
        theta = RNG.uniform(5, 50, count)
        tables = pm.draw(gpk.BlockSizes.dist(gpk.NGG(0.3, theta=theta), 430))
        law = lambda a, th: pm.logp(gpk.BlockSizes.dist(gpk.NGG(a, theta=th), 430), tables)  # noqa: E731
        return cpu_seconds(compiled(law, 0.3, theta)) / count

    def regression(count):
        def law(alpha, slope):
            return gpk.TemperedStable.dist(alpha, mu=pt.exp(slope * x), sigma=1)

        x = RNG.normal(size=count)
        t = pm.draw(law(0.6, 0.3))
        return cpu_seconds(compiled(lambda *p: pm.logp(law(*p), t), 0.6, 0.3)) / count

    yield Row("Hierarchical logp, a sample of 500", hierarchical(500), "of 50", hierarchical(50))
    yield Row("Regression logp, a point of 1e5", regression(10**5), "of 1e4", regression(10**4))


def rows() -> Iterator[Row]:
    with warnings.catch_warnings(action="ignore"):  # quad's, where it is wrong
        yield from gibbs_rows()
    yield from stable_rows()
    yield from scaling_rows()
    yield from other_rows()
