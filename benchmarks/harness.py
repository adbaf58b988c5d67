"""Timing in CPU seconds, for Python and for the R peers."""

import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass

# R's counterpart of `cpu_seconds`, for the snippets given to `run_r`.
R_TIMER = """
cpu_seconds <- function(f, budget = 0.3, rounds = 3) {
  now <- function() sum(proc.time()[1:2])
  min(replicate(rounds, {
    start <- now(); calls <- 0; batch <- 1
    while (now() - start < budget) {
      for (i in seq_len(batch)) f()
      calls <- calls + batch; batch <- calls
    }
    (now() - start) / calls
  }))
}
"""


@dataclass(frozen=True)
class Row:
    """One job. `ours` and `theirs` are CPU seconds for one unit of work, such as a point or an ESS.

    The ratio is theirs / ours, so more is better. `theirs` is None if the peer is not installed.
    """

    job: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None

    def __str__(self) -> str:
        ratio = None if self.theirs is None else self.theirs / self.ours
        missed = ratio is not None and self.target is not None and ratio < self.target
        cells = (
            self.job,
            _duration(self.ours),
            self.peer,
            _duration(self.theirs) if self.theirs else "not installed" if self.peer else "",
            "" if ratio is None else f"{_round(ratio)}{' (missed)' if missed else ''}",
            "" if self.target is None else _round(self.target),
        )
        return f"| {' | '.join(cells)} |"


def _round(x: float) -> str:
    return f"{float(f'{x:.3g}'):g}"


def _duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{_round(seconds / size)} {unit}"
    return f"{_round(seconds * 1e6)} µs"


def cpu_seconds(call: Callable[[], object], budget: float = 0.3, rounds: int = 3) -> float:
    """The CPU time of one call, as the best mean of several rounds, after a call that compiles."""
    call()
    means = []
    for _ in range(rounds):
        start, calls = time.process_time(), 0
        while time.process_time() - start < budget:
            batch = max(1, calls)
            for _ in range(batch):
                call()
            calls += batch
        means.append((time.process_time() - start) / calls)
    return min(means)


def run_r(package: str, code: str) -> list[float] | None:
    """The numbers on the last line that `code` prints, or None without R or the package."""
    if shutil.which("Rscript") is None:
        return None
    script = (
        f'if (!requireNamespace("{package}", quietly = TRUE)) quit(status = 3)\n'
        f"suppressMessages(library({package}))\n{R_TIMER}\n{code}"
    )
    done = subprocess.run(
        ["Rscript", "-"], input=script, capture_output=True, text=True, timeout=900
    )
    if done.returncode == 3:
        return None
    if done.returncode:
        raise RuntimeError(f"{package} failed:\n{done.stderr}")
    return [float(word) for word in done.stdout.strip().splitlines()[-1].split()]
