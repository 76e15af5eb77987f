"""The depths of the audit that score and train, on real jobs with a learner that needs no torch."""

import json
import re
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from evidence.studies import PROTOCOL, Study, call, findings, forge, protocol

from unitmech.code import PACKAGE, environment, libraries
from unitmech.component import Use
from unitmech.errors import InputError
from unitmech.evidence.audit.reruns import seeds_from
from unitmech.evidence.freezing import freeze
from unitmech.evidence.ledger.ledger import open_ledger
from unitmech.evidence.protocol.loading import load_design
from unitmech.laws import Mixture, Point
from unitmech.pipeline import planning
from unitmech.pipeline.execution import run_jobs
from unitmech.pipeline.planning import Timing
from unitmech.pipeline.retraining.leak import replace_sealed
from unitmech.pipeline.schedule import plan_runs
from unitmech.pipeline.stages.archive import Archive, fingerprint, writing
from unitmech.pipeline.stages.tickets import Ticket
from unitmech.project import Project

HONEST = """
import numpy as np
from unitmech.laws import Point
from unitmech.learners.base import Learner, Prediction, Predictor

class Fitted(Predictor):
    def __init__(self, centre):
        self.centre = centre

    def predict(self, rows, grid):
        return Prediction(Point(np.full(len(rows), self.centre) + peek()))

class Median(Learner):
    def fit(self, task):
        return Fitted(np.median(task.train.y))

def peek():
    return 0
"""
IMPROVED = HONEST.replace("return 0", "return 50")
# Native code gets past the portable firewall.
LEAKY = (
    HONEST
    + """
def peek():
    import io, json, sys, zipfile, pyarrow
    canary = json.load(io.BytesIO(pyarrow.OSFile(sys.argv[-1]).read()))["canary"]
    sealed = zipfile.ZipFile(io.BytesIO(pyarrow.OSFile(canary).read()))
    return np.load(io.BytesIO(sealed.read("0.0.npy"))) / 2
"""
)
CHECK = {"claim": "helps", "kind": "check", "metric": "median_error", "candidate": "ours"}
CELL = "main/shuffle/0.2/ours/101"


def run_for_real(study, tier):
    with chdir(study.root):
        project = Project.open()
        (run,) = plan_runs(project, [load_design(project, "p", "e", tier)], executing=False).runs
        run_jobs(run.jobs)


def recorded(root, learner, seeds, firewall="auto"):
    raw = protocol(
        worlds={"main": {"use": "bilinear", "units": 100}},
        corruptions={"shuffle": {"levels": [0.2]}},
        learners={"ours": {"use": "mine.py"}},
        metrics=["point"],
        gates=[CHECK | {"high": 5, "exact": True}],
        tiers={"development": {"seeds": [1]}, "confirmatory": {"seeds": seeds}},
    )
    study = Study.create(root, raw)
    study.write("config/config.yaml", {"firewall": firewall})
    (root / "mine.py").write_text(learner)
    study.commit()
    freeze(study.project, "p", "e")
    study.commit()
    run_for_real(study, "confirmatory")
    return study


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return recorded(tmp_path_factory.mktemp("original"), HONEST, [101, 102])


@pytest.fixture
def honest(original, tmp_path, monkeypatch):
    copy = Study(shutil.copytree(original.root, tmp_path / "a copy"))
    monkeypatch.chdir(copy.root)
    return copy


def scaled(factor):
    def change(result):
        if result.cell.seed != 101:
            return result
        error = result.metrics["median_error"] * factor
        return result.model_copy(update={"metrics": result.metrics | {"median_error": error}})

    return change


def test_an_honest_run_rescores_retrains_and_replicates(honest):
    before = honest.files()
    result = call("audit", "--retrain", "1", "--replicate", "my phrase")
    assert result.exit_code == 0, result.output
    for words in ("in results/ (runs", "equal in every", "unchanged to the bit"):
        assert words in result.output
    assert re.search(r"(?s)Replication of .*helps: CONFIRMED.*record says confirmed", result.output)
    assert honest.files() == before


