"""Dose studies that are not plain, each with its right answer."""

import numpy as np
import pytest
from scipy.special import expit

from unitmech import DoseResponse
from unitmech.estimators.causal import EffectWarning

pytestmark = pytest.mark.filterwarnings("ignore::unitmech.estimators.causal.EffectWarning")

QUARTILES = {"T0": 0.25, "T1": 0.75}


def fit(*arguments, estimand="mean", **design):
    return DoseResponse(steps=60, estimand=estimand, random_state=0).fit(*arguments, **design)


def holds(interval, truth, width=np.inf):
    return interval[0] < truth < interval[1] < interval[0] + width


def test_doses_given_by_site_get_the_error_of_the_sites():
    rng, site = np.random.default_rng(0), np.arange(300) // 15
    t, own = rng.random(20), rng.normal(size=20)
    model = fit(own[site] + 0.3 * rng.normal(size=300), t[site], groups=site)
    line = 0.5 * own.std() / t.std() / np.sqrt(20)
    assert line < np.ptp(model.ate_interval(**QUARTILES)) / 4 < 2 * line
    assert model.predict_dist(None, [0.5]).variance().item() > 0.5 * own.var()


def test_missing_outcomes_and_weights_keep_the_population():
    rng = np.random.default_rng(1)
    X, t = rng.normal(size=(300, 1)), rng.random(300)
    y = 2 * t * (1 + X[:, 0]) + 0.1 * rng.normal(size=300)
    y[rng.random(300) < expit(2 * X[:, 0] - 1)] = np.nan
    weights = 1 + 2 * (X[:, 0] > 0)
    with pytest.warns(EffectWarning, match="Outcomes are missing"):
        model = fit(y, t, X=X, sample_weight=weights)
    expected = 1 + np.average(X[:, 0], weights=weights)
    assert model.ate(**QUARTILES) == pytest.approx(expected, abs=0.08)
    assert holds(model.ate_interval(X[X[:, 0] < 0], **QUARTILES), 1 - np.sqrt(2 / np.pi), 0.4)
    low, high = model.effect_interval(X, **QUARTILES)
    assert np.mean((low < 1 + X[:, 0]) & (high > 1 + X[:, 0])) > 0.9 and np.mean(high - low) < 0.5


def test_a_confounder_coded_as_numbers():
    rng = np.random.default_rng(2)
    clinic, quality = rng.integers(20, size=400), rng.normal(size=20)
    t = expit(0.7 * quality[clinic] + rng.normal(size=400))
    model = fit(quality[clinic] + 2 * t + 0.3 * rng.normal(size=400), t, X=clinic[:, None])
    assert holds(model.ate_interval(**QUARTILES), 1, 0.4)


def test_the_default_is_the_mean_whatever_the_tails():
    rng = np.random.default_rng(3)
    t, wild = rng.random(300), np.arange(300) < 15
    y = t + 0.1 * rng.normal(size=300) + wild * rng.choice([-3, 3, 3], 300)
    mean, location = (fit(y, t, estimand=name) for name in ("mean", "location"))
    assert mean.predict(None, t).mean() == pytest.approx(y.mean(), abs=0.01)
    assert location.predict(None, t).mean() == pytest.approx(y[~wild].mean(), abs=0.02)
    assert y.mean() - y[~wild].mean() > 0.04


def test_eighty_even_doses_are_all_supported():
    rng = np.random.default_rng(4)
    X, t = rng.normal(size=(80, 3)), rng.random(80)
    grid = np.linspace(*np.quantile(t, [0.01, 0.99]), 61)
    assert fit(t + X[:, 0], t, X=X).population_curve(grid).supported.min() > 0.5


def test_controls_are_adjusted_for_and_econml_reads_the_slopes(tmp_path):
    rng = np.random.default_rng(5)
    X, W = rng.normal(size=(2, 400, 1))
    t, slope = expit(0.6 * W[:, 0] + rng.normal(size=400)), 2 + X[:, 0]
    fit(y := slope * t - 0.5 * W[:, 0] + 0.2 * rng.normal(size=400), t, X=X, W=W).save(
        tmp_path / "m"
    )
    model = DoseResponse.load(tmp_path / "m")
    assert np.sqrt(np.mean((model.const_marginal_effect(X) - slope) ** 2)) < 0.35
    assert holds(model.ate_interval(**QUARTILES), slope.mean() / 2, 0.4)
    assert model.effect(X, **QUARTILES).mean() == pytest.approx(model.ate(**QUARTILES))

    interpreters = pytest.importorskip("econml.cate_interpreter")
    from econml.score import RScorer
    from sklearn.linear_model import LinearRegression

    scorer = RScorer(model_y=LinearRegression(), model_t=LinearRegression(), random_state=0)
    assert scorer.fit(y, t, X=X, W=W).score(model) > 0.2
    tree = interpreters.SingleTreeCateInterpreter(include_model_uncertainty=True, max_depth=1)
    assert "CATE mean" in tree.interpret(model, X).export_graphviz()
    policy = interpreters.SingleTreePolicyInterpreter(risk_level=0.5, max_depth=1)
    treated = policy.interpret(model, X, sample_treatment_costs=2).treat(X)
    assert np.mean(treated == (slope > 2)) > 0.85
