import numpy as np
import pytest
from scipy import stats

from unitmech import UnitRegressor
from unitmech.errors import InputError
from unitmech.laws.beliefs import Sampling

UNITS = 400


def simulate(seed, units):
    """Each unit has a hidden slope, which the evidence hardly shows."""
    rng = np.random.default_rng(seed)
    evidence, query = rng.normal(size=(units, 2)), rng.uniform(0, 2, (units, 1))
    slope = 1 + 0.3 * evidence[:, 0] + rng.normal(size=units)
    return evidence, query, 10 + 3 * (slope * query[:, 0] + 0.1 * rng.normal(size=units)), slope


EVIDENCE, QUERY, OUTCOME, SLOPE = simulate(1, UNITS)


@pytest.fixture(scope="module")
def beliefs():
    evidence, query, outcome, _ = simulate(0, 600)
    settings = {"members": 2, "hidden": (8,), "epochs": 40, "random_state": 0}
    return {
        family: UnitRegressor(abduction=family, trust_labels=family == "point", **settings)
        .fit(evidence, outcome, query=query)
        .abduct(EVIDENCE)
        for family in ("gaussian", "cauchy", "point")
    }


@pytest.mark.parametrize("family", ["gaussian", "cauchy"])
def test_the_update_sharpens_the_units_own_counterfactual(beliefs, family):
    belief = beliefs[family]
    posterior = belief.update(QUERY, OUTCOME, sampling=Sampling(particles=128))
    before, after = (abs(b.respond([[2.0]]).location - 10 - 6 * SLOPE) for b in (belief, posterior))
    assert np.median(after) < np.median(before) / 2
    assert (posterior.effective_size is None) == (family == "gaussian")
    with pytest.raises(InputError, match="already seen"):
        posterior.update(QUERY, OUTCOME)


def test_updated_laws_average_back_to_the_calibrated_law(beliefs):
    belief, rng = beliefs["gaussian"], np.random.default_rng(0)
    ranks = []
    for outcome in belief.respond(QUERY).sample(25, rng):
        again = belief.update(QUERY, outcome).respond([[2.0]]).sample(1, rng)[0]
        ranks.extend(belief.respond([[2.0]]).cdf(again))
    assert stats.kstest(ranks, "uniform").statistic < 0.02


@pytest.mark.parametrize("share", [0.01, 0.4, 1])
def test_a_declared_event_share_sets_how_much_of_the_residual_stays(beliefs, share):
    belief = beliefs["gaussian"]
    law, scores = belief.respond(QUERY), np.linspace(-2, 2, UNITS)
    posterior = belief.update(QUERY, law.quantile(stats.norm.cdf(scores)), event_share=share)
    moved = stats.norm.ppf(law.cdf(posterior.respond(QUERY).location))
    np.testing.assert_allclose(moved, (1 - share) * scores, atol=1e-7)


def test_a_point_belief_does_not_move(beliefs):
    belief = beliefs["point"]
    after = belief.update(QUERY, OUTCOME).respond([[2.0]])
    np.testing.assert_array_equal(after.arrays(), belief.respond([[2.0]]).arrays())


@pytest.mark.parametrize("family", ["gaussian", "cauchy", "point"])
def test_attributions_need_a_coupling_and_lie_inside_the_bounds(beliefs, family):
    prior, asked = beliefs[family], ([[1.0]], [[1.5]], 14.0)
    for belief in (prior, prior.update(QUERY, OUTCOME, sampling=Sampling(particles=128))):
        with pytest.raises(InputError, match="Declare a coupling"):
            belief.attribute(*asked)
        low, high = belief.bounds(*asked)
        shared, apart = (
            belief.attribute(*asked, name).benefit for name in ("shared", "independent")
        )
        assert np.all((low.benefit <= shared) & (shared <= apart + 1e-12) & (apart <= high.benefit))
        assert shared.mean() < apart.mean() < high.benefit.mean()


def test_bad_arguments_name_their_cause(beliefs):
    belief = beliefs["gaussian"]
    with pytest.raises(InputError, match="outcome must be a finite number for each of 400"):
        belief.update(QUERY, OUTCOME[:3])
    with pytest.raises(InputError, match="event_share must be above 0"):
        belief.update(QUERY, OUTCOME, event_share=0)
    with pytest.raises(InputError, match="threshold must be a finite"):
        belief.bounds([[0.0]], [[1.0]], np.nan)
    with pytest.raises(InputError, match="batches of up to 223"):
        belief.attribute([[0.0]], [[1.0]], 12, "shared", sampling=Sampling(particles=100_000))
