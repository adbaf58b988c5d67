"""Most tests run graphs uncompiled: the kernels are the same, and compiling would take hours.

The tests of the backends and samplers ask for the `real_backend` fixture.
"""

from pathlib import Path

import pandas as pd
import pytensor
import pytest
from pytensor.compile import Mode

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
DEFAULTS = {"mode": pytensor.config.mode, "cxx": pytensor.config.cxx}


@pytest.fixture(autouse=True, scope="session")
def _uncompiled():
    with pytensor.config.change_flags(mode=Mode(linker="py", optimizer="fast_compile"), cxx=""):
        yield


@pytest.fixture
def real_backend():
    """PyMC's default backend: C on PyMC 5, numba on PyMC 6."""
    with pytensor.config.change_flags(**DEFAULTS):
        yield


@pytest.fixture(scope="session")
def shared_data():
    """Read a data set that the project may not bundle, or skip the test."""

    def read(name, **kwargs):
        if not SHARED_DATA.is_dir():
            pytest.skip("the folder of outside data sets is absent")
        return pd.read_csv(SHARED_DATA / f"{name}.csv", **kwargs)

    return read
