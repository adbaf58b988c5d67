"""Small cases, among them faults of other packages, and values from the literature."""

import numpy as np
import pymc as pm
import pytest

import pymc_gibbs_pk as gpk

NIG = gpk.NGG(0.5, beta=1)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([1, 1, 1, 1], -1.429648342634),
        ([2, 1, 1], -2.780279619264),
        ([1], 0),
        ([0, 7, 0, 19, 7, 0, 0, 1, 0, 0, 0, 0, 3, 0, 79], -127.6844672565),
    ],
)
def test_small_eppfs(sizes, expected):
    assert NIG.log_eppf(sizes).eval() == pytest.approx(expected, rel=1e-12, abs=1e-12)


def test_block_sizes_counts_the_partitions():
    table = np.asarray(gpk.Spectrum.from_abundances([2, 1, 1]))
    logp = pm.logp(gpk.BlockSizes.dist(NIG, 4), table).eval()
    assert logp == pytest.approx(-2.780279619264 + np.log(6), abs=1e-12)


def test_twitter_followers(shared_data):
    rows = shared_data("twitter_followers")
    spectrum = gpk.Spectrum.from_frequencies(rows["frequency"], rows["species"])
    log_eppf = gpk.NGG(0.7, beta=10).log_eppf(spectrum).eval()
    assert log_eppf == pytest.approx(-906094321.14216255, rel=1e-14)


def test_stirling_numbers():
    assert np.exp(gpk.log_stirling(50, 25, 0.05).eval()) == pytest.approx(2.2358931e47, rel=1e-7)
    edges = gpk.log_stirling([0, 3, 3, 3, 4], [0, 0, 3, 4, 2], 0).eval()
    np.testing.assert_allclose(np.exp(edges), [1, 0, 1, 0, 11])


@pytest.mark.parametrize(
    ("prior", "expected"),
    [
        (gpk.NGG(0.8, beta=1.2), 8.984618037609138e-11),
        (gpk.PitmanYor(0.8, 1.2), 2.562372640654159e-5),
        (gpk.DirichletProcess(1.2), 0.09844487393917364),
    ],
    ids=repr,
)
def test_ten_blocks_in_500(prior, expected):
    logp = pm.logp(gpk.NumBlocks.dist(prior, 500), 10).eval()
    assert logp == pytest.approx(np.log(expected), abs=1e-10)


@pytest.mark.parametrize(
    ("prior", "n", "expected"),
    [
        (gpk.NGG(0.25, beta=48.4185), 50, 25.0003981871),
        (gpk.NGG(0.7353, beta=1), 50, 25.001985798),
        (gpk.PitmanYor(0.25, 12.2157), 50, 24.9996144386),
        (gpk.DirichletProcess(19.233), 50, 24.9996862354),
        (gpk.NormalizedStable(0.8), 100, 42.7094763347433),
    ],
    ids=repr,
)
def test_mean_blocks(prior, n, expected):
    assert prior.mean_blocks(n).eval() == pytest.approx(expected, rel=1e-10)
