"""Each test tampers with a sound project, and the audit must name what was done."""

import json
import re
import shutil

import pytest
from evidence.studies import (
    PAPER,
    PLUGIN,
    PROTOCOL,
    Study,
    call,
    findings,
    forge,
    protocol,
    with_seeds,
)

from unitmech.errors import InputError
from unitmech.evidence.freezing import amend, freeze, withdraw
from unitmech.evidence.ledger.ledger import add_run, open_ledger
from unitmech.evidence.ledger.views import refresh_views

LOCK = "config/papers/p/e.lock.json"


@pytest.fixture
def loose(done):
    """With no history, the records must give the tampering away by themselves."""
    shutil.rmtree(done.root / ".git")
    return done


def folder(study, tier="confirmatory"):
    return next(study.root.glob(f"ledgers/p/runs/e-{tier}-*"))


def rewrite(path, change):
    before = path.read_text()
    path.write_text(change(before))
    assert path.read_text() != before


def cite(study, run):
    path = study.root / "ledgers/p/claims.json"
    view = json.loads(path.read_text())
    view["claims"][0]["evidence"] = [run]
    path.write_text(json.dumps(view))


def sibling_run(study):
    study.write("config/papers/q/paper.yaml", PAPER)
    study.write("config/papers/q/e.yaml", with_seeds({"first": 301, "count": 10}))
    freeze(study.project, "q", "e")
    return study.run(paper="q").run


def names(pattern):
    found, _ = findings()
    assert re.search(pattern, found), found


def test_a_sound_project_passes_whatever_its_verdict_and_says_what_is_unchecked(done):
    result = call("audit")
    assert (result.exit_code, done.claim().status) == (0, "not_confirmed")
    assert re.search(r"(?s)SOUND.*Not checked:.*results/.*--retrain.*--replicate", result.output)
    assert "Git history" not in findings()[1]


def test_amendments_withdrawals_and_reproductions_are_sound(done):
    done.run(effect=0.1, record=True)
    withdraw(done.project, "p", "e", "A bug.")
    done.edit(with_seeds({"first": 201, "count": 10}))
    amend(done.project, "p", "e", "The bug is fixed.")
    done.commit()
    done.run()
    done.commit()
    assert findings()[0] == ""
    next(done.root.glob("ledgers/p/amendments/*")).unlink()
    names(r"\[chain\] .* has lost e-amendment")


def test_a_changed_metric(loose):
    row = "main,shuffle,0.4,theirs,101,ok,,,"
    rewrite(folder(loose) / "cells.csv", lambda text: text.replace(f"{row}1.0", f"{row}2.0"))
    names(r"\[digest\] .*cells.csv was edited")
    names(r"\[gate\] .*the gate of helps does not follow from the cells")


@pytest.mark.parametrize(("copies", "word"), [(0, "missing"), (2, "doubled")])
def test_a_dropped_or_doubled_cell(loose, copies, word):
    row = "flat,shuffle,0.0,theirs,103,ok,,,1.0,1.0,,\n"
    rewrite(folder(loose) / "cells.csv", lambda text: text.replace(row, row * copies))
    names(rf"\[cells\] .*cell flat/shuffle/0/theirs/103 is {word}")


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("claims.json", r"\[status\] .*helps is listed as confirmed, but the records give not_c"),
        ("experiments.json", r"\[view\] .*experiments.json.*gates.0.verdict was \"confirmed\""),
        ("runs/e-conf*/record.json", r"\[gate\] .*verdict was \"confirmed\""),
    ],
)
def test_a_typed_status_or_verdict(loose, name, pattern):
    (path,) = loose.root.glob(f"ledgers/p/{name}")
    rewrite(path, lambda text: text.replace('"not_confirmed"', '"confirmed"'))
    names(pattern)


def test_a_status_typed_into_the_paper(loose):
    claims = [PAPER["claims"][0] | {"status": "confirmed"}]
    loose.write("config/papers/p/paper.yaml", PAPER | {"claims": claims})
    names(r"paper.yaml: claims.0.status: unknown key")


def test_a_deleted_earlier_run(loose):
    shutil.rmtree(folder(loose, "development"))
    refresh_views(loose.project)
    names(r"\[chain\] ledgers/p has lost e-development-")


def test_only_history_shows_that_the_newest_run_is_gone(done):
    shutil.rmtree(folder(done))
    refresh_views(done.project)
    done.commit()
    names(r"\[history\] ledgers/p/runs/e-confirmatory-\w+ was removed")
    done.git("clone", "--depth", "1", done.root.as_uri(), "../shallow")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(done.root.with_name("shallow"))
        found, unchecked = findings()
    assert found == ""
    assert "shallow clone, so it cannot show that the newest record is gone" in unchecked


def test_a_run_dropped_by_a_merge(frozen):
    frozen.git("checkout", "-b", "theirs")
    frozen.run(effect=0)
    frozen.commit()
    frozen.git("checkout", "main")
    frozen.commit()
    frozen.git("merge", "-s", "ours", "--no-edit", "theirs")
    names(r"\[history\] .* was removed")


def test_a_consistent_forgery_shows_only_in_history(done):
    forge(done, lambda c: c.model_copy(update={"metrics": c.metrics | {"mae": 2.0}}))
    assert re.fullmatch(r"\[history\] .* was removed .*", findings()[0])


def test_a_record_restored_after_an_accident_is_sound(done):
    shutil.rmtree(folder(done))
    done.commit()
    done.git("revert", "--no-edit", "HEAD")
    assert findings()[0] == ""


