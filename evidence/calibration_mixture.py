"""Simulation-based calibration of an NGG mixture with free hyperparameters."""

import numpy as np
import pymc as pm
from pymc.step_methods import CompoundStep

import pymc_gibbs_pk as gpk

N = 20
TUNE, KEPT, THIN = 80, 19, 8


def _model() -> pm.Model:
    with pm.Model() as model:
        prior = gpk.NGG(pm.Beta("alpha", 2, 2), beta=pm.LogNormal("beta", 0, 1))
        component = gpk.NormalInverseGamma(pm.Normal("mu"), 0.1, 3, pm.LogNormal("b", 0, 0.5))
        z = gpk.Partition("z", prior, n=N)
        gpk.Clustered("y", z, component, observed=pm.Data("data", np.zeros(N)))
    return model


def _monitored(values: dict[str, np.ndarray], y: np.ndarray) -> dict[str, float]:
    """The last one also depends on the data, which a sampler that ignored them would fail."""
    z = values["z"]
    sizes = np.bincount(z)
    return {
        **{name: float(values[name]) for name in ("alpha", "beta", "mu", "b")},
        "clusters": len(sizes),
        "largest cluster": sizes.max(),
        "spread within clusters": np.sum((y - (np.bincount(z, y) / sizes)[z]) ** 2),
    }


def ranks(replicates: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The rank in (0, 1) of each true value among its posterior draws, ties broken at random."""
    model = _model()
    names = [x.name for x in model.free_RVs]
    simulate = pm.compile([], [*model.free_RVs, model["y"]], random_seed=rng.integers(2**30))
    read = model.compile_fn(model.replace_rvs_by_values(model.free_RVs), inputs=model.value_vars)
    start = model.initial_point()
    with model:
        nuts = pm.NUTS(model.continuous_value_vars, initial_point=start, rng=rng)
        step = CompoundStep([nuts, gpk.CollapsedGibbs([model["z"]], initial_point=start, rng=rng)])

    found = []
    for _ in range(replicates):
        *truth, y = simulate()
        model.set_data("data", y)
        step.reset_tuning()
        point, draws = start, []
        for i in range(-TUNE, KEPT * THIN):
            if i == 0:
                step.stop_tuning()
            point = step.step(point)[0]
            if i >= 0 and i % THIN == 0:
                draws.append(_monitored(dict(zip(names, read(point), strict=True)), y))
        true = _monitored(dict(zip(names, truth, strict=True)), y)
        table, row = np.array([list(x.values()) for x in draws]), np.array(list(true.values()))
        ties = (table == row).sum(axis=0) + 1
        found.append(((table < row).sum(axis=0) + rng.random(len(row)) * ties) / (KEPT + 1))
    return dict(zip(true, np.transpose(found), strict=True))
