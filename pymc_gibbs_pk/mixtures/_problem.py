"""A prior and views of the data, in the form that the kernels take."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numba
import numpy as np
from llvmlite.binding import address_of_symbol
from pytensor import config

from .._kernels.jit import OPTIONS, Kernel, cacheable
from .._ops.native import arguments, symbol
from ..priors import GibbsPrior
from ._layout import Layout

View = tuple[Layout, np.ndarray, np.ndarray]  # with the data in columns, and the hyperparameters


@cache
def compiled_for_rng(kernel: Kernel) -> Kernel:
    """`compiled` with named arguments: numba needs 50 µs to type a tuple that holds a Generator."""
    names = ", ".join(arguments(kernel))
    entry = cacheable(kernel, names, f"return kernel({names})", "named")
    return numba.njit(cache=config.numba__cache, **OPTIONS)(entry)


class Problem(NamedTuple):
    """The fields of `Weights` and the arguments of `gather`. It is valid in one process only."""

    address: int
    data: np.ndarray
    shapes: np.ndarray
    hyper: np.ndarray
    arguments: np.ndarray
    known: np.ndarray


def make_problem(
    family: type[GibbsPrior], n: int, alpha: float, parameter: float, views: Sequence[View]
) -> Problem:
    return Problem(
        address_of_symbol(symbol(family.kernels.log_weight, None)),
        np.ascontiguousarray(np.concatenate([np.empty((n, 0)), *(v[1] for v in views)], axis=1)),
        np.array([(layout.kind, layout.d) for layout, _, _ in views], np.int64).reshape(-1, 2),
        np.concatenate([np.empty(0), *(hyper for _, _, hyper in views)]),
        np.array([n, 0, alpha, parameter, 0, 0, 0], np.float64),
        np.full(n + 1, np.nan),
    )
