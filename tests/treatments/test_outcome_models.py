from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from treatments.samples import study

from unitmech.methods.binary import robust
from unitmech.methods.binary.aipw import Scores
from unitmech.methods.binary.outcome import BOTH_ARMS, fit_stepwise
from unitmech.methods.binary.propensity import fit_propensities
from unitmech.methods.binary.single_index import SingleIndexRegression, fit_single_index
from unitmech.methods.binary.stepwise import Dictionary, Stepwise
from unitmech.methods.binary.study import Study
from unitmech.methods.inference import Sample


def sample(X, t, y):
    return Study.of(X.T, t.astype(float), y, np.arange(len(X)) % 4, 0)


@pytest.mark.parametrize("seed", range(5))
def test_any_sequence_of_sweeps_leaves_the_least_squares_residual(seed):
    rng = np.random.default_rng(seed)
    design, y = rng.normal(size=(8, 60)).astype("f4"), rng.normal(size=60).astype("f4")
    fit = Stepwise(design, y - y.mean())
    for place in rng.integers(8, size=25):
        fit.toggle(place)
    chosen = np.column_stack([np.ones(60), design[fit.inside].T])
    np.testing.assert_allclose(
        fit.residual(), y - chosen @ np.linalg.lstsq(chosen, y)[0], atol=1e-3
    )


def test_the_search_finds_an_interaction_with_no_main_effect_and_little_in_noise():
    rng = np.random.default_rng(2)
    X, noise = rng.normal(size=(800, 10)), rng.normal(size=800)
    values = X.T.astype("f4", order="C")
    dictionary = Dictionary(values, armed=False)
    found = dictionary.search(values, X[:, 3] * X[:, 7] + 2 * (X[:, 1] > 0) + noise / 2, 8)
    columns = {tuple(sorted(dictionary.factors.column[list(term)])) for term in found}
    assert {(3, 7), (1,)} <= columns
    assert len(dictionary.search(values, noise, 8)) <= 3


@pytest.mark.parametrize("bends", [(0, 0), (0.7, -0.4)])
def test_the_index_design_is_the_jacobian_of_its_location(bends):
    rng = np.random.default_rng(3)
    X, t, weights = rng.normal(size=(20, 3)), np.arange(20.0) % 2, rng.normal(size=11)
    weights[3:5] = bends
    model = SingleIndexRegression(np.arange(3), weights, np.empty(0))

    def at(step):
        return replace(model, weights=weights + step).location(X.T, t)

    numeric = np.array([(at(step) - at(-step)) / 2e-6 for step in 1e-6 * np.eye(11)])
    np.testing.assert_allclose(model.design(X.T, t[None]).matrix(), numeric, atol=1e-5)


@pytest.mark.parametrize("fit", [fit_stepwise, fit_single_index])
def test_a_mix_of_the_arms_is_that_of_their_own_designs(fit):
    X, t, y, _ = study(200)
    model, mix = fit(sample(X, t, y))[0], np.array([0.3, -2.0])
    arms = np.array([model.design(X.T, np.full((1, 200), arm)).matrix() for arm in (0.0, 1.0)])
    weights = np.random.default_rng(0).normal(size=(arms.shape[1], 3))
    mixed = model.design(X.T, BOTH_ARMS).project(weights, mix)
    np.testing.assert_allclose(mixed, weights.T @ np.tensordot(mix, arms, 1), atol=1e-9)


def test_the_single_index_learns_a_different_link_in_each_arm():
    rng = np.random.default_rng(4)
    X, t = rng.normal(size=(600, 12)), rng.integers(2, size=600)
    index = 0.5 * X[:, 0] - 0.4 * X[:, 5]
    arms = np.column_stack([np.exp(index), 1 - np.exp(-index)])
    model = fit_single_index(sample(X, t, arms[np.arange(600), t] + 0.2 * rng.normal(size=600)))[0]
    found = np.column_stack([model.predict(X.T, mix)[0] for mix in np.eye(2)])
    assert np.sqrt(np.mean((found - arms) ** 2)) < 0.06


def test_propensities_hold_up_where_the_arms_nearly_separate():
    rng = np.random.default_rng(5)
    X = np.column_stack([rng.lognormal(size=3000), rng.normal(size=(3000, 3))])
    chance = expit(-6 * X[:, 0] + 2 * X[:, 1])
    t = rng.random(3000) < chance
    _, estimated = fit_propensities(sample((X - X.mean(0)) / X.std(0), t, np.zeros(3000)))
    assert np.mean(abs(estimated - chance)) < 0.02


@pytest.mark.parametrize("right", ["outcome", "propensity"])
def test_scores_need_only_one_right_nuisance(right):
    rng = np.random.default_rng(6)
    x = rng.normal(size=100_000)
    chance, arms = expit(x), np.column_stack([x, 2 * x + 1])
    t = (rng.random(len(x)) < chance).astype(float)
    y = np.where(t, arms[:, 1], arms[:, 0]) + rng.normal(size=len(x))
    arms, chance = (arms, np.full(len(x), 0.5)) if right == "outcome" else (0 * arms, chance)
    chances = np.column_stack([1 - chance, chance])
    scores = Scores(t, y, arms, chances, chances, chances > 0, Sample.of(len(x)))
    assert scores.compare().value == pytest.approx(1, abs=0.05)
    among_treated = scores.compare(target=scores.treated()).value
    assert among_treated == pytest.approx(1 + x[t == 1].mean(), abs=0.05)


def test_only_two_sided_tails_count_as_heavy():
    rng = np.random.default_rng(7)
    t = np.arange(2000) % 2

    def heavy(y):
        return robust.heavy_on_both_sides(y, np.zeros(2000), t)

    assert heavy(rng.standard_cauchy(2000))
    assert not heavy(rng.normal(size=2000))
    assert not heavy(rng.lognormal(0, 2, 2000))
    assert not heavy((rng.random(2000) < 0.1) * rng.exponential(size=2000))
