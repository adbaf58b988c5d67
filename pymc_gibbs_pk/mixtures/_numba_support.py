"""The numba backend of the density of clustered data."""

from typing import Any

import numpy as np
from pytensor.graph import Apply
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_and_cache_key

from .._kernels.jit import Kernel, cacheable, fingerprint
from ._kernels.likelihood import log_likelihood
from ._likelihood_op import LikelihoodOp


@register_funcify_and_cache_key(LikelihoodOp)
def _funcify_likelihood(op: LikelihoodOp, node: Apply, **kwargs: Any) -> tuple[Kernel, str]:
    body = (
        f"value, slopes, gradient = kernel({op.kind}, labels.copy(), data.copy(), hyper.copy())\n"
        "    return np.asarray(value), slopes, gradient"
    )
    role = f"graph{op.kind}"
    wrapper = cacheable(log_likelihood, "labels, data, hyper", body, role, np=np)
    return numba_njit(wrapper), f"{role}_{fingerprint(log_likelihood)}"
