"""The density of clustered data as a differentiable tensor, on every backend."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import DisconnectedType
from pytensor.tensor import TensorVariable

from .._ops import KernelOp, as_float
from ._kernels.likelihood import log_likelihoods
from ._layout import Layout


def _entry(x: float) -> tuple[float, float]:
    """The signature of `log_likelihoods`: a share of the value, and the partial in x."""
    raise NotImplementedError("an entry has no result apart from its sample")


class _SampleOp(KernelOp):
    """A kernel whose entries interact, so that only the sum of its values has a derivative."""

    def jacobian_column(
        self, call: Callable[..., Any], inputs: Sequence[Any], outputs: Sequence[Any], index: int
    ) -> list[Any]:
        return [outputs[1], outputs[1] * np.nan]

    def pullback(
        self, inputs: Sequence[Any], outputs: Sequence[Any], cotangents: Sequence[Any]
    ) -> list[Any]:
        if not isinstance(cotangents[1].type, DisconnectedType):
            raise NotImplementedError("Clustered has no second derivatives")
        return super().pullback(inputs, outputs, cotangents)

    L_op = pullback  # its name in PyTensor 2


_LOG_LIKELIHOODS = _SampleOp(_entry, wrt=1, batch=log_likelihoods)


def concatenate(parts: Sequence[TensorVariable]) -> TensorVariable:
    """Join tensors along the last axis, and broadcast the others."""
    ndim = max(x.ndim for x in parts)
    return pt.concat_with_broadcast([pt.atleast_Nd(x, n=ndim) for x in parts], axis=-1)


def log_likelihood(
    layout: Layout, labels: TensorVariable, value: TensorVariable, hyper: TensorVariable
) -> TensorVariable:
    """NaN if a hyperparameter is invalid. Leading axes broadcast."""
    data = layout.columns(as_float(value))
    n, d = data.shape[-2], data.shape[-1]
    header = pt.stack([layout.kind, d, labels.shape[-1], n, hyper.shape[-1]])
    flat = data.reshape((*data.shape[:-2], n * d))
    return _LOG_LIKELIHOODS.apply(concatenate([*map(as_float, (header, labels)), flat, hyper])).sum(
        -1
    )
