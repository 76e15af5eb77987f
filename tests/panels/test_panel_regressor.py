from functools import cache

import numpy as np
import pandas as pd
import pytest

from unitmech import PanelRegressor
from unitmech.errors import InputError
from unitmech.laws.beliefs import Belief


def panel(units=150, events=6, seed=0, first=0, noise=0.5):
    """A random intercept and slope, at irregular times."""
    rng = np.random.default_rng(seed)
    unit = np.arange(units).repeat(events)
    X = pd.DataFrame({"id": first + unit, "t": np.sort(rng.uniform(0, 4, (units, events))).ravel()})
    X["sex"], X["dose"] = rng.choice(["f", "m"], units)[unit], rng.normal(size=len(X))
    level, slope = rng.multivariate_normal([2, 0.5], [[1, 0.1], [0.1, 0.09]], units)[unit].T
    y = level + slope * X.t + (X.sex == "f") + 0.4 * X.dose + noise * rng.normal(size=len(X))
    return X, y


def regressor(**settings):
    return PanelRegressor(**{"unit": "id", "time": "t", "random_state": 0, "epochs": 10} | settings)


@cache
def fitted():
    return regressor().fit(*panel())


def new_units(shown, units=400):
    X, y = panel(units, seed=1, first=1000)
    first = X.groupby("id").cumcount() < shown
    return (X[first], y[first]), X[~first], y[~first]


def rmse(predicted, y):
    return np.sqrt(np.mean((predicted - y) ** 2))


def test_the_plain_model_is_statsmodels_mixed_model():
    smf = pytest.importorskip("statsmodels.formula.api")
    X, y = panel(60)
    X, y = X.drop(X.index[::7]), y.drop(y.index[::7])
    peer = smf.mixedlm("y ~ t * sex + dose", X.assign(y=y), groups="id", re_formula="~t").fit(
        reml=False
    )
    model = regressor(linear=True, serial_correlation=False, trust_labels=True).fit(X, y)
    np.testing.assert_allclose(model.predict(X), peer.fittedvalues, atol=0.005)
    np.testing.assert_allclose(model.predict(X.assign(id=-1 - X.id)), peer.predict(X), atol=0.005)
    lines = np.column_stack([np.ones(len(X)), X.t])
    between = np.mean(lines @ peer.cov_re.to_numpy() * lines) * 2
    assert model.event_share_.estimate == pytest.approx(
        peer.scale / (peer.scale + between), rel=0.005
    )


def test_the_event_shares_interval_covers():
    # A unit's variance, 1 + 0.2 t + 0.09 t ** 2, has a mean of 1.88 over the times.
    shares = np.array(
        [regressor(epochs=1).fit(*panel(80, seed=s, noise=1)).event_share_ for s in range(10)]
    )
    estimate, low, high = (shares - 1 / 2.88).T
    assert abs(estimate.mean()) < 0.04
    assert np.sum((low < 0) & (high > 0)) >= 8
    assert np.median(high - low) < 0.25


def test_few_units_fall_back_on_the_mixed_model():
    weights = [regressor(epochs=None).fit(*panel(12, seed=s)).network_weight_ for s in range(3)]
    assert np.median(weights) == 0


@pytest.mark.parametrize(("units", "events"), [(5, 4), (8, 6)])
def test_intervals_cover_after_a_fit_to_few_units(units, events):
    history, X, y = new_units(2, 100)
    rates = []
    for seed in range(30):
        model = regressor(networks=False).fit(*panel(units, events, seed + 2))
        low, high = model.predict_interval(X, history=history)
        rates.append(np.mean((low <= y) & (y <= high)))
    assert 0.86 < np.mean(rates) < 0.96


@pytest.mark.parametrize("sloped", [False, True])
def test_a_few_units_with_no_noise_are_fitted_exactly(sloped):
    for seed in range(12):
        rng, unit = np.random.default_rng(seed), np.arange(5).repeat(8)
        X = pd.DataFrame(rng.normal(size=(5, 2))[unit], columns=["a", "b"])
        X = X.assign(id=unit, t=np.tile(np.arange(8), 5) + 0.3 * rng.random(40))
        y = rng.normal(size=5)[unit] + sloped * rng.normal(size=5)[unit] * X.t.to_numpy() / 8
        assert regressor(epochs=None).fit(X, y).predict(X) == pytest.approx(y, abs=0.03)


@pytest.mark.parametrize(("units", "events", "size"), [(6, 3, 15), (30, 8, 40), (100, 4, 1000)])
def test_a_unit_far_from_all_others_is_no_run_of_bad_labels(units, events, size):
    X, y = panel(units, events)
    large = X.id == 0
    y = y.where(~large, size * (3 + y / 10))
    model = regressor(networks=False).fit(X, y)
    assert model.predict(X[large]).mean() == pytest.approx(y[large].mean(), rel=0.15)
    assert rmse(model.predict(X[~large]), y[~large]) < 0.7
    new = X[large].assign(id=-1)
    found = fitted().predict(new, history=(new, y[large])).mean()
    assert found == pytest.approx(y[large].mean(), rel=0.15)


