import numpy as np
import pytest
from scipy import integrate, stats

from unitmech.laws import Stable
from unitmech.laws.propagation import Affine, bilinear_terms, propagate

LOCATION, SCALE = np.array([0.5, -1.0, 2.0]), np.array([0.4, 1.0, 0.2])
TERMS = Affine(0.3, np.array([1.5, -0.7, 0.0]), 0.25)


@pytest.mark.parametrize("alpha", [0.5, 1, 1.4, 2])
def test_the_closed_form_has_the_quartiles_of_scipys_draws(alpha):
    draws = stats.levy_stable.rvs(alpha, 0, size=(60_000, 4), random_state=3)
    outcomes = 0.3 + (LOCATION + SCALE * draws[:, 1:]) @ TERMS.loadings + 0.25 * draws[:, 0]
    law = propagate(Stable(LOCATION, SCALE, alpha), TERMS)
    levels = np.array([0.25, 0.5, 0.75])
    np.testing.assert_allclose(law.cdf(np.quantile(outcomes, levels)), levels, atol=0.007)


@pytest.mark.parametrize("alpha", [1, 2])
def test_the_closed_form_is_the_convolution(alpha):
    state, noise = Stable([0.5], [0.4], alpha), Stable(0, 0.25, alpha)
    law = propagate(state, Affine(0.3, np.array([-1.5]), 0.25))
    for outcome in (-3.0, 0.2):

        def joint(u, outcome=outcome):
            return np.exp(state.log_density(u)[0] + noise.log_density(outcome - 0.3 + 1.5 * u))

        total = integrate.quad(joint, -np.inf, np.inf, epsabs=1e-12)[0]
        assert np.exp(law.log_density(outcome)) == pytest.approx(total, rel=1e-6)


def test_a_point_belief_leaves_only_the_noise():
    law = propagate(Stable(LOCATION, 0, 0.8), TERMS)
    assert (law.location, law.scale) == pytest.approx((0.3 + 0.75 + 0.7, 0.25))


def test_bilinear_terms_are_the_quadratic_form():
    rng = np.random.default_rng(0)
    matrix, query = rng.normal(size=(4, 3)), rng.normal(size=(5, 2))
    expected = np.append(1, LOCATION) @ matrix @ np.column_stack([np.ones(5), query]).T
    np.testing.assert_allclose(bilinear_terms(matrix, 1.0, query).centre(LOCATION), expected)
