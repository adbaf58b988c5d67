import pytest

import pymc_gibbs_pk as gpk


@pytest.mark.parametrize(("library", "n", "k"), [("aerobic", 959, 473), ("anaerobic", 969, 631)])
def test_naegleria_has_the_published_totals(library, n, k):
    genes = gpk.datasets.naegleria(library)
    assert (genes.n, genes.k) == (n, k)


def test_naegleria_likelihood():
    log_eppf = gpk.NGG(0.67, beta=10).log_eppf(gpk.datasets.naegleria())
    assert log_eppf.eval() == pytest.approx(-2939.3006044772, abs=1e-9)


def test_unknown_library_is_named():
    with pytest.raises(ValueError, match="'arobic'"):
        gpk.datasets.naegleria("arobic")
