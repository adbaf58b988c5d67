"""What follows from a discount α and a weight V(n, k), for every Gibbs-type prior."""

from typing import Any, ClassVar, Self

import pytensor.tensor as pt
from pytensor.graph import Constant, Variable
from pytensor.tensor import TensorVariable

from .._counts import whole_numbers
from .._kernels import blocks
from .._kernels.family import Family
from .._ops import KernelOp, as_float
from .._tensors import check_counts, log_size_weights, spectrum_columns
from ..spectrum import Spectrum


class GibbsPrior:
    r"""Base class of priors whose EPPF is :math:`V(n, k) \prod_j (1 - \alpha)_{n_j - 1}`.

    Parameters are numbers, arrays or PyMC variables, and they broadcast with each other and with
    the arguments of each method. Every method returns differentiable tensors.

    A subclass sets `kernels` and `parameter_name`, and overrides `check`.

    Attributes
    ----------
    alpha : TensorVariable
        The discount.
    parameter : TensorVariable
        The one number besides α that the partition's law depends on.
    """

    kernels: ClassVar[Family]
    parameter_name: ClassVar[str]

    def __init__(self, alpha: Any, parameter: Any) -> None:
        self.alpha, self.parameter = as_float(alpha), as_float(parameter)

    @classmethod
    def from_parameters(cls, alpha: Any, parameter: Any) -> Self:
        """The member of this family with the given `alpha` and `parameter` attributes."""
        prior = cls.__new__(cls)
        GibbsPrior.__init__(prior, alpha, parameter)
        return prior

    def __repr__(self) -> str:
        alpha, parameter = (
            x.data.tolist() if isinstance(x, Constant) else x.name or "..."
            for x in (self.alpha, self.parameter)
        )
        return f"{type(self).__name__}(alpha={alpha}, {self.parameter_name}={parameter})"

    def check(self, expression: TensorVariable) -> TensorVariable:
        """Wrap `expression` in PyMC's checks of this prior's parameters."""
        raise NotImplementedError

    def _apply(self, op: KernelOp, *counts: Any, result: int = 0) -> TensorVariable:
        return self.check(op.apply(*counts, self.alpha, self.parameter, result=result))

    def log_weight(self, n: Any, k: Any) -> TensorVariable:
        """log(Γ(n) V(n, k)), which keeps the digits that `log_v` loses to Γ(n) at large n."""
        return check_counts(self._apply(KernelOp(self.kernels.log_weight, wrt=2), n, k), n, k)

    def log_v(self, n: Any, k: Any) -> TensorVariable:
        """Log of the Gibbs weight V(n, k), for k blocks in n draws."""
        return self.log_weight(n, k) - pt.gammaln(as_float(n))

    def log_eppf(self, spectrum: Any) -> TensorVariable:
        """Log probability of one partition with these block sizes.

        `spectrum` is a `Spectrum`, a vector of abundances, or a ``pm.Data`` of a spectrum.
        """
        sizes, multiplicities = spectrum_columns(spectrum)
        n, k = (sizes * multiplicities).sum(-1), multiplicities.sum(-1)
        terms = log_size_weights(sizes, self.alpha) + pt.gammaln(sizes + 1)
        return self.log_v(n, k) + (multiplicities * terms).sum(-1)

    def prediction_rule(self, sizes: Any) -> tuple[TensorVariable, TensorVariable]:
        """The chances that the next draw joins each block, and that it opens a new one.

        `sizes` holds the size of each block along its last axis; a zero has chance zero.
        """
        if isinstance(sizes, Spectrum):
            raise ValueError("prediction_rule takes the size of each block, not a Spectrum")
        sizes = as_float(sizes if isinstance(sizes, Variable) else whole_numbers(sizes, "sizes"))
        n, k = sizes.sum(-1), (sizes > 0).sum(-1)
        new = self.discovery_probability(n, k)
        # 1 - new would cancel where nearly every draw is new.
        direct = pt.exp(self.log_weight(n + 1, k) - self.log_weight(n, k)) / n
        share = pt.switch(new < 0.9999, (1 - new) / (n - k * self.alpha), direct)
        return (sizes > 0) * (sizes - self.alpha[..., None]) * share[..., None], new

    def _forecast(self, n: Any, k: Any, m: Any, result: int) -> TensorVariable:
        op = KernelOp(blocks.forecast, self.kernels, wrt=2, exact=False)
        return check_counts(self._apply(op, n, k, m, result=result), n, k, m)

    def expected_new_blocks(self, n: Any, k: Any, m: Any) -> TensorVariable:
        """The mean number of new blocks in m further draws, given k blocks in n."""
        return self._forecast(n, k, m, result=0)

    def discovery_probability(self, n: Any, k: Any, m: Any = 0) -> TensorVariable:
        """The chance that draw n + m + 1 opens a new block, given k blocks in the first n."""
        return self._forecast(n, k, m, result=1)

    def mean_blocks(self, n: Any) -> TensorVariable:
        """The mean of K_n, the number of blocks in n draws."""
        return 1 + self.expected_new_blocks(1, 1, as_float(n) - 1)

    def variance_blocks(self, n: Any) -> TensorVariable:
        """The variance of K_n, the number of blocks in n draws."""
        op = KernelOp(blocks.variance, self.kernels, wrt=2, exact=False)
        return check_counts(self._apply(op, 1, 1, as_float(n) - 1), n)

    # Hooks, which a family may supply.

    def _log_stick_factor(
        self, log_remainder: TensorVariable, count: TensorVariable
    ) -> TensorVariable:
        """The part of the log density of `count` size-biased weights that is the family's own."""
        raise NotImplementedError(f"{type(self).__name__} has no density for its weights")

    def _check_has_diversity(self) -> None:
        """Raise, with the reason, if the α-diversity has no density."""

    def _log_diversity_density(self, s: TensorVariable) -> TensorVariable:
        raise NotImplementedError(f"{type(self).__name__} has no density for its alpha-diversity")

    def _log_diversity_tail(self, s: TensorVariable, upper: bool) -> TensorVariable:
        raise NotImplementedError(f"{type(self).__name__} has no cdf for its alpha-diversity")
