"""Moving or renaming hides no record from the audit, and honest use of git raises no alarm."""

import json
import re
import shutil
from contextlib import chdir

import pytest
from evidence.studies import PAPER, PROTOCOL, Study, call, findings, with_seeds

from unitmech.errors import InputError
from unitmech.evidence.freezing import freeze
from unitmech.evidence.ledger.views import refresh_views

REMOVED = r"\[history\] ledgers/\w+/runs/e-confirmatory-\w+ was removed"


def move(study, folder, source=""):
    (study.root / folder).mkdir(parents=True)
    study.git("mv", f"{source}config", f"{source}ledgers", folder)
    return Study(study.root / folder)


def drop_verdict(study):
    shutil.rmtree(next(study.root.glob("ledgers/*/runs/e-confirmatory-*")))
    refresh_views(study.project)


def audited(study):
    with chdir(study.root):
        return findings()


@pytest.mark.parametrize("steps", ["drop commit move commit", "move drop commit", "move drop"])
def test_moving_the_project_hides_no_deleted_record(done, steps):
    inner = done
    for step in steps.split():
        inner = move(done, "sub folder") if step == "move" else inner
        {"drop": lambda at=inner: drop_verdict(at), "commit": done.commit}.get(step, str)()
    assert re.match(REMOVED, audited(inner)[0])


def test_a_project_that_moved_twice_is_followed_to_its_first_home(done):
    move(done, "a")
    done.commit()
    inner = move(done, "b/ledgers", "a/")
    done.commit()
    found, unchecked = audited(inner)
    assert not found and "That the lock came before" not in unchecked
    drop_verdict(inner)
    assert re.match(REMOVED, audited(inner)[0])


def test_another_project_of_the_repository_may_be_deleted(tmp_path):
    kept, scratch, top = Study.create(tmp_path / "a"), Study.create(tmp_path / "b"), Study(tmp_path)
    scratch.run("development")
    top.commit()
    shutil.rmtree(scratch.root)
    top.commit()
    found, unchecked = audited(kept)
    assert not found and "the ledgers that history holds in b/" in unchecked


def test_a_squashed_history_is_sound(done):
    done.git("checkout", "--orphan", "squashed")
    done.commit()
    assert findings()[0] == ""


def test_a_branch_is_sound_when_rebased_and_beside_one_that_lacks_its_run(study):
    study.commit()
    study.git("checkout", "-b", "work")
    study.run("development")
    study.commit()
    freeze(study.project, "p", "e")
    study.commit()
    study.run()
    study.commit()
    study.git("checkout", "main")
    (study.root / "notes.txt").write_text("Other work.")
    study.commit()
    assert findings()[0] == ""
    study.git("rebase", "main", "work")
    found, unchecked = findings()
    assert not found and "this history lacks commit" in unchecked


def test_two_branches_that_ran_their_own_experiments_on_the_same_seeds_merge(study, tmp_path):
    study.write("config/papers/q/paper.yaml", PAPER)
    study.write("config/papers/q/e.yaml", PROTOCOL)
    study.commit()
    theirs = Study(shutil.copytree(study.root, tmp_path / "theirs"))
    for own, paper in ((study, "p"), (theirs, "q")):
        freeze(own.project, paper, "e")
        own.commit()
        own.run(paper=paper)
        own.commit()
    study.git("pull", "--no-rebase", str(theirs.root), check=False)
    call("status", "--refresh")
    study.commit()
    assert len(list(study.root.glob("ledgers/*/runs/*"))) == 2 and findings()[0] == ""


def test_a_file_managers_copies_are_noted_and_sound(done):
    papers = done.root / "config/papers"
    shutil.copytree(papers / "p", papers / "p copy")
    shutil.copy(papers / "p/e.yaml", papers / "p/e copy.yaml")
    shutil.copy(papers / "p/e.lock.json", papers / "p/e copy.lock.json")
    run = next(done.root.glob("ledgers/p/runs/*"))
    shutil.copytree(run, f"{run} copy")
    done.commit()
    found = json.loads(call("audit", "p/e", "--json").stdout)
    assert found["sound"] and re.search(r"p/e copy\.yaml.*p copy", " ".join(found["notes"]))
    assert findings()[0] == ""


def test_a_paper_with_no_records_may_be_renamed_by_moving_its_folder(study):
    refresh_views(study.project)
    study.commit()
    study.git("mv", "config/papers/p", "config/papers/mine")
    assert findings()[0] == ""
    study.run("development", paper="mine")
    assert not (study.root / "ledgers/p").exists()


@pytest.mark.parametrize("moved", [[], ["config/papers"], ["config/papers", "ledgers"]])
def test_a_renamed_paper_keeps_its_locks_records_and_history(done, moved):
    config = done.root / "config/config.yaml"
    config.write_text("# p stays here\ndefault: [p/e, 'p', pp]\n")
    records = {name[10:]: data for name, data in done.files().items() if "/runs/" in name}
    for folder in moved:
        done.git("mv", f"{folder}/p", f"{folder}/mine")
    assert ("unitmech rename p" in findings()[0]) == bool(moved)
    call("rename", "p", "mine")
    assert config.read_text() == "# p stays here\ndefault: [mine/e, 'mine', pp]\n"
    assert all(done.files()[f"ledgers/mine/{name}"] == data for name, data in records.items())
    assert findings()[0] == ""
    done.commit()
    assert "mine/e is frozen" in call("freeze", "mine/e").output
    assert done.run(effect=0, paper="mine", record=True).reproduction.identical
    done.write("config/papers/mine/e.yaml", with_seeds({"first": 201, "count": 10}))
    assert "paper was" not in call("amend", "mine/e", "--reason", "More seeds.").output
    assert "attempt 1: not_confirmed" in call("status", "mine").output
    assert findings()[0] == ""


def test_renaming_hides_no_deleted_record_and_takes_no_other_papers_name(done):
    drop_verdict(done)
    done.commit()
    done.write("config/papers/q/paper.yaml", PAPER)
    for name, words in (("q", "is, or was, a paper's"), ("../x", "cannot be a name")):
        with pytest.raises(InputError, match=words):
            call("rename", "p", name)
    call("rename", "p", "mine")
    done.commit()
    assert re.match(REMOVED, findings()[0])
    with pytest.raises(InputError, match="is, or was, a paper's"):
        call("rename", "q", "p")


def test_a_copied_paper_cannot_run_under_the_originals_lock(done):
    shutil.copytree(done.root / "config/papers/p", done.root / "config/papers/q")
    with pytest.raises(InputError, match='paper was "p"'):
        done.run(paper="q")
