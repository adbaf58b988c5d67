"""Print the rows of docs/performance.md: ``python -m benchmarks [GROUP ...]``."""

import logging
import sys
from importlib import import_module

import pymc as pm

GROUPS = "densities", "draws", "sampling", "forecasts", "mixtures"

if __name__ == "__main__":
    logging.getLogger("pymc").setLevel(logging.ERROR)
    print(f"PyMC {pm.__version__}, Python {sys.version.split()[0]}\n")
    print("| Job | Ours | Against | Theirs | Ratio | Target |\n|---|---|---|---|---|---|")
    for group in sys.argv[1:] or GROUPS:
        for row in import_module(f"benchmarks.{group}").rows():
            print(row, flush=True)
