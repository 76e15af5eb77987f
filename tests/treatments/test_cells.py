from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import learner, task

from unitmech.errors import CellError, InputError
from unitmech.methods.base import Prediction, Task
from unitmech.scoring.base import Case
from unitmech.scoring.binary import DonorScores, EffectErrors
from unitmech.worlds.base import Folders
from unitmech.worlds.binary import Treatment
from unitmech.worlds.binary_data import Acic, Ihdp, Lalonde, RealCause

FOLDERS = Folders(Path(), Path())


def case(draw, predictor):
    return Case(predictor.predict(draw.public.test, draw.public.grid), draw.public, draw.truth)


def test_the_simulators_truth_matches_its_rows():
    draw = Treatment(units=100_000, test_units=50_000, known_propensity=True).draw(0, FOLDERS)
    rows, test = draw.public.train, draw.public.test
    t, chance = rows.query[:, 0], rows.known["propensity"]
    assert np.mean(rows.y * (t - chance) / (chance * (1 - chance))) == pytest.approx(1, abs=0.05)
    assert rows.y[t == 1].mean() - rows.y[t == 0].mean() > 1.5
    own = draw.truth.grid.location[np.arange(len(test)), test.query[:, 0].astype(int)]
    assert np.std(draw.truth.outcome - own) == pytest.approx(1, abs=0.02)
    assert test.outcome is None


def test_neighbours_in_a_stack_change_no_bit_and_fail_alone():
    draws = [Treatment(units=150, test_units=9).draw(seed, FOLDERS) for seed in range(2)]
    public = draws[0].public
    one_arm = replace(public.train, query=0 * public.train.query)
    tasks = [task(draws[0], 5), Task(one_arm, one_arm, 0), task(draws[1], 5)]
    _, failed, stacked = learner("disco_cate").fit_many(tasks, "cpu")
    assert isinstance(failed, CellError)
    alone = learner("disco_cate").fit(tasks[2])
    effects = [case(draws[1], fit).prediction.extras["effect"] for fit in (alone, stacked)]
    np.testing.assert_array_equal(*effects)


def test_a_lock_from_before_the_random_features_still_trains_its_network():
    former = {name: values[0] for name, values in learner("unit_effect").former_defaults.items()}
    draw = Treatment(units=400, confounding=2).draw(0, FOLDERS)
    model = learner("unit_effect", **former).fit(task(draw))
    assert "features" not in model.ensemble.kinds
    assert EffectErrors().measure(case(draw, model))["ate_coverage"] == 1


def test_effect_errors_on_a_known_offset():
    draw = Treatment(units=50, test_units=40).draw(0, FOLDERS)
    effects, oracle = np.diff(draw.truth.grid.location), draw.truth.grid
    half = np.where(np.arange(40) < 10, 1.0, 0.25)[:, None]
    extras = {"effect": effects + 0.5 + half * [0, -1, 1], "average": np.array([0.8, 0.7, 0.9])}
    scores = EffectErrors().measure(
        Case(Prediction(oracle[:, 0], oracle, extras), draw.public, draw.truth)
    )
    expected = {"pehe": 0.5, "effect_coverage": 0.25, "ate_bias": -0.2, "ate_coverage": 0}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_the_audit_catches_weights_that_are_recomputed_or_misreported():
    pytest.importorskip("econml")
    draw = Treatment(units=200, test_units=10).draw(0, FOLDERS)
    fixed, recomputed = (
        case(draw, learner("forest_weights", trees=20, per_query=flag).fit(task(draw, 5)))
        for flag in (False, True)
    )
    assert DonorScores().measure(fixed)["weight_drift"] == 0
    assert DonorScores().measure(recomputed)["weight_drift"] > 0.05
    assert DonorScores().measure(recomputed)["weight_mismatch"] < 1e-5
    weights = recomputed.prediction.extras["donor_weights"]
    weights[:, 1] = weights[:, 0]
    assert DonorScores().measure(recomputed)["weight_mismatch"] > 0.01


def test_leaf_weights_reproduce_econmls_own_prediction():
    pytest.importorskip("econml")
    draw = Treatment(units=200, test_units=10).draw(1, FOLDERS)
    model = learner("forest_weights", trees=20, per_query=True).fit(task(draw, 5))
    evidence = draw.public.test.evidence
    own = model.forest.predict(np.column_stack([evidence, np.ones(10)]))[:, 0]
    np.testing.assert_allclose(model.weights(evidence, 1) @ model.effects.scores.outcome, own)


@pytest.mark.parametrize("use", ["causal_forest", "t_learner"])
def test_peers_find_a_large_effect(use):
    pytest.importorskip("econml")
    draw = Treatment(units=300, effect=10).draw(0, FOLDERS)
    scores = EffectErrors().measure(case(draw, learner(use).fit(task(draw, 5))))
    assert scores["pehe"] < 0.6 * np.diff(draw.truth.grid.location).std()


