"""Simulation-based calibration: ``python -m evidence.calibration [REPLICATES] [MODEL ...]``.

Each replicate draws parameters and data from the model, samples the posterior, and ranks the true
value among thinned draws. The ranks are uniform only if draws, logp and gradient all agree.
"""

import logging
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import nutpie
import pymc as pm
from scipy import stats

import pymc_gibbs_pk as gpk

from . import calibration_mixture

FALSE_ALARM = 1e-3  # of a whole run
THIN = 5


def ngg() -> gpk.NGG:
    return gpk.NGG(pm.Beta("alpha", 3, 3), beta=pm.LogNormal("beta", 0, 1))


def block_sizes(**data: object) -> None:
    gpk.BlockSizes("y", ngg(), n=200, **data)


def num_blocks(**data: object) -> None:
    gpk.NumBlocks("y", ngg(), n=[10, 100, 1000, 10_000], **data)


def tempered_stable(**data: object) -> None:
    law = pm.Beta("alpha", 5, 5), pm.LogNormal("delta", 0, 0.5), pm.LogNormal("gamma", 0, 0.5)
    gpk.TemperedStable("y", *law, shape=10, **data)


def given_total_mass(**data: object) -> None:
    alpha, mass = pm.Beta("alpha", 5, 5), pm.LogNormal("mass", 0, 0.5)
    gpk.BlockSizes("y", gpk.PoissonKingman(alpha, mass, delta=1), n=200, **data)


def nuts_ranks(
    build: Callable[..., None], replicates: int, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    with pm.Model() as generative:
        build()
    simulate = pm.compile([], generative.free_RVs, random_seed=rng.integers(2**30))
    names = [variable.name for variable in generative.free_RVs[:-1]]
    with pm.Model() as model:
        build(observed=pm.Data("data", simulate()[-1].astype("float64")))
    compiled, ranks = nutpie.compile_pymc_model(model), {name: [] for name in names}
    for _ in range(replicates):
        *truth, data = simulate()
        posterior = nutpie.sample(
            compiled.with_data(data=data.astype("float64")),
            draws=500,
            chains=1,
            seed=int(rng.integers(2**31)),
            target_accept=0.95,
            progress_bar=False,
        )["posterior"]
        for name, value in zip(names, truth, strict=True):
            draws = posterior[name].values[0, ::THIN]
            ranks[name].append(((draws < value).sum() + rng.random()) / (len(draws) + 1))
    return {name: np.array(values) for name, values in ranks.items()}


MODELS = {
    **{
        f.__name__: partial(nuts_ranks, f)
        for f in (block_sizes, num_blocks, tempered_stable, given_total_mass)
    },
    "mixture": calibration_mixture.ranks,
}


def main() -> int:
    logging.getLogger("pymc").setLevel(logging.ERROR)
    replicates, p_values = int(sys.argv[1]) if sys.argv[1:] else 1000, []
    for model in sys.argv[2:] or MODELS:
        for name, ranks in MODELS[model](replicates, np.random.default_rng(1705)).items():
            p_values.append(stats.kstest(ranks, "uniform").pvalue)
            print(f"{model}, {name}: p = {p_values[-1]:.3f} over {len(ranks)} ranks", flush=True)
    return int(min(p_values) < FALSE_ALARM / len(p_values))


if __name__ == "__main__":
    sys.exit(main())
