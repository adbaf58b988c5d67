"""How a distribution carries a Gibbs prior: its family on the Op, its parameters as inputs."""

from typing import Any, ClassVar

import numpy as np
import pytensor.tensor as pt
from pymc.distributions.distribution import Distribution, _support_point
from pymc.logprob.abstract import _logccdf, _logcdf, _logprob
from pytensor.graph import Variable
from pytensor.tensor import TensorVariable

from .._counts import whole_numbers
from .._kernels.jit import Kernel
from .._ops import KernelRV, as_float
from ..priors import GibbsPrior


class GibbsRV(KernelRV):
    """A law under any prior. Its inputs are its own counts, then the prior's α and parameter.

    A subclass sets `draw`, which makes the kernel from a family, and defines `logp` and
    `support_point`, and `log_tail` if it has one.
    """

    __props__ = (*KernelRV.__props__, "family")
    draw: ClassVar[Any]

    def __init__(self, family: type[GibbsPrior], **kwargs: Any) -> None:
        self.family = family
        super().__init__(**kwargs)

    @property
    def kernel(self) -> Kernel:
        return type(self).draw(self.family.kernels)

    def split(self, inputs: Any) -> tuple[Any, ...]:
        """The prior, then the counts, from a node's inputs."""
        _rng, _size, *counts, alpha, parameter = inputs
        return self.family.from_parameters(alpha, parameter), *counts

    def logp(self, value: TensorVariable, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        raise NotImplementedError

    def log_tail(
        self, upper: bool, value: TensorVariable, prior: GibbsPrior, *counts: Any
    ) -> TensorVariable:
        raise NotImplementedError(f"{self.name} has no cdf")

    def support_point(self, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        raise NotImplementedError


@_logprob.register(GibbsRV)
def _gibbs_logp(op: GibbsRV, values: Any, *inputs: Any, **kwargs: Any) -> TensorVariable:
    return op.logp(values[0], *op.split(inputs))


@_logcdf.register(GibbsRV)
def _gibbs_logcdf(op: GibbsRV, value: Any, *inputs: Any, **kwargs: Any) -> TensorVariable:
    return op.log_tail(False, value, *op.split(inputs))


@_logccdf.register(GibbsRV)
def _gibbs_logccdf(op: GibbsRV, value: Any, *inputs: Any, **kwargs: Any) -> TensorVariable:
    return op.log_tail(True, value, *op.split(inputs))


@_support_point.register(GibbsRV)
def _gibbs_support_point(op: GibbsRV, rv: TensorVariable, *inputs: Any) -> TensorVariable:
    return pt.full(rv.shape, op.support_point(*op.split(inputs)))


class GibbsDistribution(Distribution):
    """Base class of the distributions that take a prior. A subclass sets `rv_type`."""

    def __init_subclass__(cls) -> None:
        cls.rv_op = cls._build  # PyMC's metaclass resets it on every subclass

    @classmethod
    def _build(cls, *params: Any, family: type[GibbsPrior], **kwargs: Any) -> TensorVariable:
        return cls.rv_type(family).build(*params, **kwargs)

    @classmethod
    def _dist(cls, prior: GibbsPrior, *counts: Any, **kwargs: Any) -> TensorVariable:
        if not isinstance(prior, GibbsPrior):
            raise TypeError(f"{cls.__name__} takes a prior such as NGG(0.5, beta=1), not {prior!r}")
        params = [*map(as_float, counts), prior.alpha, prior.parameter]
        return super().dist(params, family=type(prior), **kwargs)


def observed_counts(observed: Any) -> Any:
    """Checked counts as floats, since PyMC passes integers through int32."""
    if observed is None or isinstance(observed, Variable):
        return observed
    return whole_numbers(observed, "observed counts").astype(np.float64)
