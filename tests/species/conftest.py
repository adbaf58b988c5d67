import matplotlib
import numpy as np
import pymc as pm
import pytest
import xarray as xr

import pymc_gibbs_pk as gpk

matplotlib.use("agg")

LIBRARIES = ["aerobic", "anaerobic"]


@pytest.fixture(scope="session")
def genes():
    return gpk.datasets.naegleria("aerobic")


@pytest.fixture(scope="session")
def libraries():
    return gpk.Spectrum.stack([gpk.datasets.naegleria(name) for name in LIBRARIES], LIBRARIES)


@pytest.fixture(scope="session")
def trace():
    """A trace whose posterior holds the given arrays of shape (chain, draw, ...)."""

    def build(**draws):
        variables = {
            name: (("chain", "draw", *(f"{name}_{i}" for i in range(2, np.ndim(x)))), x)
            for name, x in draws.items()
        }
        return xr.DataTree.from_dict({"posterior": xr.Dataset(variables)})

    return build


@pytest.fixture(scope="session")
def fit_at(trace):
    """A fit whose posterior is given, as numbers or as arrays of shape (chain, draw, ...)."""

    def build(spectrum, alpha=0.67, parameter=69.0, family=gpk.NGG, draws=50):
        alpha, parameter = (
            np.full((2, draws // 2), float(x)) if np.ndim(x) == 0 else x for x in (alpha, parameter)
        )
        with pm.Model() as model:
            prior = family.from_parameters(
                pm.Flat("a", shape=alpha.shape[2:]), pm.Flat("p", shape=parameter.shape[2:])
            )
            gpk.BlockSizes("y", prior, observed=spectrum)
        return gpk.SpeciesFit(trace(a=alpha, p=parameter), "y", model)

    return build
