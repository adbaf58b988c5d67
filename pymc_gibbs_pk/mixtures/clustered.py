"""Data in clusters, with each cluster's parameters integrated out."""

from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pymc.distributions.distribution import Distribution, _support_point
from pymc.logprob.abstract import _logprob
from pytensor.compile import SharedVariable
from pytensor.graph import Variable
from pytensor.tensor import TensorVariable

from .._kernels.jit import Kernel
from .._names import storable
from .._ops import KernelRV
from ..distributions.partition import Partition, PartitionRV
from ._kernels.likelihood import prior_draw, replicate
from ._layout import Layout
from ._likelihood import log_likelihood
from ._problem import compiled_for_rng
from .components import Component


class ClusteredRV(KernelRV):
    """Its inputs are the labels and the component's hyperparameters."""

    __props__ = (*KernelRV.__props__, "layout")
    name = "clustered"
    _print_name = ("Clustered", r"\operatorname{Clustered}")

    def __init__(self, layout: Layout, **kwargs: Any) -> None:
        self.layout = layout
        signature = "(n),(p)->(n,d)" if layout.vector else "(n),(p)->(n)"
        super().__init__(**{"signature": signature, "dtype": layout.dtype, **kwargs})

    @property
    def kernel(self) -> Kernel:
        return prior_draw(*self.layout, self.dtype)

    def _supp_shape_from_params(self, dist_params: Any, param_shapes: Any = None) -> Any:
        labels_shape = dist_params[0].shape if param_shapes is None else param_shapes[0]
        return labels_shape[-1], *self.layout.point_shape

    def rng_fn(self, rng: np.random.Generator, *args: Any) -> np.ndarray:
        labels, hyper, size = args
        batch = np.broadcast_shapes(labels.shape[:-1], hyper.shape[:-1]) if size is None else size
        labels, hyper = (np.broadcast_to(x, (*batch, x.shape[-1])) for x in (labels, hyper))
        kind, d, vector = self.layout
        out, no_data = np.empty((*labels.shape, d), self.dtype), np.empty((0, d))
        draw = compiled_for_rng(replicate)
        for i in np.ndindex(*batch):
            out[i] = draw(rng, kind, labels[i].copy(), no_data, hyper[i].copy())
        return out if vector else out[..., 0]


@_logprob.register(ClusteredRV)
def _clustered_logp(op: ClusteredRV, values: Any, *inputs: Any, **kwargs: Any) -> TensorVariable:
    _rng, _size, labels, hyper = inputs
    logp = log_likelihood(op.layout, labels, values[0], hyper)
    message = "the component's hyperparameters are valid (a scale is positive definite)"
    return check_parameters(logp, ~pt.isnan(logp), msg=message)


@_support_point.register(ClusteredRV)
def _clustered_support_point(op: ClusteredRV, rv: TensorVariable, *inputs: Any) -> TensorVariable:
    hyper, layout = inputs[-1], op.layout
    if layout.discrete:
        return pt.full(rv.shape, pt.floor(hyper[..., :1] / hyper[..., 1:]))
    mean = hyper[..., 2 : 2 + layout.d]
    return pt.full(rv.shape, mean[..., None, :] if layout.vector else mean)


def is_partition(x: Variable) -> bool:
    return x.owner is not None and isinstance(x.owner.op, PartitionRV)


def _labels(partition: Any) -> TensorVariable:
    if isinstance(partition, Variable) and is_partition(partition):
        return partition
    if np.ndim(partition) == 0:
        raise TypeError(f"Clustered takes a Partition variable, or labels, not {partition!r}")
    return pt.as_tensor(Partition.encode(partition))


def _layout(component: Any) -> Layout:
    if not isinstance(component, Component):
        example = "NormalInverseGamma(mu=0, kappa=0.1, a=2, b=1)"
        raise TypeError(f"Clustered takes a component such as {example}, not {component!r}")
    return component.layout


