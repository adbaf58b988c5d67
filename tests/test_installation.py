"""The package as an installed program: imports, the kernel cache and the main job."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pymc_gibbs_pk as gpk

USE_A_KERNEL = """
import pymc_gibbs_pk as gpk
print(gpk.PitmanYor(0.5, 1).log_weight(3, 2).eval(mode="NUMBA"))
"""


def start(folder, *arguments, **environment):
    return subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        text=True,
    )


def output(process):
    text, _ = process.communicate()
    assert process.returncode == 0
    return text


def test_the_import_compiles_nothing_and_leaves_jax_alone(tmp_path):
    script = """
import sys, numba.core.event, pymc
before = "jax" in sys.modules
with numba.core.event.install_recorder("numba:compile") as recorder:
    import pymc_gibbs_pk
print(len(recorder.buffer), ("jax" in sys.modules) - before)
"""
    assert output(start(tmp_path, "-c", script)).split() == ["0", "0"]


def test_cold_starts_at_once_write_nothing_to_the_install_and_see_an_upgrade(tmp_path):
    install = tmp_path / "site" / "pymc_gibbs_pk"
    shutil.copytree(Path(gpk.__file__).parent, install, ignore=shutil.ignore_patterns("__py*"))
    files = sorted(install.rglob("*"))
    environment = {"PYTENSOR_FLAGS": f"base_compiledir={tmp_path / 'cache'}"}

    def run():
        return start(install.parent, "-B", "-c", USE_A_KERNEL, **environment)

    first, second = map(float, map(output, [run(), run()]))
    assert first == second == pytest.approx(-0.693147180559945)  # 2! × 1.5 / (2 × 3)
    assert sorted(install.rglob("*")) == files  # so a read-only install works

    helper = install / "_kernels" / "special.py"  # not the file that defines the kernel
    helper.write_text(helper.read_text().replace("def is_count(", "def was_count(") + BROKEN)
    assert output(run()).strip() == "nan"


BROKEN = """

@inline
def is_count(x):
    return False
"""


def test_the_main_job(tmp_path):
    text = output(start(tmp_path, "-m", "pymc_gibbs_pk"))
    assert float(re.search(r"^alpha +(\S+)", text, re.MULTILINE)[1]) == pytest.approx(
        0.67, abs=0.01
    )
    for word in "beta", "p_new", "ess_bulk", "r_hat", "divergences: 0", "new genes":
        assert word in text
