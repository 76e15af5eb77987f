"""Sweeps, and tuning as a protocol declares it."""

import numpy as np
import pytest
from evidence.test_validity import PAIRED, SIMULATOR, design_of, found_in, noisy, raw_of, words
from pipeline.projects import job_of, run_job

from unitmech.errors import InputError
from unitmech.evidence.gates import judge
from unitmech.evidence.protocol.loading import resolve
from unitmech.evidence.protocol.validation import check_gates
from unitmech.pipeline.stages.archive import Archive
from unitmech.report.sections.sweeps import sweeps
from unitmech.report.summary import RunSummary

WORLDS = {"w": SIMULATOR | {"sweep": {"units": [1600, 100, 400]}}}
LEARNERS = {
    "a": {"use": "direct"},
    "b": {"use": "direct", "sweep": {"budget.epochs": [1, 2], "hidden": [[4], [8], [8, 8]]}},
}


def charts(design, value):
    found = found_in(design, value)
    (figure,) = sweeps(RunSummary(found, judge(found))).blocks
    return figure.charts


def test_a_gate_on_a_swept_world_must_hold_at_every_point():
    design = design_of(PAIRED | {"world": "w"}, worlds=WORLDS)
    units = {name: use.settings["units"] for name, use in design.worlds.items()}
    assert units == {f"w@units={count}": count for count in (100, 400, 1600)}
    assert [gate.world for gate in design.gates] == list(design.worlds)
    value = noisy(0, a=lambda cell: 400 / units[cell.world] + cell.seed / 1000)
    assert "helps: NOT CONFIRMED\n  Gate 1 of 3 holds." in words(design, value)
    (chart,) = charts(design, value)
    assert (chart.x.label, chart.series[0].x) == ("units", (100, 400, 1600))
    assert chart.series[0].y == pytest.approx((4, 1, 0.25), abs=0.01)


def test_a_swept_baseline_is_a_list_of_baselines():
    design = design_of(PAIRED, learners=LEARNERS)
    assert len(design.gates[0].rivals()) == 6
    settings = design.learners["b@budget.epochs=2@hidden=[8,8]"].settings
    assert (settings["budget"]["epochs"], settings["hidden"]) == (2, [8, 8])
    drawn = charts(design, lambda cell: 1.0 + len(cell.model))
    assert [chart.title for chart in drawn] == [f"b, budget.epochs = {n} in w" for n in (1, 2)]
    assert [series.label for series in drawn[0].series] == ["b", "a"]


def test_a_tier_keeps_a_whole_sweep_or_some_points(tmp_path):
    raw = raw_of(PAIRED | {"world": "w"}, worlds=WORLDS | {"v": SIMULATOR})
    for kept, count in ((["w"], 3), (["w@units=100"], 1), (["v"], 0)):
        raw["tiers"]["development"]["worlds"] = kept
        assert len(resolve(raw, tmp_path, "p", "e", "development", "").gates) == count


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"unitz": [100]}, "unknown key.*units"),
        ({"units": [100, 100]}, "repeated"),
        ({"use": ["bilinear"]}, "cannot be swept"),
        ({"units": list(range(100, 1102))}, "limit"),
        ({"units": [100, 200, 300, 400, 500]}, "one data set"),
    ],
)
def test_a_faulty_sweep_is_refused(sweep, message):
    with pytest.raises(InputError, match=message):
        worlds = {"w": SIMULATOR | {"sweep": sweep}}
        check_gates(design_of(PAIRED | {"kind": "dataset"}, worlds=worlds))


def test_unequal_grids_are_allowed_and_stand_beside_the_verdict():
    learners = {"a": {"use": "direct", "tune": {"hidden": [[4], [8]]}}, "b": {"use": "direct"}}
    design = design_of(PAIRED, learners=learners, tuning_metric="rmse")
    check_gates(design)
    assert "rmse: a had 2 settings and b had 1 setting." in words(design, noisy(a=0.8))


@pytest.mark.parametrize(
    ("metric", "classes", "chosen"),
    [(None, False, "median"), ("rmse_scaled", False, "mean"), ("accuracy", True, "most_frequent")],
)
def test_the_tuning_metric_chooses_inside_the_firewall(tmp_path, metric, classes, chosen):
    x, skewed = np.random.default_rng(0).lognormal(size=(2, 3000))
    y = np.where(skewed > 3, "high", "low") if classes else skewed
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(map("{},{}\n".format, x, y)))
    name, grid = ("Classifier", ["uniform"]) if classes else ("Regressor", ["mean", "median"])
    learner = {"use": f"sklearn.dummy.Dummy{name}", "tune": {"strategy": [*grid, chosen]}}
    job = job_of(
        "train",
        tmp_path,
        worlds={"w": {"use": "table", "path": "t.csv", "target": "y"}},
        corruptions={"clean": {"levels": [0]}},
        learners={"mine": learner},
        metrics=["classes" if classes else "point"],
        tuning_metric=metric,
    )
    status, said = run_job(job)
    assert status == 0, said
    note = Archive(job.outputs["predictions"])[f"{job.fits['mine']}.0.0"]["note"]
    assert note == f"strategy={chosen}"
