"""Studies that are not plain trials, each with its right answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from treatments.samples import confounded, rmse, study

from unitmech import DiscoCATE, UnitEffect
from unitmech.errors import InputError
from unitmech.estimators.causal import EffectWarning
from unitmech.learners.binary import EffectLearner

pytestmark = pytest.mark.filterwarnings("ignore::unitmech.estimators.causal.EffectWarning")


def fit(*arguments, kind=UnitEffect, **design):
    return kind(splits=1, random_state=0).fit(*arguments, **design)


def holds(interval, truth, width=np.inf):
    return interval[0] < truth < interval[1] < interval[0] + width


def test_strong_confounding_with_little_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 6))
    chance, effect = expit(2.5 * X[:, :3].sum(1)), 1 + (X[:, 3] > 0)
    t = 1 * (rng.random(3000) < chance)
    model = fit(X[:, 0] - 4 * chance + t * effect + 0.2 * rng.normal(size=3000), t, X=X)
    assert holds(model.ate_interval(), 1.5, 0.5)
    assert rmse(model.effect(X), effect) < 0.15
    low, high = model.effect_interval(X)
    assert np.mean((low < effect) & (effect < high)) > 0.9 and np.mean(high - low) < 1


def test_a_placebo_given_by_school_has_no_effect_and_no_heterogeneity():
    rng, school = np.random.default_rng(0), np.arange(600) // 20
    X = np.column_stack([rng.normal(size=600), school])
    y = X[:, 0] + 0.6 * rng.normal(size=30)[school] + rng.normal(size=600)
    means, alarms = np.bincount(school, y - X[:, 0]) / 20, np.zeros(2)
    for _ in range(8):
        model = fit(y, rng.permutation(np.arange(30) % 2)[school], X=X, groups=school)
        assert model.ate_stderr() == pytest.approx(means.std() * np.sqrt(4 / 30), rel=0.35)
        assert np.ptp(model.model_.contrasts[0].fold.reshape(30, 20), axis=1).max() == 0
        alarms += not holds(model.ate_interval(), 0), model.effect(X).std() > 0.1
    assert alarms.max() <= 1


def test_clusters_that_confound_are_adjusted_for_and_still_cluster_the_error():
    rng, site = np.random.default_rng(0), np.arange(1200) // 40
    level, own = rng.normal(size=(2, 30))
    t = 1 * (rng.random(1200) < expit(level[site]))
    y = 2 * level[site] + t * own[site] + 0.5 * rng.normal(size=1200)
    model = fit(y, t, X=pd.DataFrame({"site": pd.Categorical(site)}), groups=site)
    assert model.ate() == pytest.approx(own.mean(), abs=0.12)
    assert model.ate_stderr() == pytest.approx(own.std() / np.sqrt(30), rel=0.2)


def test_a_subgroups_average_is_not_shrunk_toward_the_whole():
    rng = np.random.default_rng(1)
    X, t = rng.normal(size=(1500, 20)), rng.integers(2, size=1500)
    inside, noise = X[:, 0] > 0.8, 3 * rng.normal(size=1500)
    model = fit(y := t * inside + noise, t, X=X)
    own = y[inside & (t == 1)].mean() - y[inside & (t == 0)].mean()
    assert abs(model.effect(X[inside]).mean() - own) > 0.3
    assert model.ate(X[inside]) == pytest.approx(own, abs=0.1)
    assert model.ate_stderr(X[inside]) == pytest.approx(6 / np.sqrt(inside.sum()), rel=0.1)
    new = rng.normal(size=(3000, 20))
    assert model.ate(new[new[:, 0] > 0.8]) == pytest.approx(own, abs=0.2)


def test_the_default_is_the_mean_whatever_the_tails():
    rng = np.random.default_rng(0)
    t, noise = rng.integers(2, size=4000), rng.standard_t(2.5, 4000)
    y = noise + t * (1 + 30 * (rng.random(4000) < 0.03))
    model = fit(y, t)
    assert model.estimand_ == "mean"
    assert model.ate() == pytest.approx(y[t == 1].mean() - y[t == 0].mean(), abs=0.01)
    assert holds(
        UnitEffect(estimand="location", random_state=0).fit(y, t).ate_interval(), 1.05, 0.3
    )
    assert EffectLearner.former_defaults["estimand"] == ["auto"]
    with pytest.raises(InputError, match="outcomes are equal"):
        UnitEffect(estimand="location").fit(1 * (y > 0), t)


def test_a_confounder_coded_as_numbers():
    rng = np.random.default_rng(0)
    clinic, quality = rng.integers(60, size=3000), rng.normal(size=60)
    t = 1 * (rng.random(3000) < expit(quality[clinic]))
    model = fit(quality[clinic] + t + rng.normal(size=3000), t, X=clinic[:, None])
    assert holds(model.ate_interval(), 1, 0.2)


@pytest.mark.parametrize("kind", [UnitEffect, DiscoCATE])
def test_rare_events(kind):
    rng = np.random.default_rng(0)
    X, t, y = rng.normal(size=(800, 3)), 1 * (np.arange(800) < 40), 1 * (np.arange(800) >= 773)
    model = fit(y, t, X=X, kind=kind)
    assert model.ate_interval() == pytest.approx((-0.051, 0.053), abs=0.004)
    assert model.risk_ratio() == 0 and model.risk_ratio_interval()[1] > 1
    assert model.effect_interval(X)[1].min() > 0
    certain = fit(t | y, t, X=X, kind=kind)
    assert np.max(certain.effect_interval(X)) == 1 >= certain.ate_interval()[1]


def test_outcomes_that_are_missing_in_one_arm():
    rng = np.random.default_rng(0)
    X, t = rng.normal(size=(2000, 2)), rng.integers(2, size=2000)
    y = X[:, 0] + t * (1 + 2 * X[:, 0]) + rng.normal(size=2000)
    y[rng.random(2000) < t * expit(1.5 * X[:, 0] - 1.3)] = np.nan
    with pytest.warns(EffectWarning, match=r"missing in 0%, 2\d%"):
        model = fit(y, t, X=X)
    assert holds(model.ate_interval(), 1 + 2 * X[:, 0].mean(), 0.35)
    assert np.nanmean(y[t == 1]) - y[t == 0].mean() < 0.2


@pytest.mark.parametrize("kind", [UnitEffect, DiscoCATE])
def test_several_arms_are_compared_in_one_population(kind, tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 2))
    arm = (np.outer(X[:, 0], [0, -0.3, 1]) + rng.gumbel(size=(1500, 3))).argmax(1)
    truth = np.column_stack([1 + X[:, 0], np.full(1500, -1)])
    y = X[:, 0] + np.sum((arm[:, None] == [1, 2]) * truth, 1) + 0.5 * rng.normal(size=1500)
    labels = np.array(["placebo", "a", "b"])[arm]
    fit(y, labels, X=X, kind=kind).save(tmp_path / "model")
    model = kind.load(tmp_path / "model")
    assert model.const_marginal_ate() == pytest.approx(truth.mean(0), abs=0.1)
    assert model.ate(T0="b", T1="a") == pytest.approx(model.ate(T1="a") - model.ate(T1="b"))
    assert np.diff(model.arm_means()["estimate"])[0] == pytest.approx(model.ate(T1="a"))
    effects = model.const_marginal_effect(X)
    assert rmse(effects, truth) < 0.25
    own = np.column_stack([0 * y, effects])[np.arange(1500), arm]
    np.testing.assert_allclose(model.effect(X, T1=labels), own)
    np.testing.assert_allclose(model.propensity_.sum(1), 1)
    with pytest.raises(InputError, match="Give T1"):
        model.ate()


def test_a_known_propensity_for_each_arm():
    rng = np.random.default_rng(0)
    t, y = rng.choice(3, 200, p=[0.5, 0.2, 0.3]), rng.normal(size=200)
    np.testing.assert_allclose(
        fit(y, t, propensity=[0.5, 0.2, 0.3]).propensity_[0], [0.5, 0.2, 0.3]
    )
    np.testing.assert_allclose(fit(y, t, propensity=0.25).propensity_[0], [0.5, 0.25, 0.25])
    with pytest.raises(InputError, match="strictly between"):
        fit(y, t, propensity=0.5)


def test_survey_weights_undo_sampling_on_the_outcome():
    X, t, y, _ = study(8000)
    chance = 0.1 + 0.5 * expit(2 * t * (y - 2 * X[:, 0] - 1))
    kept = np.random.default_rng(1).random(8000) < chance
    assert fit(y[kept], t[kept], X=X[kept]).ate() > 1.2
    weighted = fit(y[kept], t[kept], X=X[kept], sample_weight=1 / chance[kept])
    assert holds(weighted.ate_interval(), 1, 0.25)
    assert weighted.ate(X[kept]) == pytest.approx(weighted.ate())


def test_splits_are_pooled_where_one_moves_the_average():
    X, t, y, _ = study(120, columns=8)
    once, pooled = (
        [UnitEffect(splits=splits, random_state=seed).fit(y, t, X=X).ate() for seed in range(6)]
        for splits in (1, None)
    )
    assert np.std(pooled) < 0.7 * np.std(once)
    assert UnitEffect(random_state=0).fit(y, t).model_.splits == 2


@pytest.mark.parametrize("kind", [UnitEffect, DiscoCATE])
def test_controls_are_adjusted_for_and_averaged_over(kind):
    X, t, base, effect, rng = confounded(2000)
    y = base + t * (effect + X[:, 0]) + 0.5 * rng.normal(size=2000)
    model = fit(y, t, X=X[:, 2:], W=X[:, :2], kind=kind)
    assert rmse(model.effect(X[:, 2:]), effect) < 0.25
    alone = fit(y, t, W=X, kind=kind)
    assert alone.effect() == pytest.approx([np.mean(effect + X[:, 0])], abs=0.1)
    assert holds(np.ravel(alone.effect_interval()), alone.ate())


@pytest.fixture(scope="module")
def plain():
    X, t, y, effect = study(1000)
    return fit(y, t, X=X), X, t, y, effect


def test_the_projection_the_qini_test_and_the_robustness_value(plain):
    model, X, *_ = plain
    terms = model.best_linear_projection(pd.DataFrame(X[:, 1:3], columns=["idle", "risk"]))
    assert terms["estimate"].tolist() == pytest.approx([1, 0, 1], abs=0.1)
    assert terms["p_value"]["risk"] < 1e-9 and terms["p_value"]["idle"] > 0.01
    found = model.heterogeneity()
    assert found.p_value < 1e-9
    assert found.area.value == pytest.approx(1 / np.sqrt(4 * np.pi), abs=0.03)
    assert 0.7 > model.robustness_value()[0] > model.robustness_value()[1] > 0.4
    with pytest.raises(InputError, match="outcome of 0 and 1"):
        model.risk_ratio()


def test_econmls_scorer_and_interpreters_take_the_estimator(plain):
    pytest.importorskip("econml")
    from econml.cate_interpreter import SingleTreeCateInterpreter, SingleTreePolicyInterpreter
    from econml.score import RScorer
    from sklearn.linear_model import LinearRegression, LogisticRegression

    model, X, t, y, effect = plain
    nuisances = {"model_y": LinearRegression(), "model_t": LogisticRegression()}
    scorer = RScorer(**nuisances, discrete_treatment=True, random_state=0).fit(y, t, X=X)
    assert scorer.score(model) > 0.2
    tree = SingleTreeCateInterpreter(include_model_uncertainty=True, max_depth=1).interpret(
        model, X
    )
    assert tree.tree_model_.tree_.feature[0] == 2
    assert holds(np.ravel(tree.node_dict_[2]["ci"]), effect[tree.tree_model_.apply(X) == 2].mean())
    assert "CATE mean" in tree.export_graphviz()
    for risk in (None, 0.05):
        policy = SingleTreePolicyInterpreter(risk_level=risk, max_depth=1, random_state=0)
        policy.interpret(model, X, sample_treatment_costs=0.5)
        assert np.mean(policy.treat(X) == (effect > 0.5)) > 0.9
