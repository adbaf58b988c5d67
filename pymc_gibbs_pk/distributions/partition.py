"""The partition itself, as labels."""

from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.distribution import Discrete
from pymc.distributions.shape_utils import convert_dims, convert_shape, shape_from_dims
from pytensor.graph import Constant, Variable
from pytensor.tensor import TensorVariable

from .._counts import label_codes, only_column
from .._kernels import draws
from .._kernels.labels import block_sizes, renumber
from .._ops import RowwiseOp, as_float
from .._tensors import check_counts, log_size_weights
from ..priors import GibbsPrior
from .gibbs import GibbsDistribution, GibbsRV

MAX_LABELS = 10**8

_BLOCK_SIZES, _RENUMBER = RowwiseOp(block_sizes), RowwiseOp(renumber)


class PartitionRV(GibbsRV):
    name = "partition"
    signature = "(),(),()->(n)"
    dtype = "int64"
    _print_name = ("Partition", r"\operatorname{Partition}")
    draw = draws.labels

    def core_shape(self, length: Any) -> tuple[Any, ...]:
        return (length,)

    def logp(self, value: TensorVariable, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        (n,) = counts
        sizes = _BLOCK_SIZES.apply(value)
        k = (sizes > 0).sum(-1)
        sizes = sizes[..., : k.max()]
        possible = pt.eq(sizes.sum(-1), n)
        terms = log_size_weights(sizes, prior.alpha) + pt.gammaln(sizes + 1)
        logp = prior.log_v(n, pt.switch(possible, k, 1)) + terms.sum(-1)
        return check_counts(prior.check(pt.switch(possible, logp, -np.inf)), n)

    def support_point(self, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        return pt.constant(0, dtype="int64")


class Partition(GibbsDistribution, Discrete):
    r"""A random partition of n items, as labels 0, 1, ... numbered by first appearance.

    Its probability is the EPPF, for k blocks of sizes :math:`n_j`:

    .. math::

        p(n_1, \ldots, n_k) = V(n, k) \prod_{j=1}^k (1 - \alpha)_{n_j - 1}

    Left unobserved, it is the latent clustering of a `Clustered` variable, and ``pm.sample`` gives
    it a step method of its own.

    ========  ==========================================================
    Support   :math:`z_1 = 0` and :math:`0 \le z_i \le 1 + \max_{j<i} z_j`
    ========  ==========================================================

    Parameters
    ----------
    prior : GibbsPrior
    n : int, optional
        Number of items (1 <= n <= 1e8). Taken from `observed`, `dims` or `shape` if omitted.
    observed : array_like, optional
        Any labels, such as strings, along the last axis. ``pm.observe``, ``pm.do`` and ``pm.logp``
        take values as they are: pass them ``Partition.encode(labels)``.

    Examples
    --------
    .. code-block:: python

        with pm.Model():
            prior = gpk.NGG(alpha=pm.Beta("alpha", 2, 2), beta=1)
            gpk.Partition("words", prior, observed="to be or not to be".split())
    """

    rv_type = PartitionRV

    def __new__(
        cls, name: str, prior: GibbsPrior, n: Any = None, *, observed: Any = None, **kwargs: Any
    ) -> TensorVariable:
        if observed is not None:
            if isinstance(observed, np.ndarray) and observed.shape[1:] == (1,) and n != 1:
                observed = observed[:, 0]  # a column: samples of one draw each would say nothing
            observed = cls.encode(observed)
            length = observed.shape[-1]
            if isinstance(n, int | np.integer) and isinstance(length, int) and n != length:
                raise ValueError(f"n is {n}, but there are {length} observed labels")
            n = length if n is None else n
        elif n is None and kwargs.get("dims") is not None:
            n = shape_from_dims(convert_dims(kwargs["dims"]), pm.modelcontext(None))[-1]
        return super().__new__(cls, name, prior, n, observed=observed, **kwargs)

    @classmethod
    def dist(cls, prior: GibbsPrior, n: Any = None, **kwargs: Any) -> TensorVariable:
        if n is None and kwargs.get("shape") is None:
            raise ValueError("Partition needs n, or observed labels")
        n = as_float(convert_shape(kwargs["shape"])[-1] if n is None else n)
        if n.ndim:
            raise ValueError("Partition takes one n; for samples of different sizes use BlockSizes")
        if isinstance(n, Constant) and not 1 <= n.data <= MAX_LABELS:
            raise ValueError(f"Partition takes 1 <= n <= {MAX_LABELS:.0e}; for more use BlockSizes")
        return cls._dist(prior, n, **kwargs)

    @staticmethod
    def encode(labels: Any) -> Any:
        """Any labels, numbered from 0 by first appearance along the last axis."""
        if isinstance(labels, Variable):
            return _RENUMBER.apply(labels).astype("int64")
        if isinstance(labels := only_column(labels), pd.DataFrame):
            raise ValueError(
                "a table of labels is ambiguous: pass one column, or an array with a row for "
                "each sample"
            )
        if isinstance(labels, list) and labels and isinstance(labels[0], list | np.ndarray):
            rows = labels
        elif getattr(labels, "ndim", 1) > 1:
            rows = list(np.asanyarray(labels))
        else:
            return label_codes(labels)
        if len({len(row) for row in rows}) > 1:
            raise ValueError("samples of different sizes need BlockSizes and Spectrum.stack")
        return np.stack([Partition.encode(row) for row in rows])
