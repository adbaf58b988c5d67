"""The stable Poisson-Kingman law given its total mass."""

from typing import Any

import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pytensor.tensor import TensorVariable

from .._kernels import poisson_kingman
from .._kernels.family import Family
from .._ops import KernelOp, as_float
from .._tensors import is_positive
from .base import GibbsPrior

_LOG_DENSITY_RATIO = KernelOp(poisson_kingman.log_density_ratio, wrt=3)


class PoissonKingman(GibbsPrior):
    r"""Poisson-Kingman law :math:`PK(\rho_\alpha \mid T)` of a stable subordinator's jumps.

    With ``total_mass ~ TemperedStable(alpha, delta, gamma)`` it is the `NGG`, and an observed total
    mass then separates δ from γ. Any other prior on it gives another Gibbs-type prior. The law
    depends on T and δ only through the α-diversity :math:`\delta (2 / T)^\alpha`.

    Parameters
    ----------
    alpha : tensor_like of float
        Discount (0 < alpha < 1).
    total_mass : tensor_like of float
        The sum T of the jumps (total_mass > 0).
    delta : tensor_like of float
        Scale of the subordinator, whose Laplace exponent is δ (2s)^α (delta > 0).

    Examples
    --------
    .. code-block:: python

        with pm.Model():
            mass = gpk.TemperedStable("mass", 0.5, delta=2, gamma=1)
            gpk.NumBlocks("k", gpk.PoissonKingman(0.5, mass, delta=2), n=100)
    """

    kernels = Family(
        poisson_kingman.is_valid,
        poisson_kingman.log_weight,
        draw_masses=poisson_kingman.draw_masses,
    )
    parameter_name = "diversity"

    def __init__(self, alpha: Any, total_mass: Any, delta: Any) -> None:
        alpha, total_mass, delta = as_float(alpha), as_float(total_mass), as_float(delta)
        diversity = delta * 2**alpha * total_mass**-alpha
        diversity = check_parameters(diversity, is_positive(total_mass), msg="total_mass > 0")
        super().__init__(alpha, check_parameters(diversity, is_positive(delta), msg="delta > 0"))

    @property
    def diversity(self) -> TensorVariable:
        """The limit of K_n / n^α."""
        return self.parameter

    def check(self, expression: TensorVariable) -> TensorVariable:
        expression = check_parameters(
            expression, self.alpha > 0, self.alpha < 1, msg="0 < alpha < 1"
        )
        message = "0 < delta (2 / total_mass)^alpha < inf"
        return check_parameters(expression, is_positive(self.diversity), msg=message)

    def _log_stick_factor(
        self, log_remainder: TensorVariable, count: TensorVariable
    ) -> TensorVariable:
        ratio = _LOG_DENSITY_RATIO.apply(log_remainder, self.alpha, self.diversity)
        return count * pt.log(self.alpha * self.diversity) + ratio - log_remainder

    def _check_has_diversity(self) -> None:
        raise ValueError(
            "Given the total mass, the alpha-diversity is not random: it is `prior.diversity`"
        )