def check_length(data_shape: tuple[int, ...], layout: Layout, n: int | None) -> None:
    """Raise unless the data have one point for each of n labels."""
    core = data_shape[-1 - layout.vector :]
    if len(core) <= layout.vector or n not in (None, core[0]):
        wanted = (n or "n", *layout.point_shape)
        hint = "; for several columns use NormalInverseWishart" * (data_shape[:-1] == (n,))
        raise ValueError(
            f"the partition and component take data of shape {wanted}, "
            f"but they have shape {data_shape}{hint}"
        )


def _add_coordinates(name: str, axes: list[pd.Index]) -> tuple[str, ...]:
    """Keep a table's index and the names of its columns, by which new points are matched."""
    model = pm.modelcontext(None)
    dims = tuple(f"{model.name_for(name)}_{end}" for end in ("item", "feature")[: len(axes)])
    model.add_coords(dict(zip(dims, map(storable, axes), strict=True)))
    return dims


class Clustered(Distribution):
    r"""Data in clusters, with each cluster's parameters integrated out.

    For a component with density f and base measure H,

    .. math::

        p(y \mid z) = \prod_j \int \prod_{i : z_i = j} f(y_i \mid \phi) \, H(d\phi)

    With a latent `Partition` this is an infinite mixture, which ``pm.sample`` fits without
    truncation. Several variables may share one partition, for data of mixed types.

    ``pm.sample_posterior_predictive`` redraws each cluster's parameters from the base measure, so
    it is no check of fit: use `MixtureFit.sample_predictive`. The whole sample is one term of the
    log likelihood, so for cross-validation use `MixtureFit.loo`.

    ========  ===================================================
    Support   n reals, n vectors or n counts, by the component
    ========  ===================================================

    Parameters
    ----------
    partition : tensor_like of int
        A `Partition` variable, or any n known labels.
    component : NormalInverseGamma, NormalInverseWishart or GammaPoisson
        Its hyperparameters may be PyMC variables.

    Examples
    --------
    .. code-block:: python

        with pm.Model() as model:
            prior = gpk.NGG(alpha=pm.Beta("alpha", 2, 2), beta=pm.LogNormal("beta", 0, 1))
            z = gpk.Partition("z", prior, n=len(y))
            gpk.Clustered("y", z, gpk.NormalInverseGamma(mu=20, kappa=0.1, a=2, b=2), observed=y)
            idata = pm.sample()
        gpk.MixtureFit(idata, "y", model).plot_density()
    """

    rv_type = ClusteredRV

    def __new__(
        cls, name: str, partition: Any, component: Component, *, observed: Any = None, **kwargs: Any
    ) -> TensorVariable:
        layout = _layout(component)
        if observed is not None:
            n = _labels(partition).type.shape[-1]
            if isinstance(observed, SharedVariable):
                check_length(layout.read(observed.get_value()).shape, layout, n)
            elif not isinstance(observed, Variable):
                axes = observed.axes if isinstance(observed, pd.Series | pd.DataFrame) else ()
                observed = layout.read(observed)
                if not layout.vector and observed.shape == (n, 1):  # a table of one column
                    observed = observed[:, 0]
                check_length(observed.shape, layout, n)
                if axes and observed.ndim == 1 + layout.vector and kwargs.get("dims") is None:
                    kwargs["dims"] = _add_coordinates(name, axes[: observed.ndim])
        return super().__new__(cls, name, partition, component, observed=observed, **kwargs)

    @classmethod
    def rv_op(cls, *params: TensorVariable, layout: Layout, **kwargs: Any) -> TensorVariable:
        return ClusteredRV(layout).build(*params, **kwargs)

    @classmethod
    def dist(cls, partition: Any, component: Component, **kwargs: Any) -> TensorVariable:
        layout = _layout(component)
        return super().dist(
            [_labels(partition), component.hyperparameters], layout=layout, **kwargs
        )
