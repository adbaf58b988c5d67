"""The Pitman-Yor and Dirichlet processes."""

from typing import Any

import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pytensor.graph import Constant
from pytensor.tensor import TensorVariable

from .._kernels import pitman_yor
from .._kernels.family import Family
from .._ops import KernelOp, stable
from .._tensors import is_positive
from .base import GibbsPrior

_LOG_STICK_CONSTANT = KernelOp(pitman_yor.log_stick_constant, wrt=2)
_LOG_DIVERSITY_TAIL = KernelOp(pitman_yor.log_diversity_tail, wrt=3)


class PitmanYor(GibbsPrior):
    r"""Pitman-Yor process.

    .. math::

        V(n, k) = \frac{\prod_{i=1}^{k-1} (\theta + i\alpha)}{(\theta + 1)_{n-1}}

    Parameters
    ----------
    alpha : tensor_like of float
        Discount (0 <= alpha < 1).
    theta : tensor_like of float
        Concentration (theta > -alpha).
    """

    kernels = Family(
        pitman_yor.is_valid,
        pitman_yor.log_weight,
        pitman_yor.forecast,
        pitman_yor.draw_log_rate,
        log_reduced_weight=pitman_yor.log_reduced_weight,
    )
    parameter_name = "theta"

    def __init__(self, alpha: Any, theta: Any) -> None:
        super().__init__(alpha, theta)

    @property
    def theta(self) -> TensorVariable:
        return self.parameter

    def check(self, expression: TensorVariable) -> TensorVariable:
        expression = check_parameters(
            expression, self.alpha >= 0, self.alpha < 1, msg="0 <= alpha < 1"
        )
        return check_parameters(
            expression, is_positive(self.theta + self.alpha), msg="theta > -alpha"
        )

    def _log_stick_factor(
        self, log_remainder: TensorVariable, count: TensorVariable
    ) -> TensorVariable:
        constant = _LOG_STICK_CONSTANT.apply(count, self.alpha, self.theta)
        return constant + (self.theta + count * self.alpha - 1) * log_remainder

    def _check_has_diversity(self) -> None:
        if isinstance(self.alpha, Constant) and (self.alpha.data == 0).any():
            raise ValueError(
                "A Dirichlet process (alpha = 0) has no alpha-diversity: its number of blocks "
                "grows like theta log n, not like a power of n"
            )

    def _log_diversity_density(self, s: TensorVariable) -> TensorVariable:
        power = self.theta / self.alpha
        untilted = stable.LOG_DENSITY.apply(2, self.alpha, s, 0) - pt.log(self.alpha * s / 2)
        value = untilted + power * pt.log(s) + pt.gammaln(self.theta + 1) - pt.gammaln(power + 1)
        return check_parameters(value, self.alpha > 0, msg="alpha > 0")

    def _log_diversity_tail(self, s: TensorVariable, upper: bool) -> TensorVariable:
        value = _LOG_DIVERSITY_TAIL.apply(float(upper), s, self.alpha, self.theta)
        return check_parameters(value, self.alpha > 0, msg="alpha > 0")


class DirichletProcess(PitmanYor):
    """Dirichlet process: ``PitmanYor(0, theta)``.

    Parameters
    ----------
    theta : tensor_like of float
        Concentration (theta > 0).
    """

    def __init__(self, theta: Any) -> None:
        super().__init__(0.0, theta)

    def check(self, expression: TensorVariable) -> TensorVariable:
        return check_parameters(expression, is_positive(self.theta), msg="theta > 0")
