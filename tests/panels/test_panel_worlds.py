"""The panel worlds, and the learners that are compared on them."""

import numpy as np
import pandas as pd
import pytest
from support import task

from unitmech.errors import InputError
from unitmech.learners.panel import PanelRegressorLearner
from unitmech.learners.panel_peers import GPBoost, HistoryBoosting, LastValue, LinearMixedModel
from unitmech.pipeline.stages.generate import check_draw
from unitmech.scoring.base import Case
from unitmech.scoring.curves import CurveErrors
from unitmech.scoring.panel import ShareErrors
from unitmech.worlds.base import Folders
from unitmech.worlds.panel import PanelWorld, UnitCurves


def case(world, learner, seed=0):
    draw = world.draw(seed, None)
    check_draw(draw)
    public = draw.public
    predictor = learner.fit(task(draw, seed))
    return Case(predictor.predict(public.test, public.grid), public, draw.truth)


@pytest.fixture
def folders(tmp_path):
    """An outcome spells its unit and its time. The rows are in no order."""
    rng = np.random.default_rng(0)
    rows = [(f"u{u}", t, u % 3, 100 * u + t) for u in range(40) for t in range(1 + u % 7)]
    frame = pd.DataFrame(rows, columns=["who", "visit", "arm", "y"]).sample(frac=1, random_state=0)
    frame.assign(dose=rng.normal(size=len(frame))).to_csv(tmp_path / "panel.csv", index=False)
    return Folders(tmp_path, tmp_path)


def test_held_out_units_show_their_first_events_and_no_others(folders):
    world = PanelWorld(path="panel.csv", target="y", unit="who", time="visit", shown=2)
    draw = world.draw(1, folders)
    check_draw(draw)
    train, validation, test = draw.public.train, draw.public.validation, draw.public.test
    assert test.outcome is None
    assert [*train.columns] == ["arm"]
    assert len(train) + len(validation) + len(test) == len(world.read(folders).target)
    assert not {*test.unit} & {*validation.unit}
    np.testing.assert_array_equal(test.query[:, 0], draw.truth.outcome % 100)
    for unit in {*test.unit, *validation.unit}:
        assert [*train.y[train.unit == unit] % 100] == [0, 1]
    for unit, outcome in zip(test.unit, draw.truth.outcome, strict=True):
        assert {*train.y[train.unit == unit] // 100} == {outcome // 100}
    assert {*draw.truth.outcome} != {*world.draw(2, folders).truth.outcome}
    with pytest.raises(InputError, match="show fewer events"):
        world.model_copy(update={"shown": 7}).draw(1, folders)


def test_the_simulated_share_is_what_it_says():
    world = UnitCurves(test=3000, shown=0, sealed=1, event_share=0.3, queries=201)
    draw = world.draw(0, None)
    curves, test = draw.truth.grid.location, draw.public.test
    nearest = np.round((test.query[:, 0] + 1) * 100).astype(int)
    assert np.var(draw.truth.outcome - curves[np.arange(3000), nearest]) == pytest.approx(
        0.3, rel=0.1
    )
    design = np.column_stack([np.ones(3000), test.evidence, np.tanh(test.evidence)])
    left = curves - design @ np.linalg.lstsq(design, curves)[0]
    assert np.mean(left**2) == pytest.approx(0.7, rel=0.1)
    assert not np.allclose(
        curves.mean(0), world.draw(1, None).truth.grid.location.mean(0), atol=0.2
    )


@pytest.mark.parametrize(
    ("settings", "tolerance"),
    [
        ({"event_share": 0.1}, 0.02),
        ({"event_share": 0.7}, 0.05),
        ({"event_share": 0.3, "timed": True, "serial_share": 0.5, "events": 12}, 0.06),
    ],
)
def test_the_event_share_is_recovered(settings, tolerance):
    cases = [case(UnitCurves(**settings), PanelRegressorLearner(epochs=5), s) for s in range(3)]
    scores = pd.DataFrame(map(ShareErrors().measure, cases))
    assert scores.share_error.mean() < tolerance


@pytest.mark.parametrize(
    "learner",
    [PanelRegressorLearner(epochs=5), LinearMixedModel(), GPBoost(), HistoryBoosting()],
    ids=lambda each: type(each).__name__,
)
def test_a_learner_gains_from_a_units_own_events(learner):
    for module in learner.needs:
        pytest.importorskip(module)
    sizes = {
        "train": 60,
        "validation": 20,
        "test": 40,
        "events": 10,
        "event_share": 0.1,
        "queries": 3,
    }
    blind, informed = (
        CurveErrors().measure(case(UnitCurves(shown=shown, **sizes), learner))["curve_error"]
        for shown in (0, 6)
    )
    assert informed < 0.9 * blind


def test_the_last_value_is_the_latest_in_time():
    found = case(UnitCurves(train=8, test=5, shown=3, timed=True), LastValue())
    train = found.public.train
    expected = [train.y[train.unit == unit][-1] for unit in found.public.test.unit]
    np.testing.assert_array_equal(found.prediction.factual.location, expected)
