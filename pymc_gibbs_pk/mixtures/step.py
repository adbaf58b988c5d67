"""The step method that PyMC gives to a latent `Partition`."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pymc as pm
from pymc.step_methods import STEP_METHODS
from pymc.step_methods.compound import BlockedStep, Competence
from pymc.util import get_random_generator, get_value_vars_from_user_vars
from pytensor.tensor import TensorVariable

from ._conditional import Conditional, Point
from ._kernels.sampler import advance
from ._problem import Problem, compiled_for_rng
from .clustered import is_partition

# Points updated in a step: enough to outweigh PyMC's cost for a draw, or the other steps' cost.
VISITS_ALONE, VISITS_WITH_OTHERS = 500, 4000
CHEAP_COLUMNS = 5  # beyond them, the cost of a visit grows like their square
MAX_SWEEPS = 30
MAX_CHECKED_MOVES = 200  # of a step, when each costs a call of the model's logp


class CollapsedGibbs(BlockedStep):
    """Exact collapsed sampler for a latent `Partition`, under any Gibbs-type prior.

    ``pm.sample`` assigns it by itself, and passes it options as ``collapsed_gibbs={...}``. A step
    makes split-merge proposals, then sweeps over all points, then updates points picked from
    random clusters, which hastens the births and deaths of small ones.

    If anything but a `Clustered` variable depends on the labels, such as a ``pm.Potential``, each
    single move is a proposal that the model's remaining terms accept or refuse. That is exact too,
    but far slower, and a step makes at most 200 such updates.

    The statistics are ``num_clusters``, and the accepted ``splits`` and ``merges`` of the step.
    A batch of partitions reports their totals.

    Parameters
    ----------
    vars : list of TensorVariable
        Latent `Partition` variables.
    sweeps : int, optional
        Sweeps in a step. The default is 500 / n, or 4000 / n if the model has other free
        variables, kept between 1 and 30. It is less for data of many columns.
    picks : int, optional
        Updates in a step of a random member of a random cluster. The default is n / 2.
    split_merges : int, optional
        Split-merge proposals in a step.
    """

    name = "collapsed_gibbs"
    default_blocked = False
    stats_dtypes_shapes: ClassVar[dict[str, Any]] = {
        "num_clusters": (np.int64, []),
        "splits": (np.int64, []),
        "merges": (np.int64, []),
    }

    def __init__(
        self,
        vars: Any,
        *,
        sweeps: int | None = None,
        picks: int | None = None,
        split_merges: int = 3,
        model: pm.Model | None = None,
        initial_point: Point | None = None,
        compile_kwargs: dict[str, Any] | None = None,
        rng: Any = None,
        blocked: bool = False,
    ) -> None:
        model = pm.modelcontext(model)
        self.vars = get_value_vars_from_user_vars(vars, model)
        partition = model.values_to_rvs[self.vars[0]]
        if len(self.vars) > 1 or not is_partition(partition):
            raise ValueError("CollapsedGibbs samples latent Partition variables, one at a time")
        for name, count in {"sweeps": sweeps, "picks": picks, "split_merges": split_merges}.items():
            if not (count is None or (isinstance(count, int | np.integer) and count >= 0)):
                raise ValueError(f"{name} must be a whole number >= 0, not {count!r}")
        if sweeps == picks == split_merges == 0:
            raise ValueError("with no sweeps, picks or split_merges the labels would never move")
        self.sweeps, self.picks, self.split_merges = sweeps, picks, split_merges
        self.var_names = (self.vars[0].name,)
        self.conditional = Conditional(model, partition, compile_kwargs or {})
        visits = VISITS_ALONE if len(model.free_RVs) == 1 else VISITS_WITH_OTHERS
        cost = sum(layout.d**2 for layout in self.conditional.layouts) // CHEAP_COLUMNS**2
        self.visits = max(visits // max(cost, 1), 1)
        # A trial step refuses a bad start, and compiles once for all chains.
        self.rng = np.random.default_rng(0)
        self.step(model.initial_point() if initial_point is None else initial_point)
        self.rng = get_random_generator(rng)

    @staticmethod
    def competence(var: TensorVariable, has_grad: bool) -> Competence:
        return Competence.IDEAL if is_partition(var) else Competence.INCOMPATIBLE

    def _moves(self, n: int) -> tuple[int, int, int]:
        sweeps = min(-(-self.visits // n), MAX_SWEEPS) if self.sweeps is None else self.sweeps
        return (
            int(sweeps),
            int(n // 2 if self.picks is None else self.picks),
            int(self.split_merges),
        )

    def _advance(
        self, labels: np.ndarray, problem: Problem, moves: tuple[int, int, int]
    ) -> tuple[np.ndarray, int, int]:
        return compiled_for_rng(advance)(self.rng, labels, moves, *problem)

    def _advance_checked(
        self, labels: np.ndarray, problem: Problem, other_logp: Callable[[np.ndarray], float]
    ) -> tuple[np.ndarray, int, int]:
        """Delayed acceptance: each move is reversible, so only the other terms are left to weigh.

        A sweep is not reversible, so picks stand in for it.
        """
        sweeps, picks, proposals = self._moves(len(labels))
        picks = min(picks + len(labels) * (sweeps > 0), MAX_CHECKED_MOVES)
        logp, splits, merges = other_logp(labels), 0, 0
        for moves in [(0, 0, 1)] * proposals + [(0, 1, 0)] * picks:
            proposal, split, merge = self._advance(labels, problem, moves)
            if np.array_equal(proposal, labels):
                continue
            proposed = other_logp(proposal)
            if proposed > logp - self.rng.standard_exponential():
                labels, logp, splits, merges = proposal, proposed, splits + split, merges + merge
        if not logp > -np.inf:
            raise ValueError(
                f"the model gives the labels of {self.var_names[0]!r} a logp of {logp}; "
                "start from possible ones with initvals"
            )
        return labels, splits, merges

    def step(self, point: Point) -> tuple[Point, list[dict[str, Any]]]:
        name, other_logp = self.var_names[0], self.conditional.other_logp
        labels = np.array(point[name], dtype=np.int64, order="C")
        point = {**point, name: labels}
        stats = dict.fromkeys(self.stats_dtypes_shapes, 0)
        for index, problem in self.conditional.problems(point, labels.shape).items():
            if other_logp is None:
                moved = self._advance(labels[index], problem, self._moves(labels.shape[-1]))
            else:

                def logp_with(row: np.ndarray, index: tuple[int, ...] = index) -> float:
                    labels[index] = row
                    return float(other_logp(point))

                moved = self._advance_checked(labels[index].copy(), problem, logp_with)
            labels[index], splits, merges = moved
            stats["num_clusters"] += labels[index].max() + 1
            stats["splits"] += splits
            stats["merges"] += merges
        return point, [stats]


STEP_METHODS.append(CollapsedGibbs)
