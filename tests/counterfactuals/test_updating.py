from functools import partial

import numpy as np
import pytest
from scipy import integrate, stats

from unitmech.errors import InputError
from unitmech.laws import Mixture, Stable, gaussian
from unitmech.laws.beliefs import FiniteTypes, LinearBelief, NonlinearBelief, Sampling
from unitmech.laws.beliefs.linear import StudentBelief
from unitmech.laws.beliefs.nonlinear import condense
from unitmech.laws.propagation import Affine, bilinear_terms

MATRIX = np.array([[0.2, 0.5], [1.0, 0.6], [-0.5, 1.2]])
LOCATION = np.array([[0.0, 0.0], [1.0, -1.0], [0.3, 2.0]])
SCALE = np.array([[1.0, 0.5], [0.3, 0.8], [0.6, 0.6]])
FACTUAL, OTHER = np.array([[0.5], [-1.0], [0.0]]), np.array([[-1.0], [1.0], [2.0]])
OUTCOME, NOISE = np.array([2.0, -1.0, 0.5]), 0.2
MANY = Sampling(particles=16_384)


def linear(alpha=2, scale=SCALE, sampling=MANY):
    terms = partial(bilinear_terms, MATRIX, NOISE)
    return LinearBelief(Stable(LOCATION, scale, alpha), terms, sampling=sampling)


def sampled(sampling=MANY):
    return NonlinearBelief(linear().state, linear().mechanism, sampling=sampling)


def types():
    outcomes = [[[0, 0, 1], [1, 1, 0]], [[0, 1, 1], [0, 0, 1]]]
    return FiniteTypes.abduct([0.4, 0.6], [[0.9, 0.2]] * 3, outcomes, [0.5, 0.3, 0.2], MANY)


def joint_normal(unit):
    """The mean and covariance of the factual outcome and a new one."""
    rows = np.array([MATRIX @ [1, query[unit, 0]] for query in (FACTUAL, OTHER)])
    cover = 2 * (rows[:, 1:] * SCALE[unit] ** 2 @ rows[:, 1:].T + NOISE**2 * np.eye(2))
    return rows[:, 0] + rows[:, 1:] @ LOCATION[unit], cover


def exact_response():
    moments = []
    for unit in range(3):
        mean, cover = joint_normal(unit)
        slope = cover[0, 1] / cover[0, 0]
        moments.append(
            (mean[1] + slope * (OUTCOME[unit] - mean[0]), cover[1, 1] - slope * cover[0, 1])
        )
    mean, variance = np.transpose(moments)
    return stats.norm(mean, np.sqrt(variance))


def test_the_gaussian_update_is_exact():
    posterior = linear().update(FACTUAL, OUTCOME)
    law, exact = posterior.respond(OTHER), exact_response()
    np.testing.assert_allclose([law.mean(), law.variance()], [exact.mean(), exact.var()])
    assert posterior.effective_size is None


@pytest.mark.parametrize("belief", [sampled(), linear()], ids=["sampled", "exact"])
def test_sampled_states_match_the_exact_gaussian_posterior(belief):
    law, levels = belief.update(FACTUAL, OUTCOME).by_state(OTHER), np.array([[0.1], [0.5], [0.9]])
    np.testing.assert_allclose(
        law.cdf(exact_response().ppf(levels)), levels.repeat(3, 1), atol=0.015
    )


def test_the_update_under_a_shared_scale_is_the_bivariate_t_conditional():
    posterior = StudentBelief(linear(), 4.0, sampling=MANY).update(FACTUAL, OUTCOME)
    law, probes = posterior.respond(OTHER), np.array([-2.0, 0.5, 4.0])
    for unit in range(3):
        mean, cover = joint_normal(unit)
        pairs = [(OUTCOME[unit], probe) for probe in probes]
        seen = stats.t.logpdf(OUTCOME[unit], 4, mean[0], np.sqrt(cover[0, 0]))
        exact = stats.multivariate_t(mean, cover, df=4).logpdf(pairs) - seen
        np.testing.assert_allclose(law[unit].log_density(probes), exact)
    drawn = posterior.by_state(OTHER).cdf(probes[:, None])
    np.testing.assert_allclose(drawn, law.cdf(probes[:, None]), atol=0.015)


def test_the_sampled_update_matches_the_finite_type_posterior():
    query, outcome = [0, 1, 1], [1, 1, 0]
    # The evidence leaves 0.75 and 0.25; the likelihoods are the events that give each outcome.
    by_hand = np.array([0.75, 0.25]) * [[0.2, 0.5], [0.8, 0.2], [0.2, 0.8]]
    by_hand /= by_hand.sum(1, keepdims=True)
    np.testing.assert_allclose(types().update(query, outcome).weights, by_hand)
    np.testing.assert_allclose(
        types().update_by_sampling(query, outcome).weights, by_hand, atol=0.015
    )


