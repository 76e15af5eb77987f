"""The dose worlds, their metrics, and the learners that protocols name."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import build, task

from unitmech.errors import CellError, InputError
from unitmech.laws import Point
from unitmech.methods.base import Prediction, Task
from unitmech.scoring.base import Case
from unitmech.worlds import dose
from unitmech.worlds.base import Folders
from unitmech.worlds.dose import DOSES, logit_normal_density

NOWHERE = Folders(Path(), Path())


def measure(metric, prediction, draw):
    return build("metric", metric).measure(Case(prediction, draw.public, draw.truth))


@pytest.mark.parametrize("seed", range(3))
def test_gapped_doses_are_drawn_from_the_stated_density(seed):
    rng = np.random.default_rng(seed)
    world = build("world", "gapped_doses", window=rng.uniform(0.3, 1), gap=rng.uniform(0, 0.3))
    unit, fine = rng.normal(size=(1, 8)), np.linspace(0, 1, 20_001)
    cdf = world.density(unit, fine)[0].cumsum() / 20_000
    doses = world.doses(unit.repeat(5000, 0), rng)
    assert cdf[-1] == pytest.approx(1, abs=1e-3)
    assert (world.density(unit.repeat(5000, 0), doses) > 0).all()
    assert stats.kstest(np.interp(doses[:, 0], fine, cdf), "uniform").pvalue > 0.01


def test_the_logit_normal_density_is_its_cdfs_slope():
    def cdf(doses):
        return stats.norm.cdf(np.log(doses / (1 - doses)), 0.7, 0.5)

    slope = (cdf(DOSES + 1e-6) - cdf(DOSES - 1e-6)) / 2e-6
    np.testing.assert_allclose(logit_normal_density(np.array([[0.7]]), 0.5)[0], slope, atol=1e-5)


@pytest.mark.parametrize("use", ["gapped_doses", "simu1", "word_doses", "three_treatments"])
def test_outcomes_scatter_about_the_oracle_and_doses_follow_the_density(use):
    world = build("world", use, units=20, test_units=600)
    trial, draw = world.trial(3, NOWHERE), world.draw(3, NOWHERE)
    query = draw.public.test.query
    arm = query[:, 1].astype(int) if query.shape[1] == 2 else np.zeros(600, int)
    curves, density = (
        x.reshape(600, -1, 64)[np.arange(600), arm] for x in (trial.curves, trial.density)
    )
    inner = (query[:, 0] > DOSES[0]) & (query[:, 0] < DOSES[-1])
    means = [np.interp(dose, DOSES, curve) for dose, curve in zip(query[:, 0], curves, strict=True)]
    assert np.std((draw.truth.outcome - means)[inner]) == pytest.approx(trial.noise, rel=0.1)
    below = (DOSES + 1 / 128)[31]
    assert density[:, :32].sum(1).mean() / 64 == pytest.approx(
        np.mean(query[:, 0] < below), abs=0.05
    )
    assert draw.public.test.outcome is None


def test_simu1_has_the_published_formulas_at_a_point():
    x = np.array([[0.5, 0, 0, np.pi / 6, 0, 1]])
    assert dose._simu1_mean(x, np.array([0.5])).item() == pytest.approx(0.25 + 4 * 0.5)
    centre = (10 * np.sin(0.5) + (np.pi / 6) ** 3) / 1.25 + 1 - 6.5
    assert dose._simu1_centre(x).item() == pytest.approx(centre)


def test_the_published_ihdp_draw_is_split_as_its_files_say(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    table, curves = rng.random((747, 27)), rng.random((747, 64))
    tested = [rng.permutation(747)[:276] for _ in range(2)]
    splits = np.column_stack([np.repeat([0, 1], 276), np.concatenate(tested)])
    paths = [tmp_path / name for name in "abc"]
    for path, values in zip(paths, (table, curves, splits), strict=True):
        np.savetxt(path, values, delimiter=",", header="names")
    monkeypatch.setattr("unitmech.worlds.sources.fetch", lambda *_, **__: paths)
    world = build("world", "ihdp_doses", draws="published")
    draw = world.draw(1, NOWHERE)
    np.testing.assert_array_equal(draw.truth.grid.location, curves[tested[1]])
    np.testing.assert_array_equal(draw.public.test.query[:, 0], table[tested[1], 0])
    np.testing.assert_array_equal(draw.public.train.y, np.delete(table[:, -1], tested[1]))
    with pytest.raises(InputError, match="no seed"):
        world.draw(50, NOWHERE)


def test_an_observed_design_drops_unlabelled_rows_and_reads_only_its_covariates(
    tmp_path, monkeypatch
):
    frame = pd.DataFrame(
        np.random.default_rng(0).random((44, 4)), columns=["t", "y", "age", "later"]
    )
    frame.loc[:3, "y"] = np.nan
    frame.to_csv(tmp_path / "a.csv", index=False)
    monkeypatch.setattr("unitmech.worlds.sources.fetch", lambda *_, **__: [tmp_path / "a.csv"])
    world = build(
        "world", "observed_doses", dataset="nhefs", dose="t", outcome="y", covariates=["age"]
    )
    draw = world.draw(0, NOWHERE)
    assert draw.public.train.evidence.shape == (30, 1)
    outcomes = np.sort(np.r_[draw.public.train.y, draw.truth.outcome])
    np.testing.assert_allclose(outcomes, np.sort(frame["y"].dropna()))


@pytest.mark.parametrize("name", ["x.npy", "x.csv"])
def test_a_simulator_runs_on_the_users_covariates(name, tmp_path):
    counts, folders = np.random.default_rng(0).poisson(3, (60, 5)), Folders(tmp_path, tmp_path)
    np.save(tmp_path / "x.npy", counts)
    pd.DataFrame(counts, columns=list("abcde")).to_csv(tmp_path / "x.csv", index=False)
    world = build("world", "word_doses", covariates=name, units=50, test_units=10)
    public = world.draw(0, folders).public
    evidence = np.vstack([public.train.evidence, public.test.evidence])
    np.testing.assert_allclose(np.sort(evidence, 0), np.sort(counts / counts.max(0), 0))
    assert world.sources(folders)[0].name == name
    with pytest.raises(InputError, match="Lower `units`"):
        build("world", "word_doses", covariates=name).draw(0, folders)


def test_errors_that_cancel_between_units_count_in_root_mise_and_not_in_amse():
    draw = build("world", "gapped_doses", test_units=50).draw(0, NOWHERE)
    true, factual = draw.truth.grid.location, Point(np.zeros(50))
    cancelling = measure(
        "dose_errors", Prediction(factual, Point(true + np.tile([[2], [-2]], (25, 1)))), draw
    )
    assert (cancelling["root_mise"], cancelling["amse"]) == pytest.approx((2, 0))
    wavy = measure("dose_errors", Prediction(factual, Point(true + np.sin(9 * DOSES))), draw)
    assert wavy["amse"] == pytest.approx(np.mean(np.sin(9 * draw.public.test.query) ** 2), rel=0.01)
    outside = measure(
        "dose_errors", Prediction(factual, Point(true + 3 * ~draw.truth.supported)), draw
    )
    assert (outside["root_mise_inside"], outside["root_mise_outside"]) == pytest.approx((0, 3))


def test_the_band_is_judged_on_supported_doses_only():
    draw = build("world", "gapped_doses").draw(0, NOWHERE)
    exact, true = draw.truth.supported, draw.truth.extras["population"]
    band = true + 5 * (exact.mean(0) < 0.5) + np.array([[0], [-1], [1]])
    extras = {"population_band": band, "supported": np.ones_like(exact)}
    scores = measure("dose_diagnostics", Prediction(Point(0), extras=extras), draw)
    assert (scores["band_coverage"], scores["band_width"]) == pytest.approx((1, 2))
    assert (scores["support_agreement"], scores["unsupported_marked"]) == (exact.mean(), 0)
    missed = Prediction(Point(0), extras=extras | {"population_band": band + 1.1})
    assert measure("dose_diagnostics", missed, draw)["band_coverage"] == 0


LEARNERS = {
    "dose_unit": ("dose_unit", {"steps": 4, "support": False}),
    "vcnet": ("dose_network", {"budget": {"epochs": 4}}),
    "drnet": ("dose_network", {"head": "stratified", "budget": {"epochs": 4}}),
}


@pytest.mark.parametrize("name", LEARNERS)
def test_a_fit_is_the_same_alone_and_in_a_stack(name):
    learner = build("learner", LEARNERS[name][0], **LEARNERS[name][1])
    draws = [build("world", "simu1", units=70, test_units=5).draw(s, NOWHERE) for s in range(3)]
    tasks, public = [*map(task, draws, range(3))], draws[1].public
    stacked, alone = list(learner.fit_many(tasks, "cpu"))[1], learner.fit(tasks[1])
    np.testing.assert_array_equal(
        *(p.predict(public.test, public.grid).grid.location for p in (stacked, alone))
    )


@pytest.mark.parametrize(
    ("use", "settings"),
    [("dose_network", {}), ("dose_network", {"head": "stratified"}), ("propensity_score", {})],
)
def test_a_baseline_learns_the_population_curve(use, settings):
    draw = build("world", "gapped_doses", shape="wave", window=1, gap=0).draw(0, NOWHERE)
    predictor = build("learner", use, **settings).fit(task(draw))
    scores = measure("dose_errors", predictor.predict(draw.public.test, draw.public.grid), draw)
    assert scores["amse"] < 0.2 * draw.truth.extras["population"].var()


def test_each_treatment_is_answered_by_its_own_fit_in_the_order_asked():
    public = build("world", "three_treatments", units=300, test_units=9).draw(0, NOWHERE).public
    dose, arm = public.train.query.T
    train = replace(public.train, outcome=10 * arm + dose)
    predictor = build("learner", "propensity_score", degree=1).fit(
        Task(train, public.validation, 0)
    )
    grid = np.array([[0.5, 2], [0.6, 0], [0.7, 1], [0.4, 0]])
    prediction = predictor.predict(public.test, grid)
    np.testing.assert_allclose(prediction.grid.location, [grid @ [1, 10]] * 9, atol=0.1)
    np.testing.assert_allclose(prediction.factual.location, public.test.query @ [1, 10], atol=0.2)


def test_too_few_doses_fail_their_own_cell_only():
    good = task(build("world", "simu1", units=50).draw(0, NOWHERE))
    bad = replace(good, train=replace(good.train, query=good.train.query.round()))
    first, second = build("learner", "propensity_score").fit_many([bad, good], "cpu")
    assert isinstance(first, CellError)
    assert not isinstance(second, CellError)