def test_history_works_for_a_project_inside_a_repository(tmp_path, monkeypatch):
    inner, outer = Study.create(tmp_path / "deep" / "世界"), Study(tmp_path)
    monkeypatch.chdir(inner.root)
    inner.run("development")
    outer.commit()
    assert findings()[0] == ""
    shutil.rmtree(inner.root / "ledgers")
    names(r"\[history\] ledgers/p/runs/e-development-\w+ was removed")


def test_a_protocol_changed_after_its_lock(loose):
    loose.edit(protocol(budget={"patience": 3}))
    names(r"\[protocol\] .*e.yaml changed after its lock: learners.ours.budget.patience was 15")


def test_a_claim_reworded_after_its_lock(loose):
    claims = [{"id": "helps", "statement": "It cures."}]
    loose.write("config/papers/p/paper.yaml", PAPER | {"claims": claims})
    refresh_views(loose.project)
    names(r"\[protocol\] .*the claim helps changed after the lock of e. It was: It helps")


def test_a_committed_lock_cannot_be_swapped_quietly(frozen):
    (frozen.root / LOCK).unlink()
    frozen.commit()
    frozen.edit(with_seeds({"first": 201, "count": 10}))
    with pytest.raises(InputError, match="changed after its lock"):
        freeze(frozen.project, "p", "e")
    (frozen.root / LOCK).unlink()
    (frozen.root / ".git").rename(frozen.root / "aside")
    freeze(frozen.project, "p", "e")
    (frozen.root / "aside").rename(frozen.root / ".git")
    frozen.commit()
    names(r"\[history\] .*e.lock.json of commit \w+ was replaced or removed with no amendment")


def test_a_lock_committed_after_its_run(study):
    study.commit()
    freeze(study.project, "p", "e")
    study.run()
    twin = Study(shutil.copytree(study.root, study.root.with_name("twin")))
    study.git("add", "ledgers")
    study.git("commit", "-m", "The run")
    study.commit()
    names(r"\[history\] .* was committed before its lock was")
    twin.commit()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(twin.root)
        found, unchecked = findings()
    assert (found, "That the lock came before" in unchecked) == ("", True)


@pytest.mark.parametrize(
    ("change", "pattern"),
    [
        ({"reproduction": None}, r"\[chain\] .* poses as a first run"),
        ({"tier": "development"}, r"\[tier\] .* is labelled p/e/development"),
        ({"lock": None}, r"\[tier\] .* has a lock exactly when"),
    ],
)
def test_a_record_rewritten_with_a_matching_id(loose, change, pattern):
    loose.run(record=True)
    ledger = open_ledger(loose.project, "p")
    run = ledger.runs[-1]
    files = {name: (run.folder / name).read_text() for name in run.record.digests}
    shutil.rmtree(run.folder)
    add_run(ledger, run.record.model_copy(update=change), files)
    names(pattern)


def test_a_development_run_cited_as_confirmatory(loose):
    cite(loose, folder(loose, "development").name)
    names(r"\[tier\] .*cites the development run e-development-\w+ as confirmatory")


def test_another_papers_run_cited(loose):
    cite(loose, sibling_run(loose))
    names(r"\[isolation\] .*a run of another paper, q")


def test_another_papers_run_copied_in(loose):
    run = sibling_run(loose)
    shutil.copytree(loose.root / "ledgers/q/runs" / run, loose.root / "ledgers/p/runs" / run)
    names(r"\[isolation\] .* belongs to another paper, q")
    assert loose.claim().status == "not_confirmed"


def test_provenance_changes_no_status(loose):
    entry = {"label": "A sibling", "source": "q", "run": f"q/{sibling_run(loose)}"}
    loose.write("config/papers/p/paper.yaml", PAPER | {"provenance": [entry]})
    refresh_views(loose.project)
    assert (findings()[0], loose.claim().status) == ("", "not_confirmed")


@pytest.mark.parametrize("name", ["record.json", "cells.csv", "example.json"])
def test_a_truncated_file_is_named_and_left_as_it_was(loose, name):
    rewrite(folder(loose) / name, lambda text: text[:130])
    before = loose.files()
    names(rf"\[schema\] .*{name} is (truncated or )?damaged")
    assert loose.files() == before


def test_a_newer_format_or_an_unknown_paper_is_a_wrong_call(loose):
    with pytest.raises(InputError, match="there is no paper 'pp'"):
        call("audit", "pp")
    rewrite(folder(loose) / "record.json", lambda t: t.replace('"format": 1', '"format": 2'))
    with pytest.raises(InputError, match="Upgrade"):
        call("audit")


def test_a_damaged_record_is_not_called_another_papers(loose):
    (folder(loose) / "record.json").write_text("{")
    found, _ = findings()
    assert "truncated or damaged" in found and "another paper" not in found


def test_a_plugin_that_was_edited_after_its_verdict_is_pointed_out(study):
    plugin = study.root / "mine.py"
    plugin.write_text(PLUGIN)
    study.edit(protocol(learners=PROTOCOL["learners"] | {"ours": {"use": "mine.py"}}))
    freeze(study.project, "p", "e")
    study.run()
    assert "has changed since" not in findings()[1]
    plugin.write_text(PLUGIN + "SPEED = 2\n")
    found, unchecked = findings()
    assert not found and "has changed since (runs: 1)" in unchecked
