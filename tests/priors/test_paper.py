"""The paper's equations, against each other and against quadrature in high precision."""

import mpmath as mp
import numpy as np
import pymc as pm
import pytest
from scipy import special, stats

import pymc_gibbs_pk as gpk

# A trapezoid rule in log t, which converges geometrically for these smooth integrands.
LOG_T, STEP = np.linspace(-30, 90, 6001, retstep=True)


def eta(n, k, alpha, delta, gamma):
    """Equation 8."""

    def integrand(x):
        base = gamma ** (1 / alpha) + 2 * x
        return x ** (n - 1) * mp.exp(-delta * base**alpha) / base ** (n - k * alpha)

    return mp.quad(integrand, [0, *(4.0**i for i in range(-2, 14)), mp.inf])


def test_equation_5_with_the_laplace_exponent_gives_equation_6():
    alpha, delta, gamma, sizes = 0.4, 1.5, 0.8, [3, 1, 2]
    s, n, k = np.exp(LOG_T), sum(sizes), len(sizes)
    psi = gpk.TemperedStable.laplace_exponent(s, alpha, delta, gamma).eval()
    base = gamma ** (1 / alpha) + 2 * s
    slopes = [delta * 2**m * special.poch(alpha - m + 1, m) * base ** (alpha - m) for m in sizes]
    eppf = (-1) ** (n - k) / special.gamma(n) * STEP * (s**n * np.exp(-psi) * np.prod(slopes, 0))
    got = gpk.NGG(alpha, delta=delta, gamma=gamma).log_eppf(sizes).eval()
    assert got == pytest.approx(np.log(eppf.sum()), abs=1e-11)


def test_corollary_1():
    alpha, delta, gamma, sizes = 0.6, 0.7, 2.0, np.array([4, 1, 2])
    here, stay, new = (float(eta(n, k, alpha, delta, gamma)) for n, k in ((7, 3), (8, 3), (8, 4)))
    old_rule, new_rule = gpk.NGG(alpha, delta=delta, gamma=gamma).prediction_rule(sizes)
    np.testing.assert_allclose(old_rule.eval(), 2 / 7 * stay / here * (sizes - alpha), rtol=1e-10)
    assert new_rule.eval() == pytest.approx(2 / 7 * new / here * alpha * delta, rel=1e-10)


def test_example_1_is_the_wald_law():
    delta, gamma, t = 1.7, 0.6, np.geomspace(0.01, 200, 30)
    ours = gpk.TemperedStable.dist(0.5, delta, gamma)
    wald = pm.Wald.dist(mu=np.float64(delta / gamma), lam=np.float64(delta**2))
    np.testing.assert_allclose(pm.logp(ours, t).eval(), pm.logp(wald, t).eval(), rtol=1e-12)
    truth = stats.invgauss(1 / (delta * gamma), scale=delta**2)
    np.testing.assert_allclose(pm.logcdf(ours, t).eval(), truth.logcdf(t), rtol=1e-9)
    levy = delta / np.sqrt(2 * np.pi) * t**-1.5 * np.exp(-t * gamma**2 / 2)
    np.testing.assert_allclose(gpk.TemperedStable.levy_density(t, 0.5, delta, gamma).eval(), levy)


def test_examples_2_and_3():
    delta, n, k, sizes = 2.0, 9, 4, [4, 2, 2, 1]
    prior, integral = gpk.NormalizedInverseGaussian(delta), float(eta(n, k, 0.5, delta, 1))
    scale = np.exp(delta) * delta**k * integral
    eppf = scale * 2 ** (n - k) / special.gamma(n) * special.poch(0.5, np.array(sizes) - 1).prod()
    pmf = scale / special.gamma(k) / 2 ** (n - k) * special.comb(2 * n - k - 1, n - 1)
    assert prior.log_eppf(sizes).eval() == pytest.approx(np.log(eppf), abs=1e-11)
    assert pm.logp(gpk.NumBlocks.dist(prior, n), k).eval() == pytest.approx(np.log(pmf), abs=1e-11)