def test_the_network_learns_a_response_that_differs_between_units():
    def sample(seed):
        X, y = panel(400, seed=seed, first=1000 * seed, noise=0.3)
        return X, y + np.random.default_rng(seed + 9).normal(size=400)[X.id % 1000] * X.dose

    (X, y), (new, truth) = sample(0), sample(1)
    first = new.groupby("id").cumcount() < 5
    models = regressor(epochs=None).fit(X, y), regressor(linear=True).fit(X, y)
    learned, linear = (
        rmse(model.predict(new[~first], history=(new[first], truth[first])), truth[~first])
        for model in models
    )
    assert models[0].network_weight_ > 0.5
    assert learned < 0.75 * linear


def test_each_event_sharpens_the_forecast_and_intervals_cover():
    errors = []
    for shown in (0, 1, 3, 5):
        history, X, y = new_units(shown)
        low, high = fitted().predict_interval(X, 0.9, history=history)
        assert 0.85 < np.mean((low < y) & (y < high)) < 0.95
        last = X.groupby("id").cumcount(ascending=False) == 0
        errors.append(rmse(fitted().predict(X[last], history=history), y[last]))
    assert np.all(np.diff(errors) < 0)


@pytest.mark.parametrize("bend", [0, 1.5])
def test_intervals_beyond_the_times_of_the_fit_allow_for_a_curve_that_goes_on_bending(bend):
    X, y = panel(events=10)
    y, early = y + bend * np.sin(X.t), X.t < 3
    low, high = regressor().fit(X[early], y[early]).predict_interval(X[~early])
    assert 0.82 < np.mean((low < y[~early]) & (y[~early] < high)) < 0.97


def test_history_one_update_and_several_agree():
    (X, y), later, _ = new_units(4, units=20)
    y = y.where(np.arange(len(y)) % 9 > 0, 40)
    expected = fitted().predict_interval(later, history=(X, y))
    stepwise = fitted().abduct(X)
    for part in np.array_split(np.random.default_rng(0).permutation(len(X)), 3):
        stepwise = stepwise.update(X.iloc[part].drop(columns="sex"), y.iloc[part])
    for belief in (fitted().abduct(X, y), stepwise):
        assert isinstance(belief, Belief)
        assert belief.units == [*map(str, X.id.unique())]
        np.testing.assert_allclose(belief.respond(later).interval(0.9), expected, rtol=1e-5)


def test_units_of_the_fit_use_their_own_rows_once():
    X, y = panel()
    asked = X.groupby("id").tail(1).assign(t=4.5)
    own = fitted().predict(asked)
    strangers = asked.assign(id=asked.id + 1000), (X.assign(id=X.id + 1000), y)
    np.testing.assert_allclose(fitted().predict(strangers[0], history=strangers[1]), own, rtol=1e-6)
    np.testing.assert_allclose(fitted().predict(asked, history=(X[::2], y[::2])), own, rtol=1e-6)
    np.testing.assert_allclose(
        fitted().predict(asked.astype({"id": float})[::-1])[::-1], own, rtol=1e-6
    )
    moved = fitted().predict(asked, history=(asked.assign(t=4.4), own + 0.5)) - own
    assert np.all((moved > 0) & (moved < 0.5))


def test_leaving_one_out_equals_a_history_without_it():
    X, y = panel(3, first=1000, seed=2)
    y[[2, 9]] = np.nan, 50
    law, bad = fitted().leave_one_out(X, y)
    assert np.isnan(bad[2]) and bad[9] > 0.99 and np.nanmedian(bad) < 0.01
    for row in (0, 2, 9, 17):
        others = y.drop(row).dropna()
        alone = fitted().predict_interval(X.loc[[row]], history=(X.loc[others.index], others))
        np.testing.assert_allclose(law[[row]].interval(0.9), alone, atol=0.01)


def test_a_belief_bounds_and_attributes_a_change_of_query():
    history, later, _ = new_units(5, units=8)
    belief, dosed = fitted().abduct(*history), later.assign(dose=later.dose + 2)
    threshold = belief.respond(later).location + 0.4
    low, high = belief.bounds(later, dosed, threshold)
    shared, apart = (
        belief.attribute(later, dosed, threshold, c).benefit for c in ("shared", "independent")
    )
    assert np.all((low.benefit > 0.2) & (shared < apart) & (apart < high.benefit))
    with pytest.raises(InputError, match="one row a unit"):
        belief.bounds(later, dosed[::-1], threshold)
    with pytest.raises(InputError, match="not about the unit '5'"):
        belief.respond(later.assign(id=5))


