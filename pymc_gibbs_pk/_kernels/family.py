"""What a family of Gibbs priors gives the generic kernels."""

from typing import NamedTuple

from .jit import Kernel


class Family(NamedTuple):
    """The kernels of a prior with a discount α and one parameter p of its mixing law.

    Only the first two are required. Each is a module-level `jit` function, so that it pickles.
    """

    is_valid: Kernel
    """(α, p) -> bool"""

    log_weight: Kernel
    """(n, k, α, p) -> log(Γ(n) V(n, k)) and its partials in α and p"""

    forecast: Kernel | None = None
    """(n, k, m, α, p) -> expected new blocks, and the discovery probability after m draws.

    Without it, both are sums over the law of the new blocks.
    """

    draw_log_rate: Kernel | None = None
    """(rng, n, k, α, p) -> the log rate at which blocks open, for a mixture of NGG priors.

    It gives every draw through `urn`. Without it, draws of partitions go through `log_weight`.
    """

    draw_masses: Kernel | None = None
    """(rng, n, k, α, p) -> the logit of the unseen mass, and the log α-diversity.

    It gives sticks, coverage and α-diversity to a family that has no `draw_log_rate`.
    """

    log_reduced_weight: Kernel | None = None
    """As `log_weight`, less lgamma(k), for a family that can cancel that term on paper.

    It gives the law of K_n one more digit when k is near 1e9.
    """
