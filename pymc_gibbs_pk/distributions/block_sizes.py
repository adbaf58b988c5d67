"""The sizes of the blocks, as a spectrum."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.shape_utils import convert_dims, shape_from_dims
from pymc.step_methods.compound import BlockedStep, Competence
from pytensor.compile import SharedVariable
from pytensor.graph import Constant, Variable
from pytensor.tensor import TensorVariable

from .._kernels import draws
from .._names import storable
from .._ops import as_float
from .._tensors import check_counts, is_count, log_size_weights, spectrum_columns
from ..priors import GibbsPrior
from ..spectrum import MAX_CELLS, Spectrum, as_spectrum, is_ordered, padded_rows
from .gibbs import GibbsDistribution, GibbsRV


class BlockSizesRV(GibbsRV):
    name = "block_sizes"
    signature = "(),(),(),()->(rows,fields)"
    dtype = "float64"  # integers would pass through int32
    _print_name = ("BlockSizes", r"\operatorname{BlockSizes}")
    draw = draws.spectrum

    def core_shape(self, length: Any) -> tuple[Any, ...]:
        return length, 2

    def logp(self, value: TensorVariable, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        _, n = counts
        sizes, multiplicities = spectrum_columns(value)
        whole = (is_count(sizes) & is_count(multiplicities)).all(-1)
        adds_up = pt.eq((sizes * multiplicities).sum(-1), n)
        possible = whole & adds_up & is_ordered(sizes, multiplicities)
        # The EPPF times n! / ∏ size!^m m!, in which Γ(n) has cancelled.
        constant = pt.log(n) - pt.gammaln(multiplicities + 1).sum(-1)
        logp = prior.log_weight(n, pt.switch(possible, multiplicities.sum(-1), 1))
        logp += (multiplicities * log_size_weights(sizes, prior.alpha)).sum(-1)
        return check_counts(prior.check(pt.switch(possible, logp + constant, -np.inf)), n)

    def support_point(self, prior: GibbsPrior, *counts: Any) -> TensorVariable:
        rows, n = counts
        one_block = pt.stack([n, pt.ones_like(n)], axis=-1)
        return pt.eq(pt.arange(rows.squeeze()), 0)[:, None] * one_block[..., None, :]


def _rows_for(n: TensorVariable) -> TensorVariable:
    """The length of the table, which the largest n of a batch sets."""
    if not isinstance(n, Constant):
        return pt.floor(padded_rows(pt.maximum(n.max(), 1)))
    rows = np.floor(padded_rows(np.fmax(n.data, 1).max()))
    if 2 * rows * n.data.size > MAX_CELLS:
        raise ValueError(f"n is too large: one draw would have more than {MAX_CELLS:.0e} cells")
    return as_float(rows)


def _read(observed: Any) -> tuple[Any, Any, Any]:
    """The table, n and the samples' names."""
    if not isinstance(observed, Variable):
        spectrum = as_spectrum(observed)
        return np.asarray(spectrum), spectrum.n, spectrum.names
    if isinstance(observed, SharedVariable):
        Spectrum.from_draws(observed.get_value())  # says what is wrong with any other table
    sizes, multiplicities = spectrum_columns(observed)
    return observed, (sizes * multiplicities).sum(-1), None


def _name_samples(model: pm.Model, dim: str, names: tuple[Any, ...]) -> None:
    if dim not in model.coords:
        model.add_coord(dim, names)
        return
    known = {str(name): i for i, name in enumerate(storable(model.coords[dim] or ()))}
    if any(known.get(str(name), i) != i for i, name in enumerate(names)):
        raise ValueError(f"the samples are not in the order of the model's {dim!r} coordinate")


class BlockSizes(GibbsDistribution):
    r"""The sizes of the blocks among n draws: :math:`m_r` blocks of each size r.

    .. math::

        P(m_1, m_2, \ldots) = V(n, k) \, n! \prod_r \frac{1}{m_r!}
            \left( \frac{(1 - \alpha)_{r-1}}{r!} \right)^{m_r}

    This is the EPPF times the number of partitions with those sizes. The value is the table of a
    `Spectrum`; read draws back with `Spectrum.from_draws`. Each sample is one log-likelihood term.

    ========  ===================================================
    Support   :math:`\sum_r r \, m_r = n`, with :math:`k = \sum_r m_r`
    ========  ===================================================

    Parameters
    ----------
    prior : GibbsPrior
    n : tensor_like of int, optional
        Number of draws (n >= 1). Taken from `observed` if that is given.
    observed : Spectrum, vector of abundances, or ``pm.Data`` of a spectrum, optional
    dims : str or tuple of str, optional
        The batch dimensions only. The samples' names become the coordinate.

    Examples
    --------
    .. code-block:: python

        with pm.Model():
            prior = gpk.NGG(alpha=pm.Beta("alpha", 2, 2), beta=pm.LogNormal("beta", 0, 3))
            gpk.BlockSizes("trees", prior, observed=[79, 19, 7, 7, 3, 1])
    """

    rv_type = BlockSizesRV

    def __new__(
        cls,
        name: str,
        prior: GibbsPrior,
        n: Any = None,
        *,
        observed: Any = None,
        dims: Any = None,
        **kwargs: Any,
    ) -> TensorVariable:
        model, dims, names = pm.modelcontext(None), convert_dims(dims), None
        if observed is not None:
            observed, total, names = _read(observed)
            literal = not isinstance(n, Variable) and not isinstance(total, Variable)
            if n is not None and literal and np.any(np.asarray(n) != total):
                raise ValueError(f"n is {n}, but the observed counts add up to {total}")
            n = total if n is None else n
        if n is None:
            raise ValueError("BlockSizes needs n, or observed counts")
        prefix = model.name_for(name)
        if names is not None:
            dims = dims or (f"{prefix}_sample",)
            _name_samples(model, dims[0], names)
        if dims is not None:
            if observed is not None and dims[0] not in model.coords and len(dims) == 1:
                model.add_coord(dims[0], length=observed.shape[0])
            if kwargs.get("size") is None and kwargs.get("shape") is None:
                kwargs["size"] = shape_from_dims(dims, model)
            rows = _rows_for(as_float(n))
            length = int(rows.data) if isinstance(rows, Constant) else rows.astype("int64")
            model.add_coord(f"{prefix}_row", length=length)
            model.add_coord(f"{prefix}_field", ["size", "multiplicity"])
            dims = (*dims, f"{prefix}_row", f"{prefix}_field")
        return super().__new__(cls, name, prior, n, observed=observed, dims=dims, **kwargs)

    @classmethod
    def dist(cls, prior: GibbsPrior, n: Any, **kwargs: Any) -> TensorVariable:
        return cls._dist(prior, _rows_for(as_float(n)), n, **kwargs)


class _RefuseLatentSizes(BlockedStep):
    """Claims an unobserved `BlockSizes`, which NUTS would take for a continuous variable."""

    name = "refuse_latent_sizes"

    def __init__(self, vars: Any, **kwargs: Any) -> None:
        raise ValueError(
            f"MCMC cannot sample the unobserved BlockSizes {vars[0].name!r}. Use a latent "
            "Partition, or add the variable after sampling, for pm.sample_posterior_predictive"
        )

    def step(self, point: Any) -> Any:
        raise NotImplementedError

    @staticmethod
    def competence(var: TensorVariable, has_grad: bool) -> Competence:
        return (
            Competence.IDEAL if isinstance(var.owner.op, BlockSizesRV) else Competence.INCOMPATIBLE
        )


pm.step_methods.STEP_METHODS.insert(0, _RefuseLatentSizes)  # first, to win the tie with NUTS
