"""Counts as tensors: the checks and summaries that priors and distributions share."""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pytensor.graph import Variable
from pytensor.tensor import TensorVariable, _as_tensor_variable

from ._kernels import stirling
from ._kernels.special import MAX_COUNT
from ._ops import KernelOp, as_float
from .spectrum import Spectrum, as_spectrum

_LOG_STIRLING = KernelOp(stirling.log_stirling, wrt=1)
_LOG_SIZE_WEIGHT = KernelOp(stirling.log_size_weight, wrt=1)


@_as_tensor_variable.register(Spectrum)
def _spectrum_as_tensor(spectrum: Spectrum, *args: Any, **kwargs: Any) -> TensorVariable:
    """So that ``pm.logp`` takes a spectrum."""
    return pt.as_tensor(np.asarray(spectrum), *args, **kwargs)


def is_count(x: TensorVariable) -> TensorVariable:
    return (x >= 0) & (x <= MAX_COUNT) & pt.eq(x, pt.floor(x))


def is_positive(x: TensorVariable) -> TensorVariable:
    return (x > 0) & (x < float("inf"))


def check_counts(expression: TensorVariable, n: Any, k: Any = 1, m: Any = 0) -> TensorVariable:
    n, k, m = as_float(n), as_float(k), as_float(m)
    conditions = is_count(n), is_count(k), is_count(m), is_count(n + m), k >= 1, k <= n
    message = "n >= k >= 1 and m >= 0 are whole numbers, with n + m <= 1e15"
    return check_parameters(expression, *conditions, msg=message)


def spectrum_columns(data: Any) -> tuple[TensorVariable, TensorVariable]:
    """The sizes and multiplicities of a spectrum, abundances or a symbolic table, unpadded."""
    if not isinstance(data, Variable):
        spectrum = as_spectrum(data)
        return as_float(spectrum.sizes), as_float(spectrum.multiplicities)
    table = as_float(data)
    if table.ndim < 2:
        raise ValueError("a symbolic spectrum is its table: use pm.Data(name, spectrum)")
    filled = pt.neq(table, 0).any(axis=(*range(table.ndim - 2), table.ndim - 1))
    used = pt.max(filled * pt.arange(table.shape[-2])) + 1
    return table[..., :used, 0], table[..., :used, 1]


def log_size_weights(sizes: TensorVariable, alpha: TensorVariable) -> TensorVariable:
    """log((1 - α)_(size-1) / size!) for sizes along the last axis, and 0 for padding."""
    return _LOG_SIZE_WEIGHT.apply(sizes, alpha[..., None])


def log_stirling(n: Any, k: Any, alpha: Any) -> TensorVariable:
    r"""Log of the generalised Stirling number :math:`S_\alpha(n, k)`.

    It is the sum of :math:`\prod_j (1 - \alpha)_{n_j - 1}` over the partitions of n items into k
    blocks. The cost does not grow with n.

    Parameters
    ----------
    n, k : tensor_like of int
        The result is -inf for k > n, and for k = 0 < n.
    alpha : tensor_like of float
        Discount (0 <= alpha < 1). The result is differentiable in it.

    Examples
    --------
    .. code-block:: python

        gpk.log_stirling(50, 25, 0.05).eval()
    """
    n, k, alpha = as_float(n), as_float(k), as_float(alpha)
    value = check_parameters(
        _LOG_STIRLING.apply(n, k, alpha), alpha >= 0, alpha < 1, msg="0 <= alpha < 1"
    )
    return check_parameters(
        value, is_count(n), is_count(k), msg="n and k are whole numbers, 0 to 1e15"
    )