def test_bad_events_spoil_neither_the_fit_nor_a_belief():
    def spoiled(y):
        rng = np.random.default_rng(0)
        return y + (rng.random(len(y)) < 0.1) * rng.choice([-12, 12, 1e4], len(y))

    (X, y), ((seen, outcomes), later, truth) = panel(), new_units(4)
    model = regressor().fit(X, spoiled(y))
    clean = rmse(fitted().predict(later, history=(seen, outcomes)), truth)
    assert rmse(model.predict(later, history=(seen, spoiled(outcomes))), truth) < 1.2 * clean
    assert model.bad_label_share_ == pytest.approx(0.1, abs=0.025)
    assert rmse(fitted().predict(later, history=(seen, spoiled(outcomes))), truth) < 1.5 * clean


def test_long_series_with_shared_noise_are_forecast_from_their_last_events():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(2000, 5))
    for step in range(1, len(noise)):
        noise[step] += 0.9 * noise[step - 1]
    X = pd.DataFrame({"id": np.tile(np.arange(5), 2000), "t": np.arange(2000).repeat(5)})
    y = pd.Series(noise.ravel())
    held = X.t % 50 == 49
    model = regressor(epochs=2).fit(X[~held], y[~held])
    # Between two neighbours, an autoregression's error has variance 1 / (1 + 0.9 ** 2).
    assert rmse(model.predict(X[held]), y[held]) == pytest.approx(1.81**-0.5, rel=0.12)
    assert model.event_share_.estimate > 0.9


@pytest.mark.parametrize("kind", ["skewed", "mostly zero", "binary"])
def test_outcomes_that_are_far_from_gaussian_are_still_forecast(kind):
    change = {
        "skewed": lambda y: np.exp(y / 2),
        "mostly zero": lambda y: (y - 4.5).clip(0),
        "binary": lambda y: 1.0 * (y > 4),
    }[kind]
    (X, y), ((seen, outcomes), later, truth) = panel(), new_units(4)
    model = regressor().fit(X, change(y))
    assert (
        rmse(model.predict(later, history=(seen, change(outcomes))), change(truth))
        < 0.8 * change(truth).std()
    )


def test_answers_follow_the_units_of_the_outcome_and_of_time():
    X, y = panel(40)
    plain = regressor().fit(X, y).predict_interval(X)
    for unit in (2.0**900, 2.0**-900):
        scaled = X.assign(t=X.t / unit)
        np.testing.assert_allclose(
            np.divide(regressor().fit(scaled, unit * y).predict_interval(scaled), unit), plain
        )


def test_text_dates_gaps_and_single_rows():
    X, y = panel(60)
    X = X.assign(
        id="p" + X.id.astype(str), t=pd.Timestamp("2020-01-01") + pd.to_timedelta(30 * X.t, "D")
    )
    X.loc[X.index % 6 != 2, "sex"], X.loc[::11, "dose"] = None, np.nan
    kept = (X.index >= 60) | (X.index % 6 == 2)
    model = regressor().fit(X[kept], y[kept])
    assert (model.evidence_columns_, model.query_columns_) == (["sex"], ["t", "dose"])
    assert rmse(model.predict(X[kept]), y[kept]) < 0.55
    prior = model.predict(X.assign(id="new " + X.id))
    assert rmse(prior, y) < 0.9 * y.std()
    shuffled = X[kept].sample(frac=1, random_state=0)
    np.testing.assert_allclose(
        regressor().fit(shuffled, y[shuffled.index]).predict(X), model.predict(X)
    )


@pytest.mark.parametrize("columns", [["id"], ["id", "t"], ["t", "dose", "id"]])
def test_arrays_with_no_time_and_no_evidence(columns, tmp_path):
    X, y = panel(40)
    X = X[columns].to_numpy()
    regressor(unit=columns.index("id"), time=None).fit(X, y).save(tmp_path / "model")
    model = PanelRegressor.load(tmp_path / "model")
    assert model.score(X, y) > 0.7
    assert model.predict(X[:1]).shape == (1,)
    assert np.isfinite(model.predict(X[:1] + 100)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda X: X.rename(columns={"id": "ids"}),
            "no column 'id' for the unit. Did you mean 'ids'",
        ),
        (lambda X: X.set_index("id"), "reset_index"),
        (lambda X: X.drop(columns="t"), "no column 't' for the time"),
        (lambda X: X.assign(id=X.id.where(X.index > 1)), "unit 'id' is missing in 2 row"),
        (lambda X: X.assign(t=X.t.where(X.index > 0)), "time 't' is missing in 1 row"),
        (lambda X: X.assign(t=X.sex), "Give numbers or dates"),
        (lambda X: X.assign(id=X.index), "0 rows repeat a unit"),
        (lambda X: X.assign(id=X.id % 3), "at least 4"),
    ],
)
def test_bad_input_is_named(change, message):
    X, y = panel(10)
    with pytest.raises(InputError, match=message):
        regressor().fit(change(X), y.to_numpy())
