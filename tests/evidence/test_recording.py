import json
import math
import multiprocessing
import os
import shutil

import pytest
from evidence.studies import GATE, PAPER, Study, call, protocol

from unitmech.errors import InputError
from unitmech.evidence.celltable import as_stored, read_cells, write_cells
from unitmech.evidence.freezing import freeze
from unitmech.evidence.ledger.ledger import open_ledger
from unitmech.evidence.ledger.recording import receipt_key, record_run, still_holds
from unitmech.evidence.ledger.views import refresh_views
from unitmech.evidence.measurements import CellResult
from unitmech.evidence.wording import describe
from unitmech.project import Project


def runs(study):
    return open_ledger(study.project, "p").runs


def test_smoke_is_never_recorded_and_development_supports_no_claim(study):
    assert (study.run("smoke").run, study.files()) == (None, {})
    outcome = study.run("development")
    assert outcome.gates[0].verdict == "confirmed"
    assert "CONFIRMED (diagnostic" in describe(outcome)
    claim = study.claim()
    assert (claim.status, claim.evidence, claim.diagnostics) == ("open", [], [outcome.run])


def test_the_first_run_gives_the_verdict_and_the_views(frozen):
    outcome = frozen.run(effect=0)
    files = frozen.files()
    entry = json.loads(files["ledgers/p/experiments.json"])["runs"][-1]
    assert (entry["id"], entry["cells_complete"]) == (outcome.run, 80)
    assert {"mean", "ci_low", "wins", "n", "sign_p", "control_upper"} <= set(entry["gates"][0])
    claim = json.loads(files["ledgers/p/claims.json"])["claims"][0]
    assert (claim["status"], claim["evidence"]) == ("not_confirmed", [outcome.run])
    assert outcome.run.encode() in files["ledgers/portfolio.yaml"]
    assert not any(str(frozen.root).encode() in data for data in files.values())
    words = describe(outcome)
    assert words.count("[held]") + words.count("[failed]") == 5
    assert all(part in words for part in ("NOT CONFIRMED", "95% interval", "still allows up to"))


def test_a_run_with_no_gate_is_described_by_a_table(study):
    study.edit(protocol(gates=[]))
    assert "flat: theirs  1" in describe(study.run("development"))
    assert study.run("development", effect=0.21).reproduction.agrees


@pytest.mark.parametrize("tier", ["development", "confirmatory"])
def test_a_repeat_is_a_reproduction_and_writes_nothing(frozen, tier):
    frozen.run()
    before = frozen.files()
    same, moved = frozen.run(tier), frozen.run(tier, effect=0.1)
    assert frozen.files() == before
    assert (same.run, same.reproduction.identical) == (None, True)
    assert "AGREES" in describe(same)
    assert "DISAGREES" in describe(moved)


def test_a_recorded_disagreement_disputes_the_claim(frozen):
    frozen.run()
    for _ in range(2):
        frozen.run(effect=0.19, record=True)
    assert (len(runs(frozen)), frozen.claim().status) == (3, "confirmed")
    frozen.run(effect=0.1, record=True)
    assert frozen.claim().status == "disputed"


def test_a_verdict_that_flips_inside_the_tolerance_is_borderline(frozen):
    # At this effect the second worst seed turns, and the sign test with it.
    edge = -sorted(frozen.judged(effect=0).gates[0].effects)[1]
    frozen.run(effect=edge + 0.001)
    (gate,) = frozen.run(effect=edge - 0.001, record=True).reproduction.gates
    assert (gate.reproduced_verdict, gate.outcome) == ("not_confirmed", "borderline")
    assert frozen.claim().status == "confirmed"


def test_a_claim_needs_all_of_its_gates_and_experiments(study):
    claims = [{"id": "helps", "statement": "It helps.", "experiments": ["e", "later"]}]
    study.write("config/papers/p/paper.yaml", PAPER | {"claims": claims})
    check = {key: GATE[key] for key in ("claim", "metric", "candidate", "level")}
    study.edit(protocol(gates=[GATE, check | {"kind": "check", "high": 0.95}]))
    freeze(study.project, "p", "e")
    other = Study(shutil.copytree(study.root, study.root.with_name("other")))
    assert "at most 0.95" in describe(study.run(effect=0.2))
    other.run(effect=0.06)
    assert (study.claim().status, other.claim().status) == ("open", "not_confirmed")


