import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import roc_auc_score
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from unitmech import UnitRegressor
from unitmech.errors import InputError


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    return X, 2 * X[:, 0] + np.sin(2 * X[:, 1]) + 0.3 * rng.normal(size=rows)


def quick(**settings):
    return UnitRegressor(**({"epochs": 4, "members": 2, "random_state": 0} | settings))


@pytest.fixture(scope="module")
def fitted():
    return UnitRegressor(random_state=0).fit(*table(300))


@parametrize_with_checks([UnitRegressor(epochs=2, members=2, mean_model="process")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_beats_boosting_on_clean_labels_and_finds_few_bad(fitted):
    X, y = table(2000, 1)
    boosting = GradientBoostingRegressor(random_state=0).fit(*table(300))
    assert rmse(y, fitted.predict(X)) < 0.9 * rmse(y, boosting.predict(X))
    assert fitted.bad_label_share_ < 0.02


@pytest.mark.parametrize(
    ("fault", "abduction"), [("shuffle", "gaussian"), ("gross", "cauchy"), ("gross", "point")]
)
def test_bad_labels_are_found_and_intervals_are_for_clean_ones(fault, abduction):
    X, y = table(300)
    y[:60] = np.roll(y[:60], 1) if fault == "shuffle" else y[:60] + 12
    model = UnitRegressor(abduction=abduction, random_state=0).fit(X, y)
    assert model.bad_label_share_ == pytest.approx(0.2, abs=0.04)
    assert roc_auc_score(np.arange(300) < 60, model.bad_label_probability_) > 0.88
    X, y = table(2000, 1)
    low, high = model.predict_interval(X)
    assert rmse(y, model.predict(X)) < 0.38
    assert np.mean((low < y) & (y < high)) == pytest.approx(0.9, abs=0.05)


def test_trusted_labels_are_all_believed():
    X, y = table(100)
    y[:20] += 30
    model = quick(trust_labels=True).fit(X, y)
    assert model.bad_label_share_ == 0
    assert model.predict(X).mean() == pytest.approx(y.mean(), abs=2.5)


@pytest.mark.parametrize(("rows", "value"), [(1, 1e12), (3, -500), (30, 999)])
def test_wild_values_and_codes_are_bad_labels(rows, value):
    X, y = table(300)
    y[:rows] = value
    model = quick().fit(X, y)
    np.testing.assert_array_equal(model.bad_label_probability_ > 0.5, np.arange(300) < rows)
    X, y = table(2000, 1)
    assert rmse(y, model.predict(X)) < 0.38


@pytest.mark.parametrize("part", ["process", "trees", "network"])
def test_each_part_can_predict_alone(part, fitted):
    model, (X, y) = UnitRegressor(mean_model=part, random_state=0).fit(*table(300)), table(500, 1)
    assert rmse(y, model.predict(X)) < 0.55
    assert not np.array_equal(model.predict(X), fitted.predict(X))


def test_points_intervals_and_quantiles_come_from_one_law(fitted):
    X, _ = table(5, 1)
    quantiles = fitted.predict_quantiles(X, [0.1, 0.5, 0.9])
    np.testing.assert_array_equal(fitted.predict_dist(X).mean(), fitted.predict(X))
    np.testing.assert_allclose(quantiles[:, 1], fitted.predict(X), atol=0.05)
    np.testing.assert_allclose(quantiles[:, ::2].T, fitted.predict_interval(X, coverage=0.8))
    np.testing.assert_allclose(fitted.predict_dist(X).cdf(fitted.predict_quantiles(X, 0.3)), 0.3)


def test_a_belief_answers_along_its_local_slopes(fitted):
    X, _ = table(200, 1)
    belief, slopes = fitted.abduct(X), fitted.local_slopes(X).to_numpy()
    step = np.array([0.5, -0.2, 0.1, 0])
    np.testing.assert_allclose(belief.respond(X).mean(), fitted.predict(X), atol=1e-9)
    moved = belief.respond(X + step).mean() - fitted.predict(X)
    np.testing.assert_allclose(moved, slopes @ step, atol=0.06)
    np.testing.assert_allclose(slopes[:, [0, 2, 3]].mean(0), [2, 0, 0], atol=0.1)
    assert np.corrcoef(slopes[:, 1], np.cos(2 * X[:, 1]))[0, 1] > 0.85
    with pytest.raises(ValueError, match="read-only"):
        belief.coordinates.location[0] = 0


def test_a_separate_query_gives_each_unit_its_own_response():
    rng = np.random.default_rng(0)
    X, dose = rng.normal(size=(400, 2)), rng.uniform(-1, 1, 400)
    y = X[:, 0] + (1 + X[:, 1]) * dose + 0.2 * rng.normal(size=400)
    model = UnitRegressor(random_state=0).fit(X, y, query=pd.Series(dose, name="dose"))
    assert rmse(model.local_slopes(X)["dose"], 1 + X[:, 1]) < 0.2
    belief = model.abduct(X)
    assert rmse(belief.respond(1).location - belief.respond(0).location, 1 + X[:, 1]) < 0.2
    with pytest.raises(InputError, match="Pass `query=`"):
        model.predict(X)
    with pytest.raises(InputError, match="3 queries for 400 units"):
        belief.respond([0, 1, 2])


def test_text_and_gaps_are_learned_from_and_survive_saving(tmp_path):
    X, y = table(150)
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": np.where(X[:, 2] > 0, "p", "q")})
    frame.loc[X[:, 3] > 1, "b"] = np.nan
    model = quick().fit(frame, y + 5 * (X[:, 2] > 0))
    contrast = model.predict(frame.assign(kind="p")) - model.predict(frame.assign(kind="q"))
    assert contrast.mean() == pytest.approx(5, abs=0.6)
    model.save(tmp_path / "model")
    loaded = UnitRegressor.load(tmp_path / "model")
    frame = frame[["kind", "b", "a"]].assign(kind="unseen")
    np.testing.assert_array_equal(loaded.predict_interval(frame), model.predict_interval(frame))
    pd.testing.assert_frame_equal(loaded.local_slopes(frame), model.local_slopes(frame))
    assert loaded.get_params() == model.get_params()


def test_weights_decide_between_rows_that_disagree():
    X, y = table(120)
    y[::2] += 1
    weight = np.where(np.arange(120) % 2, 0.01, 1.0)
    weight[1] = 0
    model = quick().fit(X, y, sample_weight=weight)
    X, y = table(500, 1)
    assert np.mean(model.predict(X) - y) == pytest.approx(1, abs=0.2)
    assert np.isnan(model.bad_label_probability_).nonzero()[0].tolist() == [1]


def test_it_works_in_a_pipeline_under_a_grid_search():
    grid = {"unitregressor__abduction": ["point", "cauchy"]}
    search = GridSearchCV(make_pipeline(StandardScaler(), quick()), grid, cv=2, error_score="raise")
    assert search.fit(*table(100)).best_score_ > 0.8


def test_a_seed_fixes_the_answer_and_global_state_is_left_alone():
    def state():
        flags = torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype()
        return torch.get_rng_state().tolist(), np.random.get_state()[1].tolist(), flags

    X, y = table(60)
    with torch.no_grad():
        before = state()
        first = quick().fit(X, y).predict(X)
        assert state() == before
    np.testing.assert_array_equal(first, quick().fit(X[::-1], y[::-1]).predict(X))
    assert not np.array_equal(first, quick(random_state=1).fit(X, y).predict(X))


def test_the_number_of_threads_changes_no_bit():
    (X, y), before, answers = table(120), torch.get_num_threads(), []
    for threads in (1, 3):
        torch.set_num_threads(threads)
        answers.append(quick().fit(X, y).predict(X))
    torch.set_num_threads(before)
    np.testing.assert_array_equal(*answers)


@pytest.mark.parametrize("factor", [1e9, 1e-9])
def test_units_do_not_matter(factor):
    X, y = table(60)
    scaled = quick().fit(X / factor, y * factor).predict_interval(X / factor)
    plain = quick().fit(X, y).predict_interval(X)
    np.testing.assert_allclose(np.divide(scaled, factor), plain, atol=1e-3)


def test_a_constant_target_is_predicted_exactly():
    X, _ = table(30)
    np.testing.assert_array_equal(quick().fit(X, np.full(30, 0.1)).predict_interval(X + 1), 0.1)


def test_ten_rows_give_a_fair_guess_and_wide_intervals():
    model, (X, y) = UnitRegressor(random_state=0).fit(*table(10)), table(500, 1)
    low, high = model.predict_interval(X)
    assert rmse(y, model.predict(X)) < y.std()
    assert np.mean((low < y) & (y < high)) > 0.7


@pytest.mark.parametrize("rows", [2, 3, 5])
def test_a_handful_of_rows_gives_no_narrow_interval(rows):
    X, y = table(rows)
    low, high = quick().fit(X, y).predict_interval(table(50, 1)[0])
    assert np.median(high - low) > y.std() / 2


def test_rows_that_are_equal_by_chance_give_their_frequencies():
    X = np.repeat([[0], [1]], 100, axis=0)
    y = np.r_[np.arange(100) < 20, np.arange(100) < 70]
    model = UnitRegressor(random_state=0).fit(X, y)
    np.testing.assert_allclose(model.predict([[0], [1]]), [0.2, 0.7], atol=0.07)


@pytest.mark.parametrize(
    ("settings", "y", "extra", "message"),
    [
        ({}, [1, np.nan, 3], {}, "first at position 1"),
        ({}, ["a", "b", "c"], {}, "must hold numbers"),
        ({}, [1, 2], {}, "2 values for 3 rows"),
        ({}, [1, 2, 3], {"sample_weight": [1, -1, 1]}, "negative"),
        ({}, [1, 2, 3], {"sample_weight": [1, 0, 0]}, "1 sample"),
        ({}, [1, 2, 3], {"query": [1, 1, 1]}, "never varies"),
        ({}, [1, 2, 3], {"query": [1, 2]}, "2 rows"),
        ({}, [1, 2, 3], {"query": np.eye(3, 5001)}, "over the limit of 5,000"),
        ({"abduction": "normal"}, [1, 2, 3], {}, "abduction"),
        ({"random_state": -1}, [1, 2, 3], {}, "random_state"),
    ],
)
def test_bad_input_is_refused_with_its_cause(settings, y, extra, message):
    with pytest.raises(InputError, match=message):
        quick(**settings).fit([[0], [1], [2]], y, **extra)
