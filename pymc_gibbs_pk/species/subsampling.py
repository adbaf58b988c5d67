"""Random subsets of a sample, worked out on its spectrum and never on its draws."""

from collections import Counter

import numpy as np
from scipy import stats

from .._kernels.special import log_rising
from .._ops import KernelOp
from ..spectrum import Spectrum

CELLS_AT_ONCE = 10**6

_LOG_RISING = KernelOp(log_rising, wrt=3)


def _chance_seen(n: np.ndarray, size: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """1 - C(n - size, taken) / C(n, taken), which is symmetric in `size` and `taken`."""
    sure = size + taken > n
    few, many = (np.where(sure, 0.0, pick(size, taken)) for pick in (np.minimum, np.maximum))
    top, bottom = (_LOG_RISING.evaluate(x - few + 1, 1, few)[0] for x in (n - many, n))
    # Where those two cancel, the `few` factors of their ratio are all close to the middle one.
    middle = few * np.log1p(-many / (n - (few - 1) / 2))
    log_missed = np.where((few <= 1) | (many < 3e-5 * n), middle, top - bottom)
    return np.where(sure, 1.0, -np.expm1(log_missed))


def rarefy(
    n: np.ndarray, sizes: np.ndarray, multiplicities: np.ndarray, taken: np.ndarray
) -> np.ndarray:
    """How many of these species to expect among `taken[..., i]` of n draws, without replacement."""
    count = min(1 + sizes.size * taken.shape[-1] // CELLS_AT_ONCE, taken.shape[-1])
    parts = [
        np.vecdot(
            _chance_seen(n[..., None, None], sizes[..., None, :], part[..., None]),
            multiplicities[..., None, :],
        )
        for part in np.array_split(taken, count, axis=-1)
    ]
    return np.concatenate(parts, axis=-1)


def split(rng: np.random.Generator, sample: Spectrum, share: float) -> tuple[Spectrum, np.ndarray]:
    """Keep each draw with chance `share`. Also count, for each size, the species wholly left out.

    Given its length, what is kept is a uniformly random subset.
    """
    kept: Counter[int] = Counter()
    missed = np.zeros_like(sample.multiplicities)
    for row, (size, species) in enumerate(zip(sample.sizes, sample.multiplicities, strict=True)):
        if species <= size:  # the smaller of the two is at most √n
            sizes, counts = np.unique(rng.binomial(size, share, species), return_counts=True)
        else:
            sizes = np.arange(size + 1)
            chances = stats.binom.pmf(sizes, size, share)
            counts = rng.multinomial(species, chances / chances.sum())
        missed[row] = counts[sizes == 0].sum()
        kept.update(dict(zip(sizes[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True)))
    drawn = sum(size * count for size, count in kept.items())
    if not 0 < drawn < sample.n:
        raise ValueError(
            f"{sample} is too small to split at a fraction of {share}: one part came out empty"
        )
    return Spectrum.from_frequencies(kept), missed