@pytest.fixture
def files(monkeypatch, tmp_path):
    """Stand-ins for a data set's files, in the catalogue's order."""

    def provide(count, suffix):
        paths = [tmp_path / f"{place}{suffix}" for place in range(count)]
        monkeypatch.setattr("unitmech.worlds.sources.fetch", lambda *_, **__: paths)
        return paths

    return provide


def test_ihdp_keeps_truth_out_of_the_evidence(files):
    replication, listing = files(2, ".csv")
    table = np.arange(300.0).reshape(10, 30)
    np.savetxt(replication, table, delimiter=",")
    listing.write_text("replication,row\n1,7\n1,2\n2,5\n")
    draw = Ihdp().draw(1, FOLDERS)
    np.testing.assert_array_equal(draw.public.test.evidence, table[[7, 2], 5:])
    np.testing.assert_array_equal(draw.truth.grid.location, table[[7, 2], 3:5])
    labelled = draw.public.train.join(draw.public.validation)
    assert sorted(labelled.y) == np.delete(table[:, 1], [2, 7]).tolist()
    with pytest.raises(InputError, match="replications"):
        Ihdp().draw(0, FOLDERS)


def test_fresh_ihdp_draws_follow_hills_surface_with_an_effect_of_four_on_the_treated(files):
    replication, _ = files(2, ".csv")
    table = np.random.default_rng(0).normal(size=(300, 30))
    table[:, 0] = table[:, 5] > 0
    np.savetxt(replication, table, delimiter=",")
    slopes = []
    for draw in (Ihdp(draws="fresh").draw(seed, FOLDERS) for seed in (1, 3001)):
        test, (untreated, treated) = draw.public.test, draw.truth.grid.location.T
        slopes.append(np.linalg.lstsq(test.evidence + 0.5, np.log(untreated))[0])
        assert set(slopes[-1].round(9)) <= {0, 0.1, 0.2, 0.3, 0.4}
        assert np.ptp(treated - test.evidence @ slopes[-1]) < 1e-9
        rows = draw.public.train.join(draw.public.validation).join(replace(test, outcome=treated))
        effects = np.r_[draw.truth.extras["donor_effects"], treated - untreated]
        assert effects[rows.query[:, 0] == 1].mean() == pytest.approx(4)
    assert not np.allclose(*slopes)


def test_realcause_takes_causalpfns_split_and_keeps_both_outcomes_sealed(files):
    (path,) = files(1, ".csv")
    row = np.arange(50.0)
    names = ["age", "education", "black", "hispanic", "married", "nodegree", "re74", "re75"]
    truth = {"t": row % 2, "y": -row, "y0": 100 + row, "y1": 100 + 3 * row, "ite": 2 * row}
    pd.DataFrame(dict.fromkeys(names, row) | truth).to_csv(path, index=False)
    draw = RealCause(population="psid").draw(0, FOLDERS)
    test = np.random.default_rng(42).permutation(50)[45:]
    np.testing.assert_array_equal(draw.public.test.evidence, np.tile(test, (8, 1)).T)
    np.testing.assert_array_equal(np.diff(draw.truth.grid.location)[:, 0], 2 * test)
    assert sorted(-draw.public.train.join(draw.public.validation).y) == [*np.delete(row, test)]
    with pytest.raises(InputError, match="its draws, 0 to 0"):
        RealCause(population="psid").draw(1, FOLDERS)


def test_acic_shows_the_outcome_of_the_arm_received(files):
    covariates, instance = files(2, ".csv")
    row = np.arange(40)
    pd.DataFrame({"x_1": row, "x_2": ["A", "B"] * 20}).to_csv(covariates, index=False)
    columns = {"z": row % 2, "y0": -row, "y1": row, "mu0": row, "mu1": 3 * row}
    pd.DataFrame(columns).to_csv(instance, index=False)
    draw = Acic().draw(1, FOLDERS)
    rows = draw.public.train.join(draw.public.validation)
    np.testing.assert_array_equal(rows.y, rows.evidence[:, 0] * (2 * rows.query[:, 0] - 1))
    np.testing.assert_array_equal(draw.truth.extras["donor_effects"], 2 * rows.evidence[:, 0])


def test_lalonde_swaps_the_controls_and_keeps_the_experiments_benchmark(files):
    names = ["age", "education", "black", "hispanic", "married", "nodegree", "re74", "re75"]
    tables = ([1, 1, 0], [9, 7, 3]), ([0] * 3, [50] * 3), ([0] * 4, [70] * 4)
    for path, (treat, earnings) in zip(files(3, ".dta"), tables, strict=True):
        pd.DataFrame({"treat": treat, "re78": earnings} | dict.fromkeys(names, 1)).to_stata(path)
    draw = Lalonde(controls="psid").draw(0, FOLDERS)
    assert sorted(draw.public.train.join(draw.public.validation).y) == [7, 9, 50, 50, 50]
    assert draw.truth.extras["among_treated"].tolist() == [5]
