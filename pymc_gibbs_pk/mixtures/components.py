"""Conjugate components: the law of a cluster's data, with a prior on its parameters."""

from typing import Any

import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pytensor.tensor import TensorVariable

from .._fit import UNCOMPILED
from .._ops import as_float
from .._tensors import is_positive
from ._kernels.conjugate import NORMAL, POISSON
from ._layout import Layout
from ._likelihood import concatenate


def _positive(x: Any, name: str) -> TensorVariable:
    x = as_float(x)
    return check_parameters(x, is_positive(x), msg=f"{name} > 0")


def _finite(x: Any, name: str) -> TensorVariable:
    x = as_float(x)
    return check_parameters(x, abs(x) < float("inf"), msg=f"{name} is finite")


def _length(x: TensorVariable, axis: int) -> int:
    return x.type.shape[axis] or int(x.shape[axis].eval(mode=UNCOMPILED))


class Component:
    """Base class of the components of `Clustered`.

    Attributes
    ----------
    hyperparameters : TensorVariable
        All of them, along the last axis, in the order that the kernels read.
    """

    def __init__(
        self, layout: Layout, numbers: list[TensorVariable], *vectors: TensorVariable
    ) -> None:
        self.layout = layout
        self.hyperparameters = concatenate([*(x[..., None] for x in numbers), *vectors])


class NormalInverseGamma(Component):
    r"""Normal clusters of numbers, each with its own mean and variance.

    .. math::

        \sigma^2 \sim \operatorname{InverseGamma}(a, b), \quad
        m \sim N(\mu, \sigma^2 / \kappa), \quad y \sim N(m, \sigma^2)

    Parameters
    ----------
    mu : tensor_like of float
        Centre of the cluster means.
    kappa : tensor_like of float
        Variance within a cluster over the variance of its mean (kappa > 0).
    a, b : tensor_like of float
        Shape and scale of the variance, whose mean is b / (a - 1) (a > 0, b > 0).
    """

    def __init__(self, mu: Any, kappa: Any, a: Any, b: Any) -> None:
        nu, scale = 2 * _positive(a, "a"), 2 * _positive(b, "b")  # the Wishart form, at d = 1
        layout = Layout(NORMAL, 1, vector=False)
        super().__init__(layout, [_positive(kappa, "kappa"), nu, _finite(mu, "mu"), scale])


class NormalInverseWishart(Component):
    r"""Normal clusters of vectors, each with its own mean and covariance.

    .. math::

        \Sigma \sim \operatorname{InverseWishart}(\nu, \Psi), \quad
        m \sim N(\mu, \Sigma / \kappa), \quad y \sim N(m, \Sigma)

    Parameters
    ----------
    mu : tensor_like of float
        Centre of the cluster means: a vector of length d, or one number for every column.
    kappa : tensor_like of float
        Covariance within a cluster over the covariance of its mean (kappa > 0).
    nu : tensor_like of float
        Degrees of freedom (nu > d - 1).
    scale : tensor_like of float
        The symmetric positive definite (d, d) matrix Ψ. The mean of Σ is Ψ / (ν - d - 1).
    """

    def __init__(self, mu: Any, kappa: Any, nu: Any, scale: Any) -> None:
        mu, nu, scale = pt.atleast_1d(as_float(mu)), as_float(nu), as_float(scale)
        if scale.ndim < 2:
            raise ValueError("scale must be a matrix; for a diagonal one use np.diag(variances)")
        length, rows, d = (_length(x, axis) for x, axis in ((mu, -1), (scale, -2), (scale, -1)))
        if rows != d or length not in (1, d):
            raise ValueError(
                f"scale must have shape (d, d) and mu length d, not ({rows}, {d}) and {length}"
            )
        nu = check_parameters(nu, is_positive(nu - (d - 1)), msg=f"nu > d - 1 = {d - 1}")
        root = pt.sqrt(abs(pt.diagonal(scale, axis1=-2, axis2=-1)))
        symmetric = abs(scale - scale.mT) <= 1e-6 * root[..., None] * root[..., None, :]
        scale = check_parameters((scale + scale.mT) / 2, symmetric, msg="scale is symmetric")
        super().__init__(
            Layout(NORMAL, d, vector=True),
            [_positive(kappa, "kappa"), nu],
            _finite(mu, "mu") + pt.zeros(d),
            scale.reshape((*scale.shape[:-2], d * d)),
        )


class GammaPoisson(Component):
    r"""Poisson clusters of counts, each with its own rate.

    .. math::

        \lambda \sim \operatorname{Gamma}(a, b), \quad y \sim \operatorname{Poisson}(\lambda)

    Parameters
    ----------
    a, b : tensor_like of float
        Shape and rate of λ, whose mean is a / b (a > 0, b > 0).
    """

    def __init__(self, a: Any, b: Any) -> None:
        super().__init__(Layout(POISSON, 1, vector=False), [_positive(a, "a"), _positive(b, "b")])
