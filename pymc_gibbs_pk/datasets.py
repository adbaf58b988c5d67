"""Bundled data."""

from .spectrum import Spectrum

# fmt: off
_NAEGLERIA = {
    "aerobic": {1: 346, 2: 57, 3: 19, 4: 12, 5: 9, 6: 5, 7: 4, 8: 2, 9: 4, 10: 5, 11: 4, 12: 1,
                16: 1, 17: 1, 18: 1, 27: 1, 55: 1},
    "anaerobic": {1: 491, 2: 72, 3: 30, 4: 9, 5: 13, 6: 5, 7: 3, 8: 1, 9: 2, 11: 1, 13: 1, 14: 3},
}
# fmt: on


def naegleria(library: str = "aerobic") -> Spectrum:
    """Expressed sequence tags of the amoeba *Naegleria gruberi*, counted by gene.

    From Susko and Roger (2004), as tabled by De Blasi et al. (2015).

    Parameters
    ----------
    library : {"aerobic", "anaerobic"}
        The culture: 959 reads of 473 genes, or 969 reads of 631 genes.
    """
    if library not in _NAEGLERIA:
        raise ValueError(f'library must be "aerobic" or "anaerobic", not {library!r}')
    return Spectrum.from_frequencies(_NAEGLERIA[library])
