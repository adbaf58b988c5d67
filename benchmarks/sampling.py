"""NUTS on Naegleria, and the main job as a whole process."""

import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator

import arviz as az
import numpy as np
import nutpie
import pymc as pm

import pymc_gibbs_pk as gpk

from . import baselines
from .harness import Row

GENES = gpk.datasets.naegleria()

# The main job's script, with Pitman-Yor in closed form as its model.
CLOSED_FORM_SCRIPT = """
import arviz as az, pymc as pm
from benchmarks.baselines import pitman_yor_model
from pymc_gibbs_pk.datasets import naegleria
genes = naegleria()
with pitman_yor_model(genes) as model:
    alpha, theta = model["alpha"], model["theta"]
    pm.Deterministic("p_new", (theta + genes.k * alpha) / (theta + genes.n))
    idata = pm.sample(chains=4, target_accept=0.95, random_seed=1)
print(az.summary(idata))
"""


def ngg_model(spectrum):
    with pm.Model() as model:
        prior = gpk.NGG(pm.Beta("alpha", 2, 2), beta=pm.LogNormal("beta", 0, 3))
        gpk.BlockSizes("genes", prior, observed=spectrum)
    return model


def seconds_per_ess(model, draws, chains=4):
    """CPU time of nutpie's sampling, tuning included, for each effective draw of α."""
    with warnings.catch_warnings(action="ignore"):  # the black box runs in object mode
        compiled = nutpie.compile_pymc_model(model)
        start = time.process_time()
        trace = nutpie.sample(compiled, draws=draws, chains=chains, cores=1, progress_bar=False)
    return (time.process_time() - start) / float(az.ess(trace["posterior"]["alpha"].values))


def process_seconds(*arguments):
    """CPU time of a whole process and its children: with empty caches, then with warm ones."""
    times = []
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTENSOR_FLAGS": f"base_compiledir={cache}"}
        for _ in range(2):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(
                [sys.executable, *arguments], env=environment, capture_output=True, check=True
            )
            times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return times


def rows() -> Iterator[Row]:
    job, ours = "Naegleria under nutpie, an ESS of α", seconds_per_ess(ngg_model(GENES), 10_000)
    black_box = seconds_per_ess(baselines.black_box_model(GENES), 10_000, chains=1)
    yield Row(job, ours, "black-box Op on quad", black_box, 2000)
    ceiling = seconds_per_ess(baselines.pitman_yor_model(GENES), 10_000)
    yield Row(job, ours, "closed-form Pitman-Yor", ceiling, 1 / 2.5)

    scripts = ("-m", "pymc_gibbs_pk"), ("-c", CLOSED_FORM_SCRIPT)
    times = np.min([[process_seconds(*script) for script in scripts] for _ in range(3)], axis=0)
    for state, ours, theirs, limit in zip(("cold", "warm"), *times, (2.5, 1.5), strict=True):
        yield Row(f"The main job, {state}", ours, "closed-form Pitman-Yor", theirs, 1 / limit)
