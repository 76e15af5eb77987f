from functools import partial
from itertools import combinations

import numpy as np
import pytest
from scipy import optimize, stats

from unitmech.errors import InputError
from unitmech.laws import Mixture, Point, Stable
from unitmech.laws.beliefs import FiniteTypes, LinearBelief, Sampling, attribution_bounds
from unitmech.laws.propagation import bilinear_terms
from unitmech.pipeline.stages.archive import fingerprint
from unitmech.worlds.checks import FiniteTypesWorld

COUPLINGS = ("shared", "independent", "rank_preserving")


def coin(chance):
    return Mixture(Point([0.0, 1.0]), [1 - chance, chance])


def test_worlds_with_equal_laws_differ_in_attribution_and_lie_inside_the_bounds():
    draws = [FiniteTypesWorld(coupling=name).draw(1, None) for name in COUPLINGS]
    for one, other in combinations(draws, 2):
        assert fingerprint(one.public) == fingerprint(other.public)
        np.testing.assert_allclose(one.truth.grid.weights, other.truth.grid.weights)
        gaps = abs(one.truth.extras["attribution"] - other.truth.extras["attribution"])
        assert gaps.min() > 0.02
    laws = draws[0].truth.grid
    low, high = np.array(attribution_bounds(laws[:, 0], laws[:, 1], 0.5))
    for draw in draws:
        exact = draw.truth.extras["attribution"]
        assert np.all((low - 1e-12 <= exact) & (exact <= high + 1e-12))


def test_one_fair_coin_can_mean_no_effect_or_a_flip():
    inert, flipped = (
        FiniteTypes.abduct([1], [[1]], [[[0, 1], acted]], [0.5, 0.5]) for acted in ([0, 1], [1, 0])
    )
    np.testing.assert_array_equal(inert.bounds(0, 1, 0.5), flipped.bounds(0, 1, 0.5))
    np.testing.assert_array_equal(inert.attribute(0, 1, 0.5, "shared"), [[0], [0], [0]])
    np.testing.assert_array_equal(flipped.attribute(0, 1, 0.5, "shared"), [[0.5], [1], [1]])
    np.testing.assert_array_equal(flipped.attribute(0, 1, 0.5, "rank_preserving"), [[0], [0], [0]])


def test_a_point_attribution_needs_a_coupling():
    belief = FiniteTypes.abduct([1], [[1]], [[[0, 1], [1, 0]]], [0.5, 0.5])
    with pytest.raises(InputError, match=r"Declare a coupling.*`bounds`"):
        belief.attribute(0, 1, 0.5)
    with pytest.raises(InputError, match="Did you mean 'rank_preserving'"):
        belief.attribute(0, 1, 0.5, "rank-preserving")


@pytest.mark.parametrize("seed", range(10))
def test_the_bounds_are_those_of_the_linear_programme(seed):
    before, after = np.random.default_rng(seed).random(2)
    # Over the joint law of (fail, fail), (fail, succeed), (succeed, fail), (succeed, succeed).
    margins = {"A_eq": [[1, 1, 1, 1], [0, 0, 1, 1], [0, 1, 0, 1]], "b_eq": [1, before, after]}
    ends = [sign * optimize.linprog([0, sign, 0, 0], **margins).fun for sign in (1, -1)]
    expected = np.outer(ends, [1, 1 / after, 1 / (1 - before)])
    np.testing.assert_allclose(
        attribution_bounds(coin(before), coin(after), 0.5), expected, atol=1e-9
    )


def test_a_probability_given_an_impossible_event_is_undefined():
    high = attribution_bounds(coin(0.3), coin(0.0), 0.5).high
    assert np.isnan(high.necessity) and high.benefit == high.sufficiency == 0


@pytest.mark.parametrize("coupling", COUPLINGS)
def test_a_gaussian_attribution_is_a_bivariate_normal_probability(coupling):
    matrix, noise, threshold = np.array([[0.0, 0.6], [1.0, -0.8], [0.3, 0.5]]), 0.5, 0.4
    state, terms = Stable(np.zeros((1, 2)), 0.7, 2), partial(bilinear_terms, matrix, noise)
    belief = LinearBelief(state, terms, sampling=Sampling(particles=50_000))
    found = belief.attribute(np.zeros((1, 1)), np.ones((1, 1)), threshold, coupling)

    loadings = np.array([matrix[1:, 0], matrix[1:].sum(1)])
    events = np.eye(2) if coupling == "independent" else np.ones((2, 2))
    cover = 2 * (0.7**2 * loadings @ loadings.T + noise**2 * events)
    fails = stats.norm.cdf(threshold, [0, 0.6], np.sqrt(np.diag(cover)))
    benefit = fails[0] - stats.multivariate_normal([0, 0.6], cover).cdf([threshold] * 2)
    np.testing.assert_allclose(
        np.ravel(found), benefit / np.array([1, 1 - fails[1], fails[0]]), atol=0.01
    )
