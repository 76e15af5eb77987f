"""`unitmech record`, on scores as other tools save them."""

import json
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from evidence.studies import Study, call, findings
from report.sites import evidence_of, page_of, words_of
from scipy import stats

from unitmech import code
from unitmech.errors import InputError
from unitmech.evidence.freezing import amend, freeze
from unitmech.pipeline.schedule import plan_runs
from unitmech.report.latex import claims_table, results, tabular
from unitmech.report.pages import index_page, paper_page

EXTERNAL = {"use": "external"}
SEEDS = range(101, 109)
PROTOCOL = {
    "worlds": {"007": EXTERNAL, "NA": EXTERNAL},
    "corruptions": {"clean": {"levels": [0]}, "noise": EXTERNAL | {"levels": [0.1, 0.3]}},
    "learners": {"ours": EXTERNAL, "Mean": EXTERNAL},
    "metrics": {"accuracy": EXTERNAL | {"better": "higher"}, "reward": EXTERNAL},
    "gates": [
        {"claim": "helps", "kind": "log_effect", "metric": "accuracy", "candidate": "ours",
         "baseline": "Mean", "world": "007", "corruption": "noise", "level": 0.3},
    ],
    "tiers": {"development": {"seeds": [1, 2, 3]}, "confirmatory": {"seeds": list(SEEDS)}},
}  # fmt: skip


def scores(seeds=SEEDS):
    arms = [("clean", 0.0), ("noise", 0.1), ("noise", 0.1 + 0.2)]
    cells = product(["007", "NA"], arms, ["ours", "Mean"], seeds)
    frame = pd.DataFrame(
        [(world, *arm, model, seed) for world, arm, model, seed in cells],
        columns=["world", "corruption", "level", "model", "seed"],
    )
    noise = np.random.default_rng(0).normal(0, 0.01, len(frame))
    accuracy = 0.7 + 0.1 * (frame.model == "ours") + noise
    return frame.assign(accuracy=accuracy, reward=np.where(frame.seed % 2, -999.0, 2.5))


@pytest.fixture
def study(tmp_path, monkeypatch):
    made = Study.create(tmp_path / "a study", PROTOCOL)
    monkeypatch.chdir(made.root)
    freeze(made.project, "p", "e")
    return made


def record(frame, *options, name="p/e"):
    frame.to_csv("scores.csv", index=False)
    return call("record", name, "scores.csv", *options).output


def mlflow(frame, path):
    """With the development runs, a parent run, and columns that no reader could make sense of."""
    frame = pd.concat([scores([1, 2, 3]), frame])
    kinds = {"accuracy": "metrics", "reward": "metrics", "world": "tags"}
    frame = frame.rename(columns=lambda name: f"{kinds.get(name, 'params')}.{name}")
    frame = frame.assign(status="FINISHED", start_time="01/02/2024")
    frame["params.depth"] = ["auto", *range(1, len(frame))]
    pd.concat([frame, pd.DataFrame({"status": ["FINISHED"]})]).to_csv(path, index=False)


