import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from treatments.samples import confounded, rmse, study

from unitmech import DiscoCATE, UnitEffect
from unitmech.errors import InputError
from unitmech.estimators.arms import find_arms
from unitmech.estimators.causal import EffectWarning
from unitmech.estimators.validation import as_labels


@pytest.fixture(scope="module")
def fitted():
    X, t, y, effect = study(800)
    with warnings.catch_warnings(action="error", category=EffectWarning):
        return UnitEffect(random_state=0).fit(y, t, X=X), X, t, y, effect


def test_a_law_is_refused_before_a_fit():
    with pytest.raises(NotFittedError):
        UnitEffect().predict_dist(np.zeros((3, 2)), 1)


def test_it_removes_confounding_and_finds_the_units_effects(fitted):
    estimator, X, t, y, effect = fitted
    assert y[t == 1].mean() - y[t == 0].mean() > 2
    low, high = estimator.ate_interval(X)
    assert low < effect.mean() < high < low + 0.3
    new, _, _, truth = study(500, seed=1)
    assert rmse(estimator.effect(new), truth) < 0.2
    low, high = estimator.effect_interval(new)
    assert np.mean((low < truth) & (truth < high)) > 0.85


def test_the_average_is_both_the_mean_effect_and_the_mean_score(fitted):
    estimator, X, *_ = fitted
    assert estimator.ate(X) == pytest.approx(estimator.model_.scores.values().mean(), abs=1e-5)
    assert estimator.ate(X) == pytest.approx(estimator.effect(X).mean(), abs=1e-5)
    one = np.ravel(estimator.effect_interval(X[:1]))
    assert estimator.ate_interval(X[:1]) == pytest.approx(one, abs=0.01)


def test_one_read_only_belief_answers_both_arms_with_calibrated_laws(fitted):
    estimator = fitted[0]
    X, t, y, _ = study(2000, seed=2)
    belief = estimator.abduct(X)
    gap = belief.respond(1).location - belief.respond(0).location
    np.testing.assert_allclose(gap, estimator.effect(X), atol=1e-12)
    low, high = estimator.predict_dist(X, t).interval(0.9)
    assert 0.87 < np.mean((low < y) & (y < high)) < 0.95
    with pytest.raises(ValueError, match="read-only"):
        belief.coordinates.location[0] = 0
    with pytest.raises(InputError, match="0 or 1"):
        belief.respond(0.5)


def test_a_long_table_gets_the_answers_of_its_parts(fitted):
    estimator, X, *_ = fitted
    long = np.tile(X, (6, 1))
    np.testing.assert_allclose(estimator.effect(long), np.tile(estimator.effect(X), 6), atol=1e-5)
    errors = np.tile(estimator.abduct(X).coordinates.effect.error, 6)
    np.testing.assert_allclose(estimator.effect_stderr(long), errors, atol=1e-5)


def test_contrasts_follow_econml(fitted):
    estimator, X, t, *_ = fitted
    effect, (low, high) = estimator.effect(X), estimator.effect_interval(X)
    np.testing.assert_allclose(estimator.effect(X, T0=0, T1=t), effect * t)
    np.testing.assert_allclose(estimator.effect_interval(X, T0=1, T1=0), (-high, -low))
    assert np.all(estimator.effect_interval(X, alpha=0.5)[0] > low)
    with pytest.raises(InputError, match="alpha"):
        estimator.ate_interval(X, alpha=95)


def test_frames_words_and_units_change_nothing(fitted):
    estimator, X, t, y, _ = fitted
    frame = pd.DataFrame(X * 1000, columns=list("abcd"), index=np.arange(len(X))[::-1])
    words = pd.Series(np.where(t, "drug", "placebo"), index=frame.index)
    again = clone(estimator).fit(1e6 * y + 5, words, X=frame)
    assert again.categories_ == ["placebo", "drug"]
    assert rmse(again.effect(frame[list("dcba")]) / 1e6, estimator.effect(X)) < 0.01


@pytest.mark.parametrize("kind", [UnitEffect, DiscoCATE])
def test_a_seed_and_a_saved_file_give_the_same_numbers(kind, tmp_path):
    X, t, y, _ = study(120)
    first, second = (kind(random_state=3).fit(y, t, X=X) for _ in range(2))
    first.save(tmp_path / "fit")
    for other in (second, kind.load(tmp_path / "fit")):
        np.testing.assert_array_equal(other.effect_interval(X), first.effect_interval(X))
        assert other.ate_interval(X) == first.ate_interval(X)


def test_a_binary_outcome_gets_probabilities():
    X, t, base, effect, rng = confounded(1500)
    chances = expit(base), expit(base + effect)
    y = np.where(rng.random(1500) < np.where(t, chances[1], chances[0]), "yes", "no")
    estimator = UnitEffect(random_state=0).fit(y, t, X=X)
    assert estimator.event_ == "yes"
    assert estimator.ate() == pytest.approx(np.mean(chances[1] - chances[0]), abs=0.05)
    untreated, treated = (estimator.predict_dist(3 * X, arm).mean() for arm in (0, 1))
    assert min(untreated.min(), treated.min()) >= 0 and max(untreated.max(), treated.max()) <= 1
    np.testing.assert_allclose(
        treated - untreated, estimator.abduct(3 * X).coordinates.effect.value, atol=1e-9
    )