@pytest.mark.parametrize(("n", "k"), [(2, 1), (10, 4), (200, 31)])
def test_poisson_kingman_averages_to_the_ngg_and_to_pitman_yor(n, k):
    alpha, delta, gamma, theta, t = 0.55, 1.3, 0.9, 1.7, np.exp(LOG_T)
    given = gpk.PoissonKingman(alpha, t, delta).log_v(n, k).eval() + LOG_T + np.log(STEP)
    tempered = pm.logp(gpk.TemperedStable.dist(alpha, delta, gamma), t).eval()
    ngg = gpk.NGG(alpha, delta=delta, gamma=gamma).log_v(n, k).eval()
    assert special.logsumexp(given + tempered) == pytest.approx(ngg, abs=1e-10)

    # Remark 1, with the factor that normalises it.
    mixing = pm.logp(gpk.TemperedStable.dist(alpha, delta, 0), t).eval() - theta * LOG_T
    mixing += special.gammaln(theta + 1) - special.gammaln(theta / alpha + 1)
    mixing += theta / alpha * np.log(delta * 2**alpha)
    pitman_yor = gpk.PitmanYor(alpha, theta).log_v(n, k).eval()
    assert special.logsumexp(given + mixing) == pytest.approx(pitman_yor, abs=1e-10)


@pytest.mark.parametrize(
    ("alpha", "s"),
    [(0.01, 30), (0.05, 1e-9), (0.3, 1e-30), (0.3, 40), (0.7, 5), (0.9, 1.7), (0.99, 0.3)],
)
@pytest.mark.parametrize(("n", "k"), [(2, 1), (2, 2), (40, 7), (300, 1), (300, 60)])
def test_poisson_kingman_against_its_series(alpha, s, n, k):
    def wright(a):
        total, factor, j = 0, mp.mpf(1), 0
        while True:
            total += factor * mp.rgamma(a - j * mp.mpf(alpha))
            j += 1
            factor *= -mp.mpf(s) / j
            x = a - j * mp.mpf(alpha)
            bound = abs(factor) * (mp.rgamma(x) if x > 2 else 2 * mp.gamma(3 - x))
            if j > s and bound < 1e-30 * abs(total):
                return total

    with mp.workdps(400 if n > 100 else 150):
        truth = k * mp.log(alpha * mp.mpf(s)) + mp.log(wright(n - k * mp.mpf(alpha)) / wright(0))
    got = gpk.PoissonKingman(alpha, total_mass=2, delta=s).log_v(n, k).eval()
    assert got == pytest.approx(float(truth), abs=1e-9)


@pytest.mark.parametrize("s", [1e-200, 1e-3, 30, 1e4, 1e12, 1e100])
@pytest.mark.parametrize(("n", "k"), [(2, 1), (50, 50), (500, 20)])
def test_poisson_kingman_far_tails_against_the_hermite_form(s, n, k):
    """At α = ½, V is a parabolic cylinder function, here through Tricomi's U."""
    with mp.workdps(50):
        order, x = 2 * n - k - 1, mp.mpf(s) / 2
        truth = (k - 1) * mp.log(x) + mp.log(mp.hyperu(order / 2, 0.5, x * x))
    got = gpk.PoissonKingman(0.5, total_mass=2, delta=s).log_v(n, k).eval()
    assert got == pytest.approx(float(truth), abs=1e-9, rel=1e-14)


@pytest.mark.parametrize("alpha", [1e-9, 1e-300])
@pytest.mark.parametrize("family", [gpk.NGG, gpk.PitmanYor])
def test_small_alpha_tends_to_the_dirichlet_process(family, alpha):
    theta, n, k = np.array([0.01, 3, 500]), 400, 12
    ewens = k * np.log(theta) + special.gammaln(theta) - special.gammaln(theta + n)
    np.testing.assert_allclose(gpk.DirichletProcess(theta).log_v(n, k).eval(), ewens, rtol=1e-13)
    near = family(alpha, theta=theta).log_v(n, k).eval()
    np.testing.assert_allclose(near, ewens, rtol=1e-13, atol=2e4 * alpha)


@pytest.mark.parametrize("prior", [gpk.NGG(0.5, beta=1), gpk.PitmanYor(0.7, 2)], ids=repr)
def test_scaled_block_counts_tend_to_the_alpha_diversity(prior):
    n = np.array([[1e6], [1e12]])
    scale = n ** prior.alpha.eval()
    k = np.round(np.array([1.0, 2.0, 3.0]) * scale)
    pmf = pm.logp(gpk.NumBlocks.dist(prior, n), k).eval() + np.log(scale)
    error = abs(pmf - pm.logp(gpk.AlphaDiversity.dist(prior), k / scale).eval()).max(axis=1)
    assert error[1] < min(1e-4, error[0] / 50)


def test_proposition_3_as_corrected():
    """The limit depends on δ and γ only through β, unlike equation 14."""
    s = np.exp(LOG_T[:2000])
    for delta, gamma in (1, 1), (4, 0.25):
        logp = pm.logp(gpk.AlphaDiversity.dist(gpk.NGG(0.5, delta=delta, gamma=gamma)), s).eval()
        assert STEP * (s * s * np.exp(logp)).sum() == pytest.approx(1.8462015, abs=1e-7)