SAVERS = {
    "pandas.csv": lambda frame, path: frame.sample(frac=1, random_state=0).to_csv(path),
    "mlflow.csv": mlflow,
    "german.csv": lambda frame, path: frame.to_csv(
        path, sep=";", decimal=",", encoding="utf-8-sig"
    ),
    "floats.tsv": lambda frame, path: frame.astype({"seed": float}).to_csv(path, sep="\t"),
    "titled.xlsx": lambda frame, path: frame.rename(columns=str.title).to_excel(path, index=False),
    "single.parquet": lambda frame, path: frame.astype({"level": "float32"}).to_parquet(path),
    "blanks.csv": lambda frame, path: frame.replace({"clean": None, 0.0: None}).to_csv(path),
    "levels.csv.gz": lambda frame, path: frame.drop(columns="corruption").to_csv(path),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_score_reaches_its_own_cell_however_it_was_saved(study, name):
    SAVERS[name](frame := scores(), study.root / name)
    assert "helps: CONFIRMED" in call("record", "p/e", name).output
    stored = {result.cell: result.metrics for result in evidence_of(study).main_run("e").cells()}
    for *cell, accuracy, reward in frame.round({"level": 6}).itertuples(index=False):
        # A workbook keeps 16 digits.
        accuracy = pytest.approx(accuracy, rel=1e-15 if name.endswith("xlsx") else 0, abs=0)
        assert stored.pop(tuple(cell)) == {"accuracy": accuracy, "reward": reward}
    assert not stored


def test_the_gate_is_the_paired_t_interval_and_the_import_is_marked_everywhere(study):
    said, frame = record(scores()), scores().query("world == '007' and level > 0.2")
    effects = np.log(frame.pivot(index="seed", columns="model", values="accuracy"))
    interval = stats.ttest_rel(effects["ours"], effects["Mean"]).confidence_interval()
    evidence = evidence_of(study)
    (gate,) = evidence.main_run("e").record.gates
    assert (gate.ci_low, gate.ci_high) == pytest.approx(interval)
    found, unchecked = findings()
    assert found == ""
    pages = [
        words_of(page) for page in (page_of(study), paper_page(evidence), index_page([evidence]))
    ]
    for text in (said, call("status").output, unchecked, *pages):
        assert "imported" in text.lower()
    assert "kernel" not in said + pages[0] and "independent" in said
    assert results(evidence)["claim/helps/status"].endswith(r"\resultmark{imported}")
    assert json.loads(call("status", "--json").stdout)["papers"][0]["claims"][0]["imported"]
    (run,) = json.loads((study.root / "ledgers/p/experiments.json").read_text())["runs"]
    assert run["firewall"] == "none"


def test_an_edited_score_fails_the_audit(study):
    record(scores())
    (path,) = study.root.glob("ledgers/p/runs/*/cells.csv")
    path.write_text(path.read_text().replace("2.5", "3.5"))
    assert "was edited" in findings()[0]


GATED = "007/noise/0.3/ours/101"
FAULTS = {
    "missing:\n  NA/noise/0.3/Mean/108": lambda frame: frame[:-1],
    "doubled:\n  007/clean/0/ours/101, on lines 2 and 98": lambda f: pd.concat([f, f[:1]]),
    "no planned cell:\n  line 2: .* model 'Ours'": lambda frame: frame.replace("ours", "Ours"),
    "no planned cell:\n  line 9: .* seed '109'": lambda frame: frame.replace({"seed": {108: 109}}),
    f"cell {GATED} has no accuracy": lambda f: f.assign(accuracy=f.accuracy.mask(f.index == 32)),
    "no finite score:\n  007/clean": lambda frame: frame.assign(accuracy=np.inf, reward=np.nan),
    "no column 'accuracy'. Did you mean": lambda f: f.rename(columns={"accuracy": "test_accuracy"}),
    "no column 'level'": lambda frame: frame.drop(columns="level"),
    "'accuracy' must hold numbers": lambda f: f.assign(
        accuracy=f.accuracy.map("tensor({})".format)
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_and_nothing_is_recorded(study, message):
    with pytest.raises(InputError, match=f"(?s)scores.csv: .*{message}"):
        record(FAULTS[message](scores()))
    assert evidence_of(study).ledger.runs == []


def test_a_run_that_failed_makes_the_verdict_incomplete(study):
    frame = scores().assign(status="FINISHED")
    frame.loc[0, "status"] = "FAILED"
    assert "helps: INCOMPLETE" in record(frame)


def test_better_scores_never_replace_the_verdict_of_record(study):
    record(scores().assign(model=lambda frame: frame.model[::-1].to_numpy()))
    assert "DISAGREES" in record(scores())
    assert study.claim().status == "not_confirmed"
    record(scores(), "--reproduction")
    assert study.claim().status == "disputed"


def test_scores_count_only_under_an_unchanged_lock(study):
    assert "diagnostic" in record(scores([1, 2, 3]), name="p/e/development")
    study.edit(
        PROTOCOL | {"metrics": PROTOCOL["metrics"] | {"accuracy": EXTERNAL | {"better": "lower"}}}
    )
    with pytest.raises(InputError, match="changed after its lock"):
        record(scores())
    (study.root / "config/papers/p/e.lock.json").unlink()
    with pytest.raises(InputError, match="need a frozen protocol"):
        record(scores())


def test_a_baseline_can_be_added_after_the_verdict(study):
    record(frame := scores())
    study.edit(PROTOCOL | {"added": {"learners": {"late": EXTERNAL}}})
    late = frame.query("model == 'ours'").assign(model="late")
    said = record(pd.concat([frame, late]), name="p/e/added")
    assert "added after the verdict" in said and "48 of 48 cells" in said
    assert findings()[0] == "" and "late" in words_of(page_of(study))


def test_with_no_gate_a_rate_is_printed_as_its_mean(tmp_path, monkeypatch):
    parts = {"worlds": {"w": EXTERNAL}, "learners": {"m": EXTERNAL}, "metrics": {"hit": EXTERNAL}}
    tiers = {"development": {"seeds": {"first": 0, "count": 50}}}
    monkeypatch.chdir(Study.create(tmp_path, parts | {"tiers": tiers}).root)
    said = record(pd.DataFrame({"model": "m", "seed": range(50), "hit": np.arange(50) < 39}))
    assert "The mean hit over seeds" in said and "0.78" in said


def test_the_workflow_leaves_it_to_the_other_tool(study, capsys):
    assert plan_runs(study.project, [study.design()], executing=False).runs == []
    assert "unitmech record p/e" in capsys.readouterr().err


def test_resplits_widen_the_interval(tmp_path, study, monkeypatch):
    record(scores())
    worlds = dict.fromkeys(["007", "NA"], EXTERNAL | {"replicates": "resplits", "test_share": 0.2})
    other = Study.create(tmp_path / "other", PROTOCOL | {"worlds": worlds})
    monkeypatch.chdir(other.root)
    freeze(other.project, "p", "e")
    assert "20% of them for testing" in record(scores())
    plain, wide = (evidence_of(each).main_run("e").record.gates[0] for each in (study, other))
    assert wide.ci_low < plain.ci_low < plain.ci_high < wide.ci_high


@pytest.mark.parametrize(
    ("change", "message"),
    [({"metrics": ["point"]}, "metrics.point: .*external"),
     ({"learners": {"ours": {"use": "unit"}, "Mean": EXTERNAL}}, "learners.ours: .*external"),
     ({"metrics": PROTOCOL["metrics"] | {"seed": EXTERNAL}}, "metrics.seed: .*Rename")],
)  # fmt: skip
def test_a_protocol_is_imported_whole_or_not_at_all(study, change, message):
    study.edit(PROTOCOL | change)
    with pytest.raises(InputError, match=message):
        study.design()


def test_it_needs_neither_torch_nor_snakemake(study):
    scores().to_csv("scores.csv")
    script = """
import sys
from unitmech.cli.main import app
for words in "plan p/e", "freeze p/e", "record p/e scores.csv", "audit", "report":
    assert not app(words.split(), standalone_mode=False)
    assert not {"torch", "sklearn", "snakemake"} & set(sys.modules), words
"""
    subprocess.run([sys.executable, "-c", script], check=True)


SIMPLE = {
    "worlds": {"w": EXTERNAL},
    "learners": {"ours": EXTERNAL, "svm": EXTERNAL},
    "metrics": {name: EXTERNAL | {"better": "higher"} for name in ("accuracy", "auc")},
    "gates": [
        {"claim": "helps", "kind": "log_effect", "metric": "accuracy", "candidate": "ours",
         "baseline": "svm", "world": "w"},
    ],
    "tiers": PROTOCOL["tiers"],
}  # fmt: skip


def simple(seeds=SEEDS, models=("ours", "svm"), **axes):
    axes = {"model": models, "seed": seeds, **axes}
    frame = pd.DataFrame(product(*axes.values()), columns=list(axes))
    noise = np.random.default_rng(0).normal(0, 0.01, len(frame))
    return frame.assign(accuracy=0.7 + 0.1 * (frame.model == "ours") + noise, auc=0.9 + noise)


@pytest.fixture
def start(tmp_path, monkeypatch):
    def started(frozen=True, **changes):
        monkeypatch.chdir((made := Study.create(tmp_path, SIMPLE | changes)).root)
        if frozen:
            freeze(made.project, "p", "e")
        return made

    return started


def test_an_upgrade_between_the_freeze_and_the_record_changes_nothing(start, monkeypatch):
    start()
    monkeypatch.setattr(code, "_our_files", lambda module: {module.name: (module.file, "newer")})
    assert "helps: CONFIRMED" in record(simple())
    assert findings()[0] == ""


@pytest.mark.parametrize("tiers", [["confirmatory"], ["development", "confirmatory"]])
def test_scores_that_were_offered_before_the_freeze_are_not_fresh(start, tiers):
    tiers = {tier: SIMPLE["tiers"][tier] for tier in tiers}
    study = start(frozen=False, tiers=tiers)
    with pytest.raises(InputError, match=r"not frozen|need a frozen protocol"):
        record(simple())
    with pytest.raises(InputError, match=r"used seed 101.*previously_seen"):
        freeze(study.project, "p", "e")
    study.edit(SIMPLE | {"tiers": tiers, "previously_seen": True})
    freeze(study.project, "p", "e")
    record(simple())
    evidence = evidence_of(study)
    for name in ("claim/helps/status", "e/confirmatory/helps/verdict"):
        assert r"\resultmark{previously seen}" in results(evidence)[name]
    assert "previously seen" in tabular(claims_table(evidence))
    assert "CONFIRMED (previously seen data" in call("status").output


def test_a_gate_cannot_be_chosen_after_its_scores_as_if_they_never_ran(start):
    study = start()
    study.edit(SIMPLE | {"gates": [SIMPLE["gates"][0] | {"metric": "auc"}]})
    with pytest.raises(InputError, match="changed after its lock"):
        record(simple())
    with pytest.raises(InputError, match="used seed 101"):
        amend(study.project, "p", "e", "A better metric.", never_ran=True)


@pytest.mark.parametrize(("replicates", "seen"), [("resplits", True), ("independent", False)])
def test_new_splits_of_a_table_that_development_scored_are_labelled(start, replicates, seen):
    study = start(frozen=False, worlds={"w": EXTERNAL | {"replicates": replicates}})
    record(simple([1, 2, 3]))
    assert freeze(study.project, "p", "e").previously_seen == seen
    assert ("previously seen" in record(simple())) == seen
    assert findings()[0] == ""


def test_a_noisy_rival_or_control_does_not_hide_seeds_that_change_nothing(start):
    gate = SIMPLE["gates"][0]
    others = {"baseline": ["svm", "forest"]}, {"claim": "other", "control": {"world": "flat"}}
    start(
        worlds={"w": EXTERNAL, "flat": EXTERNAL},
        learners=SIMPLE["learners"] | {"forest": EXTERNAL},
        gates=[gate | own for own in others],
        multiplicity="holm",
    )
    frame = simple(models=["ours", "svm", "forest"], world=["w", "flat"])
    fixed = frame.model.map({"ours": 0.81234567, "svm": 0.71234567}).fillna(frame.accuracy)
    said = record(frame.assign(accuracy=fixed.where(frame.world == "w", frame.auc)))
    assert "helps: NOT CONFIRMED" in said and "other: NOT CONFIRMED" in said
    assert said.count("count as 1 replicate") == 2


def test_a_setting_is_not_taken_for_the_score_of_its_name(start):
    study, frame = start(), simple()
    record(frame.rename(columns={"auc": "metrics.auc"}).assign(**{"params.auc": 0.5}))
    quoted = results(evidence_of(study))["e/confirmatory/mean/auc/w/clean/0/ours"]
    assert quoted == f"{frame.auc[:8].mean():.3f}" + r"\resultimported{}"


@pytest.mark.parametrize("status", ["RUNNING", "timeout"])
def test_a_run_that_has_not_ended_gives_no_score(start, status):
    start()
    with pytest.raises(InputError, match=f"line 2: its status is '{status}'"):
        record(simple().assign(status=[status, *["FINISHED"] * 15]))


def test_arms_need_a_column_that_tells_them_apart(start):
    arms = {"clean": {"levels": [0]}, "noise": EXTERNAL | {"levels": [0.2]}}
    start(corruptions=arms, gates=[])
    with pytest.raises(InputError, match="no column 'corruption'"):
        record(simple())
    assert "32 of 32" in record(simple(level=[0, 0.2]))


def test_a_swept_setting_may_have_a_column_of_its_own(start):
    sweep = {"rate": [0.001, 0.1], "deep": [True, False]}
    study = start(worlds={"w": EXTERNAL | {"sweep": sweep}})
    frame = simple(world=["w"], rate=["1e-3", "0.10"], deep=["True", "False"])
    assert "Gate 4 of 4" in record(frame.rename(columns={"rate": "params.rate"}))
    cells = {result.cell: result for result in evidence_of(study).main_run("e").cells()}
    found = cells["w@deep=false@rate=0.001", "clean", 0, "ours", 101].metrics["accuracy"]
    assert found == frame.accuracy[1]
    assert "Friedman" not in words_of(page_of(study))


def test_one_export_serves_every_attempt_and_addition(start):
    study, later = start(), range(201, 209)
    record(simple())
    amended = SIMPLE | {"tiers": SIMPLE["tiers"] | {"confirmatory": {"seeds": list(later)}}}
    study.edit(amended)
    amend(study.project, "p", "e", "Again.")
    assert "Left out 22 rows" in record(simple([1, 2, 3, *SEEDS, *later]))
    study.edit(amended | {"added": {"learners": {"late": EXTERNAL}}})
    said = record(simple([*SEEDS, *later]).pipe(lambda f: pd.concat([f, simple(later, ["late"])])))
    assert "added after the verdict" in said
    study.edit(amended | {"added": {"learners": {"late": EXTERNAL, "last": EXTERNAL}}})
    assert "8 of 8 cells" in record(simple(later, ["last"]))
    assert len(study.claim().attempts[-1].added) == 2 and findings()[0] == ""


def test_added_cells_are_neither_of_another_world_nor_of_another_protocol(start):
    study, added = start(), {"added": {"worlds": {"second": EXTERNAL}}}
    record(simple())
    study.edit(SIMPLE | added)
    with pytest.raises(InputError, match="no column 'world'"):
        record(simple(), name="p/e/added")
    study.edit(SIMPLE | added | {"tiers": {"confirmatory": {"seeds": [*SEEDS, 109]}}})
    with pytest.raises(InputError, match="added cells need the protocol"):
        record(simple([*SEEDS, 109], world=["second"]), name="p/e/added")
