import matplotlib.pyplot as plt
import numpy as np
import pymc as pm
import pytest
from numpy.testing import assert_allclose

import pymc_gibbs_pk as gpk


@pytest.fixture
def ax():
    figure, axes = plt.subplots()
    yield axes
    plt.close(figure)


def test_the_accumulation_curve_passes_through_the_sample(fit_at, genes, ax):
    fit = fit_at(genes, draws=1000)
    assert gpk.plot_accumulation(fit, 1000, ax=ax, random_seed=1) is ax
    seen, forecast = (line.get_xydata() for line in ax.lines)
    assert_allclose([seen[0], seen[-1], forecast[0]], [(0, 0), (959, 473), (959, 473)])
    expected = 473 + fit.thin(1).expected_new_species(1000).mean()
    assert_allclose(forecast[-1], (1959, expected), atol=4)  # 7 standard errors
    band = ax.collections[0].get_paths()[0].vertices
    assert 20 < band[:, 1].max() - expected < 50
    assert ax.get_legend() is None


def test_the_discovery_and_frequency_plots_show_the_fit(fit_at, genes, ax):
    fit = fit_at(genes, draws=2)
    gpk.plot_discovery(fit, 500, ax=ax)
    assert_allclose(ax.lines[0].get_ydata()[[0, -1]], fit.discovery_probability([0, 500])[0, 0])
    gpk.plot_frequencies(fit, 3, ax=ax)
    assert_allclose(ax.lines[-1].get_ydata(), [346, 57, 19])


@pytest.mark.parametrize(
    "plot", [gpk.plot_accumulation, gpk.plot_discovery, gpk.plot_frequencies, gpk.plot_holdout]
)
def test_labels_stay_text(fit_at, libraries, ax, plot):
    batch = gpk.Spectrum.stack(list(libraries), [r"$\bad{$", "_control"])
    plot(
        gpk.holdout(batch, fit=fit_at) if plot is gpk.plot_holdout else fit_at(batch, draws=2),
        ax=ax,
    )
    ax.figure.canvas.draw()  # raises on bad mathtext
    first, second = (text.get_text() for text in ax.get_legend().get_texts())
    assert first == r"\$\bad{\$"
    assert second.endswith("_control")


def test_priors_side_by_side(ax):
    gpk.plot_prior_blocks([gpk.DirichletProcess(1), gpk.PitmanYor(0.5, 1)], 3, ax=ax)
    assert_allclose(ax.lines[0].get_ydata(), [2 / 6, 3 / 6, 1 / 6])
    assert ax.get_legend().get_texts()[1].get_text() == "PitmanYor(alpha=0.5, theta=1)"
    gpk.plot_prior_blocks({"narrow": gpk.DirichletProcess(1000)}, 10**9, ax=ax)
    k, chance = ax.lines[-1].get_data()
    assert_allclose(np.trapezoid(chance, k), 1, rtol=1e-3)


@pytest.mark.parametrize("theta", [[1.0, 2.0], pm.HalfNormal.dist(), -1.0])
def test_a_prior_that_is_not_one_law_is_refused(theta):
    with pytest.raises(ValueError, match=r"single numbers|out of range"):
        gpk.plot_prior_blocks(gpk.DirichletProcess(theta), 10)