def test_cauchy_noise_gives_location_effects_if_asked_and_says_so():
    X, t, base, effect, rng = confounded(1000)
    y = base + t * effect + rng.standard_cauchy(1000)
    asked = UnitEffect(estimand="location", splits=1, random_state=0).fit(y, t, X=X)
    assert (asked.estimand_, asked.cautions_) == ("location", [])
    assert rmse(asked.effect(X), effect) < 0.45
    with pytest.warns(EffectWarning, match="locations"):
        turned = UnitEffect(estimand="auto", splits=1, random_state=0).fit(y, t, X=X)
    assert turned.ate() == asked.ate()


def test_one_wild_outcome_is_reported():
    X, t, y, _ = study(200)
    y[7] = 1e5
    with pytest.warns(EffectWarning, match="extreme outcomes"):
        UnitEffect(random_state=0).fit(y, t, X=X)


def test_a_category_of_one_row_does_not_widen_every_interval():
    rng = np.random.default_rng(2)
    X, t = rng.normal(size=(600, 4)), rng.integers(2, size=600)
    y = t - np.exp(-1.5 * X[:, 0]) + 0.5 * rng.normal(size=600)
    X = np.hstack([X, np.eye(600, 1)])
    estimator = UnitEffect(estimand="mean", random_state=0).fit(y, t, X=X)
    assert np.median(estimator.effect_stderr(X)) < 0.1
    assert estimator.ate() == pytest.approx(1, abs=0.1)


def test_with_no_covariates_it_is_the_difference_in_means():
    _, t, y, _ = study(400)
    estimator = UnitEffect(random_state=0).fit(y, t, propensity=0.5)
    error = np.sqrt(sum(y[t == arm].var() / np.sum(t == arm) for arm in (0, 1)))
    gap = y[t == 1].mean() - y[t == 0].mean()
    assert estimator.ate_interval() == pytest.approx(
        gap + np.array([-1.96, 1.96]) * error, abs=0.02
    )
    assert set(estimator.propensity_) == {0.5}


@pytest.mark.parametrize("kind", [UnitEffect, DiscoCATE])
def test_rows_without_overlap_are_marked_and_get_wide_intervals(kind):
    X, t, base, effect, rng = confounded(1000)
    t[X[:, 3] > 0.7] = 0
    with pytest.warns(EffectWarning, match="Poor overlap"):
        estimator = kind(random_state=0).fit(base + t * effect + rng.normal(size=1000), t, X=X)
    probes = np.array([[0, 0, 0, -1], [0, 0, 0, 2]])
    assert estimator.supported(probes).tolist() == [True, False]
    with pytest.warns(EffectWarning, match="1 of 2 rows"):
        inside, outside = estimator.effect_stderr(probes)
    assert outside > 3 * inside


def _refused(X, t):
    return {
        "in every row": {"T": 0 * t},
        "has 300 values": {"T": X[:, 1]},
        "'x2' determines": {"T": X[:, 2] > 0.3},
        "'x1' determines": {"T": abs(X[:, 1]) > 0.7},
        "together the covariates": {"T": X.sum(1) > 0},
        "at least 10 in each arm": {"T": np.arange(len(t)) < 4},
        "missing in 1 row": {"T": np.append(t[1:], np.nan)},
        "299 values for 300 rows of X": {"T": t[1:]},
        "same in every row": {"Y": np.ones(len(t))},
        "strictly between": {"propensity": t},
        "299 rows of W": {"W": X[1:]},
        "2 and 2 clusters": {"groups": 2 * t + (X[:, 1] > 0)},
        "evidently the control": {"T": t + 1},
    }


@pytest.mark.parametrize("kind", [UnitEffect, DiscoCATE])
@pytest.mark.parametrize("message", _refused(*study(300)[:2]))
def test_bad_input_is_refused_by_its_cause(kind, message):
    X, t, y, _ = study(300)
    estimator = kind(random_state=0)
    with pytest.raises(InputError, match=message):
        estimator.fit(**{"Y": y, "T": t, "X": X} | _refused(X, t)[message])
    with pytest.raises(NotFittedError):
        estimator.effect(X)


@pytest.mark.parametrize(
    ("labels", "arms"),
    [
        (["treated", "untreated"], ["untreated", "treated"]),
        (["Active", "Usual care"], ["Usual care", "Active"]),
        ([True, False], [False, True]),
        ([1.0, 0.0], [0.0, 1.0]),
        (["non-opioid", "placebo"], ["placebo", "non-opioid"]),
        (["10% off", "control"], ["control", "10% off"]),
        (["therapy", "Wait-list"], ["Wait-list", "therapy"]),
        (["pest control", "none"], ["none", "pest control"]),
        (["5 mg", "0 mg", "10 mg"], ["0 mg", "10 mg", "5 mg"]),
        (["Mens E-Mail", "No E-Mail"], ["No E-Mail", "Mens E-Mail"]),
    ],
)
def test_an_evident_control_is_recognised(labels, arms):
    assert find_arms(as_labels(labels, "T"), "T") == arms


@pytest.mark.parametrize(
    "labels",
    [
        ["old", "new"],
        ["A", "B"],
        [1, 2],
        [0.5, 1.0],
        ["10% off", "free shipping"],
        ["non-opioid", "surgery"],
        ["placebo", "control", "drug"],
    ],
)
def test_no_control_is_taken_from_the_sort_order(labels):
    with pytest.raises(InputError, match="evidently the control"):
        find_arms(as_labels(labels, "T"), "T")
    assert find_arms(as_labels(labels, "T"), "T", labels[::-1]) == labels[::-1]
