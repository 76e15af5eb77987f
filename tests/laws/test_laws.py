import numpy as np
import pytest
from scipy import stats

from unitmech.errors import InputError
from unitmech.laws import Mixture, Point, Stable, StudentT, cauchy, gaussian, stack

LOCATION, SCALE = np.array([-1.0, 2.5]), np.array([0.3, 4.0])
PAIRS = {
    "cauchy": (cauchy(LOCATION, SCALE), stats.cauchy(LOCATION, SCALE)),
    "gaussian": (gaussian(LOCATION, SCALE), stats.norm(LOCATION, SCALE)),
    "index_2": (Stable(LOCATION, SCALE, 2), stats.norm(LOCATION, np.sqrt(2) * SCALE)),
    "index_0.7": (Stable(LOCATION, SCALE, 0.7), stats.levy_stable(0.7, 0, LOCATION, SCALE)),
    "index_1.5": (Stable(LOCATION, SCALE, 1.5), stats.levy_stable(1.5, 0, LOCATION, SCALE)),
    "t": (StudentT(LOCATION, SCALE, [1.5, 7]), stats.t([1.5, 7], LOCATION, SCALE)),
}
LEVELS = np.array([[0.02], [0.3], [0.5], [0.9]])
WEIGHTS = np.array([0.2, 0.8])


@pytest.mark.parametrize("name", PAIRS)
def test_a_law_agrees_with_scipy(name):
    law, peer = PAIRS[name]
    values = np.array([[-7.0], [0.1], [3.0]])
    np.testing.assert_allclose(law.log_density(values), peer.logpdf(values))
    np.testing.assert_allclose(law.cdf(values), peer.cdf(values), atol=1e-14)
    np.testing.assert_allclose(peer.cdf(law.quantile(LEVELS)), LEVELS + 0 * SCALE, atol=1e-7)
    np.testing.assert_array_equal(law.quantile([[0], [1]]), [[-np.inf] * 2, [np.inf] * 2])


@pytest.mark.parametrize("name", PAIRS)
def test_samples_follow_the_quantiles(name):
    law = PAIRS[name][0]
    below = (law.sample(40_000, seed=1)[:, None] <= law.quantile(LEVELS)).mean(0)
    np.testing.assert_allclose(below, LEVELS + 0 * SCALE, atol=0.01)


@pytest.mark.parametrize("alpha", [0.4, 1, 1.3, 2])
def test_samples_have_the_stated_characteristic_function(alpha):
    draws = Stable(0.7, 1.5, alpha).sample(100_000, seed=2)
    for t in (0.2, 0.9):
        expected = np.exp(0.7j * t - abs(1.5 * t) ** alpha)
        assert abs(np.exp(1j * t * draws).mean() - expected) < 0.01


@pytest.mark.parametrize("name", ["cauchy", "gaussian", "t"])
def test_a_negative_factor_mirrors_a_law(name):
    law = PAIRS[name][0]
    np.testing.assert_allclose(law.affine(3, -2).quantile(LEVELS), 3 - 2 * law.quantile(1 - LEVELS))


def test_moments_agree_with_scipy_where_they_exist():
    for law, peer in (PAIRS["index_2"], (StudentT(1, 2, 5), stats.t(5, 1, 2))):
        np.testing.assert_allclose([law.mean(), law.variance()], [peer.mean(), peer.var()])
    np.testing.assert_array_equal(PAIRS["index_1.5"][0].mean(), LOCATION)


@pytest.mark.parametrize(
    ("law", "moment"),
    [
        (cauchy(0, 1), "mean"),
        (cauchy(0, 1), "variance"),
        (Stable(0, 1, 0.7), "mean"),
        (Stable(0, 1, 1.99), "variance"),
        (StudentT(0, 1, [1, 9]), "mean"),
        (StudentT(0, 1, 2), "variance"),
        (Mixture(cauchy(LOCATION, SCALE), WEIGHTS), "mean"),
        (Mixture(cauchy(LOCATION, SCALE), WEIGHTS), "variance"),
    ],
)
def test_a_moment_that_does_not_exist_is_refused(law, moment):
    with pytest.raises(InputError, match="has no"):
        getattr(law, moment)()


@pytest.mark.parametrize(
    "call",
    [
        lambda: Stable(0, 1, 0),
        lambda: Stable(0, 1, 2.1),
        lambda: cauchy(0, 1).quantile(1.5),
        lambda: cauchy(0, 1).quantile(np.nan),
        lambda: cauchy(0, 1).interval(90),
        lambda: Point(0).log_density(0),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(InputError):
        call()


def test_a_gaussian_mixture_agrees_with_scipy():
    law = Mixture(gaussian(LOCATION, SCALE), WEIGHTS)
    parts = [
        stats.Normal(mu=mean, sigma=spread) for mean, spread in zip(LOCATION, SCALE, strict=True)
    ]
    peer, values = stats.Mixture(parts, weights=WEIGHTS), np.array([-30.0, -1, 0.4, 9])
    np.testing.assert_allclose(law.log_density(values), peer.logpdf(values))
    np.testing.assert_allclose(law.cdf(values), peer.cdf(values))
    np.testing.assert_allclose(law.quantile(LEVELS), peer.icdf(LEVELS), atol=1e-6)
    np.testing.assert_allclose([law.mean(), law.variance()], [peer.mean(), peer.variance()])


@pytest.mark.parametrize("seed", range(5))
def test_a_cauchy_mixture_inverts_its_cdf_and_samples_from_it(seed):
    rng = np.random.default_rng(seed)
    components = cauchy(rng.normal(0, 5, (3, 4)), rng.lognormal(0, 2, (3, 4)))
    law = Mixture(components, rng.dirichlet(np.ones(4), 3))
    quantiles, levels = law.quantile(LEVELS), LEVELS + np.zeros(3)
    np.testing.assert_allclose(law.cdf(quantiles), levels, atol=1e-8)
    np.testing.assert_allclose(law.cdf(law.location), 0.5, atol=1e-8)
    below = (law.sample(20_000, rng)[:, None] <= quantiles).mean(0)
    np.testing.assert_allclose(below, levels, atol=0.015)


def test_a_mixture_of_cauchy_laws_is_not_cauchy():
    law = Mixture(cauchy([-3, 3], 1), [0.5, 0.5])
    low, high = law.interval(0.5)
    assert abs(law.cdf(1.5) - cauchy(law.location, (high - low) / 2).cdf(1.5)) > 0.05


def test_the_quantiles_of_atoms_are_atoms():
    law = Mixture(Point([5.0, -9.0, 0.0, 1.0]), [0.25, 0, 0.25, 0.5])
    levels = [0, 0.1, 0.25, 0.26, 0.75, 0.76, 1]
    np.testing.assert_array_equal(law.quantile(levels), [0, 0, 0, 1, 1, 5, 5])


def test_stacking_and_indexing_keep_each_law():
    first = Mixture(gaussian(np.arange(6.0).reshape(3, 2), 1), WEIGHTS)
    second = first.affine(1, 2)
    both = stack([first, second])
    assert both.shape == (3, 2)
    np.testing.assert_array_equal(both[:, 1].cdf(2.0), second.cdf(2.0))
    np.testing.assert_array_equal(both[2].cdf(2.0), [first.cdf(2.0)[2], second.cdf(2.0)[2]])
