"""Random draws through the function that ``pm.draw`` compiles."""

from collections.abc import Iterator

import numpy as np
from pymc.pytensorf import compile as compile_graph

import pymc_gibbs_pk as gpk

from .harness import Row, cpu_seconds, run_r


def draw_seconds(law, *args, size):
    return cpu_seconds(compile_graph([], law.dist(*args, size=size))) / size


def rows() -> Iterator[Row]:
    alpha, size = np.random.default_rng().uniform(0.15, 0.9), 100_000
    for beta in 0.1, 1, 10, 1000:
        code = f"v <- rep({beta}, {size}); cat(cpu_seconds(function() retstable({alpha}, v, 1)))"
        theirs = run_r("copula", f"set.seed(1); {code}")  # unseeded, it never returns for β >= 4
        ours = draw_seconds(gpk.TemperedStable, alpha, beta, 1.0, size=size)
        peer = theirs and theirs[0] / size
        yield Row(f"`TemperedStable` draw, β = {beta}", ours, "copula::retstable", peer, 2)

    prior = gpk.NGG(0.25, beta=1)
    for law, size, target in (gpk.NumBlocks, 1000, 1 / 30), (gpk.BlockSizes, 100, None):
        large, small = (draw_seconds(law, prior, n, size=size) for n in (10**8, 10**4))
        yield Row(f"`{law.__name__}` draw, n = 1e8, α = 0.25", large, "n = 1e4", small, target)

    given_mass = gpk.PoissonKingman(0.5, 1, 1)
    for job, law, args in (
        ("`NewBlocks` draw, m = 1e9", gpk.NewBlocks, (gpk.NGG(0.9, beta=100), 1000, 900, 10**9)),
        ("`Partition` draw, n = 1e4", gpk.Partition, (prior, 10**4)),
        ("`StickBreakingWeights` draw, K = 20", gpk.StickBreakingWeights, (prior, 20)),
        ("`AlphaDiversity` draw", gpk.AlphaDiversity, (prior,)),
        ("`NumBlocks` draw under `PoissonKingman`, n = 1e4", gpk.NumBlocks, (given_mass, 10**4)),
    ):
        yield Row(job, draw_seconds(law, *args, size=100))
