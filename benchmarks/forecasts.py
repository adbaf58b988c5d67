"""Species forecasts against iNEXT and preseqR, and the cost of each step of the workflow."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pymc as pm

import pymc_gibbs_pk as gpk

from .harness import Row, cpu_seconds, run_r

POINTS = 40
QUIET = {"progressbar": False, "cores": 1, "compute_convergence_checks": False}

# Each peer gets its default number of bootstrap replicates: 50 for iNEXT and 30 for preseqR.
PEERS = {
    "iNEXT": "iNEXT(rep(sizes, species), size = n + m)",
    "preseqR": """{
        curve <- ds.rSAC.bootstrap(cbind(sizes, species))
        lapply(curve[c("f", "lb", "ub")], function(f) f(1 + m / n))
    }""",
}


def _vector(values: np.ndarray) -> str:
    return f"c({', '.join(map(str, values))})"


def _peer_seconds(package: str, sample: gpk.Spectrum, m: np.ndarray) -> float | None:
    code = (
        f"set.seed(1); n <- {sample.n}; m <- {_vector(m)}\n"
        f"sizes <- {_vector(sample.sizes)}\nspecies <- {_vector(sample.multiplicities)}\n"
        f"cat(cpu_seconds(function() {PEERS[package]}, rounds = 2))"
    )
    return (run_r(package, code) or [None])[0]


def _forecast(fit: gpk.SpeciesFit, m: np.ndarray) -> object:
    return fit.new_species(m).quantile([0.025, 0.5, 0.975], ["chain", "draw"])


def _against_peers(rng: np.random.Generator, n: int, packages: list[str]) -> Iterator[Row]:
    prior = gpk.NGG(rng.uniform(0.3, 0.6), theta=rng.uniform(20, 100))
    sample = gpk.Spectrum.from_draws(pm.draw(gpk.BlockSizes.dist(prior, n), random_seed=rng))
    m = np.arange(1, POINTS + 1) * n // POINTS
    times = {package: _peer_seconds(package, sample, m) for package in packages}
    peer = min(times, key=lambda package: times[package] or np.inf)
    fit = gpk.fit_species(sample, draws=250, random_seed=rng, **QUIET)
    job = f"Forecast at {POINTS} points with intervals, 1,000 draws, n = {n:,}"
    yield Row(job, cpu_seconds(partial(_forecast, fit, m)), peer, times[peer], target=2)

    def whole() -> object:
        return _forecast(gpk.fit_species(sample, draws=250, **QUIET), m)

    yield Row(
        "The same with a repeated `fit_species`", cpu_seconds(whole, rounds=1), peer, times[peer]
    )


def _workflow() -> Iterator[Row]:
    genes = gpk.datasets.naegleria("aerobic")
    fit = gpk.fit_species(genes, random_seed=1, **QUIET)
    m = np.linspace(0, genes.n, POINTS).round()
    jobs = {
        "`fit_species`": partial(gpk.fit_species, genes, **QUIET),
        f"`new_species` at {POINTS} points": partial(fit.new_species, m),
        "`new_species(1e9)`": partial(fit.new_species, 10**9),
        "`expected_new_species(1000)`": partial(fit.expected_new_species, 1000),
        "`discovery_probability(0)`": fit.discovery_probability,
        "`discovery_probability(1000)`": partial(fit.discovery_probability, 1000),
        "`coverage`": fit.coverage,
        "`alpha_diversity`": fit.alpha_diversity,
        "`effort(0.9)`": partial(fit.effort, 0.9),
        f"`rarefaction` at {POINTS} points": partial(fit.rarefaction, m),
        "`frequency_check`": fit.frequency_check,
        "`summary`": fit.summary,
    }
    for job, call in jobs.items():
        yield Row(f"Naegleria, 4,000 draws: {job}", cpu_seconds(call, rounds=1))
    yield Row("Naegleria: `compare`", cpu_seconds(partial(gpk.compare, genes)))
    for name, target in (("alpha", 0.25), ("sd", 5)):
        call = partial(gpk.match_prior, gpk.NGG, 50, 25, **{name: target})
        yield Row(f"`match_prior` from a mean and {name}", cpu_seconds(call))


def rows() -> Iterator[Row]:
    rng = np.random.default_rng()
    yield from _against_peers(rng, 10**4, ["iNEXT", "preseqR"])
    yield from _against_peers(rng, 10**6, ["preseqR"])  # iNEXT takes far longer here
    yield from _workflow()
