"""Every Python block of the README and the manual runs, page by page in one namespace."""

import inspect
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import pymc_gibbs_pk as gpk

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    p
    for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(p.read_text("utf-8"))
]


@pytest.mark.usefixtures("real_backend")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    namespace = {"__name__": "__main__"}
    for block in BLOCK.findall(page.read_text("utf-8")):
        exec(compile(block, page.name, "exec"), namespace)
    plt.close("all")
    assert namespace["gpk"] is gpk


@pytest.mark.parametrize("name", gpk.__all__)
def test_a_public_name_is_documented(name):
    assert inspect.getdoc(getattr(gpk, name))
    assert f"`{name}" in (ROOT / "docs" / "api.md").read_text("utf-8")