def test_a_receipt_follows_the_lock_the_flag_and_the_record(study):
    design = study.design()
    keys = {receipt_key(study.project, design)}
    freeze(study.project, "p", "e")
    keys.add(receipt_key(study.project, design))
    keys.add(receipt_key(Project.open(study.root, {"record_reproductions": True}), design))
    outcome = study.run()
    assert (len(keys), still_holds(study.project, outcome)) == (3, True)
    shutil.rmtree(runs(study)[0].folder)
    assert not still_holds(study.project, outcome)


def test_cells_round_trip_and_text_stays_text(study):
    cell = ("=cmd()", "'quoted", 0.1, '世界,"x"', 3)
    metrics = {"curve_error": 1 / 3, "@level": -2 / 3, "seed": math.inf}
    note = "-no file '/home/someone/my data/t.csv'\nat 1/2"
    result = CellResult(cell=cell, status="failed", epochs=4, note=note, metrics=metrics)
    (stored,) = as_stored(study.design(), [result])
    text = write_cells([stored])
    assert read_cells(text.encode(), "cells.csv") == [stored]
    assert stored.metrics == {"curve_error": 1 / 3, "@level": -0.666667, "seed": math.inf}
    assert stored.note == "-no file 't.csv' at 1/2"
    assert all(guarded in text for guarded in ("'=cmd()", "'@level", "'-no file"))


def in_children(*jobs):
    children = [multiprocessing.get_context("fork").Process(target=job) for job in jobs]
    for child in children:
        child.start()
    for child in children:
        child.join()
    return [child.exitcode for child in children]


def test_runs_that_finish_at_once_lose_no_record(study):
    barrier, jobs = multiprocessing.get_context("fork").Barrier(4), []
    for epochs in range(1, 5):
        study.edit(protocol(budget={"epochs": epochs}))
        judged = study.judged("development")
        jobs.append(lambda judged=judged: (barrier.wait(), record_run(study.project, judged)))
    assert in_children(*jobs) == [0] * 4
    assert [len(run.record.earlier) for run in runs(study)] == [0, 1, 2, 3]
    assert len(json.loads(study.files()["ledgers/p/experiments.json"])["runs"]) == 4


@pytest.mark.parametrize("writes", range(6))
def test_a_crash_in_mid_write_resumes_to_the_same_ledger(frozen, writes):
    twin = Study(shutil.copytree(frozen.root, frozen.root.with_name("twin")))
    twin.run()

    def crash():
        left = iter(range(writes))
        os.fsync = lambda _: next(left, None) is None and os._exit(9)
        frozen.run()

    assert in_children(crash) == [9]
    assert frozen.claim().status in ("open", "confirmed")
    frozen.run()
    assert {k: v for k, v in frozen.files().items() if ".partial" not in k} == twin.files()


@pytest.mark.parametrize(("effect", "status"), [(0.21, "confirmed"), (0, "disputed")])
def test_two_peoples_first_runs_merge(frozen, effect, status):
    frozen.git("checkout", "-b", "theirs")
    theirs = frozen.run(effect=effect)
    frozen.commit()
    frozen.git("checkout", "main")
    ours = frozen.run()
    frozen.commit()
    assert "CONFLICT" in frozen.git("merge", "theirs", check=False).stdout
    with pytest.raises(InputError, match="status --refresh"):
        call("status")
    call("status", "--refresh")
    frozen.commit()
    assert (frozen.claim().status, set(frozen.claim().evidence)) == (status, {ours.run, theirs.run})
    assert call("audit").exit_code == 0


@pytest.mark.parametrize("name", ["p/runs/*/record.json", "p/claims.json", "p/experiments.json"])
@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "truncated or damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2', 1), "format 2.*Upgrade"),
    ],
    ids=["truncated", "newer"],
)
def test_a_damaged_ledger_is_refused_and_left_as_it_was(frozen, name, damage, words):
    (path,) = (frozen.root / "ledgers").glob(name)
    path.write_text(damage(path.read_text()))
    before = frozen.files()
    for action in (frozen.run, lambda: refresh_views(frozen.project), lambda: call("status")):
        with pytest.raises(InputError, match=f"{path.name}.*{words}"):
            action()
    assert frozen.files() == before
