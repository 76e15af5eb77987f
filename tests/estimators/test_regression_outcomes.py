"""Clean outcomes of every shape. Each has a known mean, and none of its labels is bad."""

from functools import cache

import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingRegressor

from unitmech import UnitRegressor


def outcomes(rows, seed):
    """X, and each kind's outcomes and true means."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    a, b, c = X.T
    noise, uniform, rate = rng.normal(size=rows), rng.random(rows), np.exp(0.8 + 0.6 * a)
    share, spends = expit(1.5 * a), expit(1 + c)
    peak, plateau = 2 + 0.4 * b, rng.uniform(3, 20, rows)
    return X, {
        "cost": ((uniform < spends) * np.exp(a / 2 + noise), spends * np.exp(a / 2 + 0.5)),
        "count": (rng.negative_binomial(2, 2 / (2 + rate)), rate),
        "mostly zero": ((uniform < 0.15) * rng.uniform(50, 150, rows), np.full(rows, 15)),
        "far zeros": ((uniform < 0.85) * (100 + 5 * a + noise), 0.85 * (100 + 5 * a)),
        "share": (rng.beta(8 * share, 8 * (1 - share)), share),
        "yes or no": (1.0 * (uniform < share), share),
        "two peaks": (np.where(uniform < share, 10 + 3 * noise, 2 + 0.7 * noise), 2 + 8 * share),
        "peak and plateau": (
            np.where(uniform < share, peak + 0.4 * noise, plateau),
            share * peak + (1 - share) * 11.5,
        ),
        "skewed noise": (5 + 2 * a + rng.exponential(size=rows), 6 + 2 * a),
        "uneven noise": (5 + 2 * a + 0.3 * np.exp(0.8 * c) * noise, 5 + 2 * a),
    }


(X, TRAINING), (NEW, TEST) = outcomes(2600, 0), outcomes(3000, 1)
CONTINUOUS = "share", "two peaks", "peak and plateau", "skewed noise", "uneven noise"


@cache
def fitted(kind):
    return UnitRegressor(random_state=0).fit(X, TRAINING[kind][0])


@pytest.mark.parametrize("kind", TRAINING)
def test_the_mean_the_total_and_the_interval_are_right_and_no_label_is_bad(kind):
    model, (y, mean) = fitted(kind), TEST[kind]
    predicted, (low, high) = model.predict(NEW), model.predict_interval(NEW)
    assert model.bad_label_share_ < 0.01
    assert np.mean((predicted - y) ** 2) < 1.1 * np.mean((mean - y) ** 2)
    assert model.predict(X).sum() == pytest.approx(TRAINING[kind][0].sum(), rel=0.03)
    misses = np.array([np.mean(y < low), np.mean(y > high)])
    assert misses.max() < 0.08
    assert kind not in CONTINUOUS or misses.min() > 0.02
    assert y.min() < 0 or low.min() >= 0


def test_a_count_has_whole_quantiles_and_probabilities_that_add_up():
    law = fitted("count").predict_dist(NEW[:50])
    assert not (law.quantile([[0.1], [0.5], [0.99]]) % 1).any()
    counts = np.arange(150)[:, None]
    masses = np.exp(law.log_density(counts))
    np.testing.assert_allclose(masses.sum(0), 1, atol=1e-3)
    np.testing.assert_allclose((counts * masses).sum(0), law.mean(), 0.01)


def test_a_mass_at_zero_has_its_probability():
    law = fitted("mostly zero").predict_dist(NEW)
    assert law.cdf(0).mean() == pytest.approx(0.85, abs=0.02)
    assert not law.cdf(-1e-9).any()


@pytest.mark.parametrize("kind", ["share", "yes or no"])
def test_shares_and_probabilities_stay_between_zero_and_one(kind):
    law = fitted(kind).predict_dist(5 * NEW)
    answers = np.array([law.mean(), *law.interval(0.999)])
    assert answers.min() >= 0
    assert answers.max() <= 1


def test_intervals_follow_a_spread_that_the_mean_does_not_show():
    low, high = fitted("uneven noise").predict_interval(NEW)
    assert np.corrcoef(np.log(high - low), NEW[:, 2])[0, 1] > 0.85


def test_held_out_laws_are_as_good_as_those_of_new_rows():
    model, y = fitted("two peaks"), TRAINING["two peaks"][0]
    law, fresh = model.held_out_dist(), TEST["two peaks"][0] - model.predict(NEW)
    low, high = law.interval(0.9)
    assert np.std(y - law.mean()) == pytest.approx(fresh.std(), rel=0.06)
    assert np.mean((low <= y) & (y <= high)) == pytest.approx(0.9, abs=0.015)


@pytest.mark.parametrize("kind", ["cost", "count"])
def test_gross_errors_among_skewed_outcomes_are_told_from_the_tail(kind):
    y = TRAINING[kind][0].astype(float)
    y[:130] += 10 * y.std() * np.random.default_rng(0).uniform(0.7, 1.3, 130)
    model = UnitRegressor(random_state=0).fit(X, y)
    assert model.bad_label_share_ == pytest.approx(0.05, abs=0.01)
    # The errors add over a half to the total. The part of the tail among them is lost with them.
    assert model.predict(NEW).sum() == pytest.approx(TEST[kind][1].sum(), rel=0.15)


def test_an_update_keeps_a_count_a_count():
    belief = fitted("count").abduct(NEW[:20])
    before = belief.respond(NEW[:20]).mean()
    low, high = (belief.update(NEW[:20], y, event_share=0.5).respond(NEW[:20]) for y in (0, 40))
    assert np.all((low.mean() < before) & (before < high.mean()))
    assert not (high.sample(10, seed=0) % 1).any()


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("kind", ["exact", "yes or no", "count", "measured"])
def test_a_table_of_a_few_cells_gives_the_cells_means(kind, columns):
    rng = np.random.default_rng(0)
    flags = 1.0 * (rng.random((1800, columns)) < 0.4)
    mean = 0.1 + 0.8 * flags.mean(1)
    y = {
        "exact": mean,
        "yes or no": 1.0 * (rng.random(1800) < mean),
        "count": rng.poisson(3 * mean),
        "measured": rng.normal(mean, 0.3),
    }[kind]
    cells, which = np.unique(flags, axis=0, return_inverse=True)
    means = np.bincount(which, y) / np.bincount(which)
    found = UnitRegressor(random_state=0).fit(flags, y).predict(cells)
    assert found == pytest.approx(means, abs=0.03 * np.ptp(means))


@pytest.mark.parametrize("jitter", [0, 1e-12, 1e-6])
@pytest.mark.parametrize("seed", range(3))
def test_an_outcome_that_its_features_fix_is_learned(seed, jitter):
    rng = np.random.default_rng(seed)
    flags = 1.0 * (rng.random((200, 3)) < 0.2)
    y = 2 * flags[:, 0] + jitter * rng.normal(size=200)
    assert UnitRegressor(random_state=0).fit(flags, y).predict(flags) == pytest.approx(y, abs=0.05)


def rate_of_three_factors(rng, rows):
    factors = rng.integers([3, 4, 2], size=(rows, 3))
    return factors, expit(np.sin(2 * factors[:, 0] + factors[:, 1] * factors[:, 2]))


def rate_of_mostly_zeros(rng, rows):
    amounts = rng.normal(size=(rows, 3)) * (rng.random((rows, 3)) < 0.1)
    return amounts, expit(amounts[:, 0] + abs(amounts[:, 1]))


@pytest.mark.parametrize("draw", [rate_of_three_factors, rate_of_mostly_zeros])
def test_rates_among_many_equal_rows_are_learned_as_well_as_by_boosting(draw):
    features, rate = draw(rng := np.random.default_rng(0), 6000)
    y = 1.0 * (rng.random(6000) < rate)
    ours, theirs = (
        np.sqrt(np.mean((model.fit(features, y).predict(features) - rate) ** 2))
        for model in (UnitRegressor(random_state=0), HistGradientBoostingRegressor())
    )
    assert ours < 1.25 * theirs