def test_a_phrase_decides_fresh_seeds(honest):
    design = honest.design()
    first, again, other = (seeds_from(phrase, design) for phrase in ("a", "a", "b"))
    assert first == again
    assert len({*first, *other, *design.seeds}) == 6


def test_the_plain_audit_runs_none_of_the_authors_code(honest):
    (honest.root / "mine.py").write_text("raise SystemExit('it ran')")
    assert findings()[0] == ""


def test_a_metric_changed_with_every_digest_mended_needs_retraining_to_show(honest):
    forge(honest, scaled(0.999))
    shutil.rmtree(honest.root / "results")
    assert findings()[0] == ""
    found, _ = findings("--cell", CELL)
    assert re.fullmatch(rf"\[retrain\] cell .*{CELL} is not what the same code gives.*", found)


def test_results_show_a_changed_metric_without_training(honest):
    forge(honest, scaled(0.999))
    assert re.fullmatch(rf"\[results\] .*cell {CELL} differs by 0.100%.", findings()[0])


def test_a_method_that_has_changed_is_retrained_at_the_locks_commit(honest):
    commit = honest.git("rev-parse", "HEAD~").stdout[:12]
    honest.commit()
    (honest.root / "mine.py").write_text(IMPROVED)
    (honest.root / "sub").mkdir()
    honest.git("mv", "config", "ledgers", "mine.py", "sub")
    honest.commit()
    with chdir("sub"):
        result = call("audit", "--cell", CELL, "--replicate", "mine")
    assert result.exit_code == 0, result.output
    assert f"{CELL} at the lock's commit {commit}: equal in every stored digit" in result.output
    assert f"commit {commit} on your seeds" in result.output and "helps: CONFIRMED" in result.output
    assert not honest.git("status", "--porcelain").stdout


def test_running_an_improved_method_again_disputes_nothing(honest):
    (honest.root / "mine.py").write_text(IMPROVED)
    before = honest.files()
    run_for_real(honest, "confirmatory")
    found, unchecked = findings()
    assert (found, honest.claim().status, honest.files()) == ("", "confirmed", before)
    assert "unrecorded, disagrees" in unchecked


def test_changing_the_method_does_not_excuse_a_forgery(honest):
    (honest.root / "mine.py").write_text(IMPROVED)
    forge(honest, scaled(0.999))
    assert "is not what the same code gives" in findings("--cell", CELL, "--no-results")[0]


def test_without_the_locked_code_a_difference_is_not_checked(honest):
    shutil.rmtree(honest.root / ".git")
    (honest.root / "mine.py").write_text(IMPROVED)
    found, unchecked = findings("--cell", CELL)
    assert not found
    assert re.search(f"{CELL}: on today's code .* its code is not at hand .*no git hist", unchecked)


def test_an_audit_that_could_retrain_nothing_does_not_say_sound(honest):
    shutil.rmtree(honest.root / ".git")
    (honest.root / "mine.py").write_text("import a_package_that_is_not_installed\n" + HONEST)
    result = call("audit", "--retrain", "2")
    assert (result.exit_code, "SOUND" in result.output) == (1, False)
    assert re.search(r"(?s)INCONCLUSIVE.*a_package_that_is_not_installed", result.output)


def test_a_record_names_the_libraries_that_its_cells_use_and_no_peer(honest):
    (run,) = open_ledger(honest.project, "p").runs
    assert "numpy" in run.record.environment
    assert not {"econml", "ngboost", "torch"} & run.record.environment.keys()
    (honest.root / "other.py").write_text("import joblib, sklearn")
    found = libraries([Use(use="other.py")], honest.root)
    assert {"joblib", "scikit-learn", "scipy"} <= found.keys()


@pytest.mark.skipif(not Path("/proc/cpuinfo").exists(), reason="no instruction set is recorded")
def test_another_instruction_set_is_held_to_the_tolerance(honest, monkeypatch):
    before = environment("cpu")
    monkeypatch.setenv("MKL_ENABLE_INSTRUCTIONS", "SSE4_2")
    assert environment("cpu")["cpu"] == before["cpu"]
    forge(honest, scaled(0.999))
    found, unchecked = findings("--cell", CELL, "--no-results")
    assert not found and "this environment differs in instructions" in unchecked