@pytest.mark.parametrize("residual", [0.5, 8.0, 500.0])
def test_a_cauchy_update_shares_even_a_far_outcome_between_unit_and_noise(residual):
    terms = Affine(0.0, np.ones((1, 2)), 0.25)
    belief = LinearBelief(
        Stable(np.zeros((1, 2)), 0.375, 1), lambda _: terms, sampling=Sampling(particles=4096)
    )
    sums = belief.update(None, residual).states.sum(-1)

    def joint(total):
        return stats.cauchy.pdf(total, 0, 0.75) * stats.cauchy.pdf(residual - total, 0, 0.25)

    for cut in (residual / 2, residual):
        near = integrate.quad(joint, cut, residual + 1e3, points=[residual], limit=200)[0]
        exact = near / stats.cauchy.pdf(residual)
        assert (sums > cut).mean() == pytest.approx(exact, abs=0.04)


def test_the_two_samplers_agree_at_another_stable_index():
    belief = linear(alpha=1.5)
    states = belief.update(FACTUAL, OUTCOME).states
    prior = Stable(LOCATION, SCALE, 1.5).sample(200_000, seed=0)
    # Rejection, with the noise drawn and not weighed, so that no stable density is needed.
    drawn = belief.terms(FACTUAL).centre(prior) + Stable(np.zeros(3), NOISE, 1.5).sample(200_000, 1)
    for unit in range(3):
        kept = prior[abs(drawn[:, unit] - OUTCOME[unit]) < 0.1, unit, 0]
        assert stats.ks_2samp(kept, states[unit, :, 0]).statistic < 0.04


def test_a_nonlinear_update_matches_quadrature_on_two_modes():
    def mechanism(states, query):
        return gaussian(query * states[..., 0] ** 2, 0.3)

    belief = NonlinearBelief(gaussian([[0.4]], 1), mechanism, sampling=MANY)
    states = belief.update(np.ones((1, 1)), 2.0).states
    grid = np.linspace(-5, 5, 4001)
    density = stats.norm.pdf(grid, 0.4) * stats.norm.pdf(2, grid**2, 0.3)
    assert (states > 0).mean() == pytest.approx(density[grid > 0].sum() / density.sum(), abs=0.015)


def test_a_point_belief_does_not_move():
    belief = linear(alpha=1, scale=0)
    after = belief.update(FACTUAL, OUTCOME).respond(OTHER)
    np.testing.assert_array_equal(after.arrays(), belief.respond(OTHER).arrays())


@pytest.mark.parametrize(
    "belief",
    [linear(), linear(1, sampling=Sampling()), linear(scale=0), sampled(Sampling()), types()],
)
def test_a_belief_is_updated_once_and_the_first_stays_as_it_was(belief):
    query = np.zeros(3) if isinstance(belief, FiniteTypes) else FACTUAL
    before = belief.respond(query).cdf(0.5)
    with pytest.raises(InputError, match="already seen"):
        belief.update(query, 1).update(query, 1)
    np.testing.assert_array_equal(belief.respond(query).cdf(0.5), before)


@pytest.mark.parametrize("outcome", [[1, 2], [0, np.nan, 1], [0, np.inf, 1], "one", None])
def test_a_bad_outcome_is_refused(outcome):
    with pytest.raises(InputError, match="finite number for each of 3"):
        linear().update(FACTUAL, outcome)


def test_an_outcome_that_no_draw_explains_is_refused_unless_tolerated():
    far = [2.0, 40.0, 0.5]
    with pytest.raises(InputError, match=r"1 of 3 units.*position 1.*effective sample size"):
        sampled(Sampling(particles=128)).update(FACTUAL, far)
    sizes = sampled(Sampling(particles=128, tolerated=0.5)).update(FACTUAL, far).effective_size
    assert sizes[1] < 2 and sizes[[0, 2]].min() >= 64


def test_a_units_update_ignores_its_neighbours():
    belief = sampled(Sampling(particles=64))
    alone = NonlinearBelief(belief.state[1:2], belief.mechanism, sampling=belief.sampling)
    together = belief.update(FACTUAL, [5.0, -1.0, 0.5])
    np.testing.assert_array_equal(together.states[1:2], alone.update(FACTUAL[1:2], -1.0).states)


def test_finite_types_refuse_what_cannot_happen():
    belief = FiniteTypes.abduct([1, 0], [[1, 1]], [[[0], [1]], [[1], [1]]], [1])
    with pytest.raises(InputError, match="no type can give the outcome"):
        belief.update(0, 1)
    with pytest.raises(InputError, match="whole number from 0 to 1"):
        belief.respond(2)
    with pytest.raises(InputError, match="no type can give the evidence"):
        FiniteTypes.abduct([1, 0], [[0, 1]], belief.outcomes, [1])
    with pytest.raises(InputError, match="sum to 1"):
        FiniteTypes.abduct([1, 1], [[1, 1]], belief.outcomes, [1])


def test_a_condensed_law_keeps_the_moments_and_nearly_the_cdf():
    centres = np.random.default_rng(0).gamma(3, size=(2, 501))
    whole = Mixture(gaussian(centres, 0.3), 1 / 501)
    small, probes = condense(whole), np.linspace(0, 8, 33)[:, None]
    assert small.components.shape == (2, 8)
    np.testing.assert_allclose([small.mean(), small.variance()], [whole.mean(), whole.variance()])
    np.testing.assert_allclose(small.cdf(probes), whole.cdf(probes), atol=0.015)