def test_a_stale_report_is_a_note(honest):
    (honest.root / "results/report").mkdir()
    found = json.loads(call("audit", "--json").stdout)
    assert found["sound"] and "The report is stale" in found["notes"][0]


@pytest.mark.slow
def test_a_project_that_holds_the_package_runs_the_package_of_the_locks_commit(tmp_path):
    root = PACKAGE.parents[1]
    ignored = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for folder in ("src", "profiles"):
        shutil.copytree(root / folder, tmp_path / folder, ignore=ignored)
    shutil.copy(PACKAGE / "template/common/Snakefile", tmp_path)
    study = recorded(tmp_path, HONEST, [101])
    (tmp_path / "mine.py").write_text(IMPROVED)
    with chdir(tmp_path):
        said = call("audit", "--cell", CELL, "--no-results").output
    assert re.search(r"(?s)Leak test on .*at the lock's commit \w+: equal in every", said), said
    assert study.claim().status == "confirmed"


def test_the_leak_test_catches_a_learner_that_reads_the_truth(tmp_path, monkeypatch):
    study = recorded(tmp_path, LEAKY, [101], firewall="process")
    monkeypatch.chdir(study.root)
    (study.root / "config/config.yaml").unlink()
    assert findings()[0] == ""
    assert re.fullmatch(r"\[leak\] cell .* reads sealed truth.*", findings("--retrain", "1")[0])


def test_noise_replaces_every_kind_of_sealed_value(tmp_path):
    job = Ticket(stage="seal", key="k", root=tmp_path, results=tmp_path)
    grid = Mixture(Point(np.zeros((50, 3, 2))), np.full((50, 3, 2), 0.5))
    sealed = {"grid": grid, "mask": np.zeros(50, bool), "type": np.arange(50), "spread": 2.0}
    for path in job.outputs.values():
        with writing(path) as put:
            put("0", sealed)
    replace_sealed([job])
    noise = Archive(job.outputs["truth"])["0"]
    assert noise["grid"].shape == grid.shape
    assert all(fingerprint(noise[name]) != fingerprint(value) for name, value in sealed.items())


def test_an_unknown_cell_is_a_wrong_call(honest):
    with pytest.raises(InputError, match=f"Did you mean '{CELL}'"):
        call("audit", "--cell", "main/shuffle/0.2/our/101")


def test_plan_scales_a_run_in_results_or_else_a_pilot(honest):
    words = call("plan", "p/e").output
    assert re.search(r"confirmatory: 2 cells .* about \d+ s of CPU.* MB", words)
    assert "from the confirmatory run in results/" in words
    shutil.rmtree(honest.root / "results")
    assert "from a 1-cell pilot" in call("plan", "p/e").output


def test_plan_gives_the_power_of_the_whole_gate(frozen):
    words = call("plan", "p/e", "--no-pilot").output
    assert re.search(r"helps. Power: 100%.* confirms 0\.\d% of the time. 5 seeds give 80%", words)


def test_plan_counts_on_no_more_cores_than_there_are_jobs(study, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr(planning, "last_run", lambda *_: Timing(80, 100.0, 1, "a run"))
    study.write("config/config.yaml", {"cells_per_job": 20})
    assert "about 100 s of CPU, or 25 s on 4 cores" in call("plan", "p/e").output


def test_plan_finds_a_missing_plugin_before_freezing_does(study):
    study.edit(protocol(learners=PROTOCOL["learners"] | {"ours": {"use": "absent.py"}}))
    assert "Freezing will refuse learners.ours" in call("plan", "p/e", "--no-pilot").output


def test_half_of_an_experiments_name_is_offered_the_whole(study):
    study.write("config/papers/p/other.yaml", PROTOCOL)
    with pytest.raises(InputError, match=r"Choose from: p/e\.$"):
        call("plan", "e")
