"""A new lock needs seeds that the project has not scored, and may hide no verdict."""

import json
import re
import shutil
from pathlib import Path

import pytest
from evidence.studies import GATE, PAPER, PROTOCOL, Study, call, findings, protocol, with_seeds

from unitmech.errors import InputError
from unitmech.evidence import freezing
from unitmech.evidence.freezing import amend, freeze
from unitmech.evidence.ledger.lock import admit

SEEDS = {"first": 101, "count": 10}
FRESH = {"first": 201, "count": 10}
CHECK = {key: GATE[key] for key in ("claim", "metric", "candidate", "level")}
EXACT = CHECK | {"kind": "check", "exact": True, "high": 2}
WORLD = (Path(__file__).parent / "first_release/plugins/world.py").read_text()


def scored_elsewhere(study, tier, **changes):
    """Another paper's experiment runs on the seeds that p/e will freeze, and is then deleted."""
    study.write("config/papers/q/paper.yaml", PAPER)
    study.write("config/papers/q/e.yaml", protocol(tiers={tier: {"seeds": SEEDS}}, **changes))
    study.run(tier, paper="q")
    (study.root / "config/papers/q/e.yaml").unlink()


def in_one_world(world):
    return {"worlds": {"w": world}, "metrics": ["point"], "gates": []}


@pytest.mark.parametrize("tier", ["smoke", "development"])
def test_seeds_that_any_experiment_scored_are_refused(study, tier):
    worlds = {"renamed": {"use": "bilinear", "units": 77}}
    scored_elsewhere(study, tier, worlds=worlds, gates=[])
    with pytest.raises(InputError, match=rf"{tier}.* used seed 101 in world 'main'.*previously_s"):
        freeze(study.project, "p", "e")
    study.edit(with_seeds(FRESH))
    assert not freeze(study.project, "p", "e").previously_seen


def test_a_run_that_stopped_after_its_gates_has_used_its_seeds(study):
    study.edit(protocol(tiers={"smoke": {"seeds": SEEDS}}))
    path = study.root / "results/gate/key/judged.json"
    path.parent.mkdir(parents=True)
    path.write_text(study.judged("smoke").model_dump_json())
    study.edit(PROTOCOL)
    with pytest.raises(InputError, match="a smoke run of p/e in results/ used seed 101"):
        freeze(study.project, "p", "e")


def test_declared_reuse_is_labelled_wherever_the_verdict_is(study):
    scored_elsewhere(study, "development")
    study.edit(protocol(previously_seen=True))
    assert "seen before" in call("freeze", "p/e").output
    assert study.run().previously_seen
    assert "confirmed on previously seen data" in call("status", "p").output
    assert findings()[0] == ""


def test_another_simulator_and_exact_gates_may_use_the_same_seeds(study):
    scored_elsewhere(study, "development", **in_one_world({"use": "same_unit"}))
    assert not freeze(study.project, "p", "e").previously_seen
    study.run()
    study.write("config/papers/p/identity.yaml", protocol(gates=[EXACT]))
    assert not freeze(study.project, "p", "identity").previously_seen
    study.write("config/papers/p/mixed.yaml", protocol(gates=[EXACT, GATE]))
    with pytest.raises(InputError, match="used seed 101"):
        freeze(study.project, "p", "mixed")


def test_a_plugin_world_is_the_same_under_another_file_name(study):
    (study.root / "old.py").write_text(WORLD)
    scored_elsewhere(study, "smoke", **in_one_world({"use": "old.py"}))
    (study.root / "old.py").unlink()
    (study.root / "new.py").write_text(f"{WORLD}# Tidied.\n")
    study.edit(protocol(**in_one_world({"use": "new.py", "rows": 50})))
    with pytest.raises(InputError, match="used seed 101 in world 'w'"):
        freeze(study.project, "p", "e")


def test_a_table_that_was_scored_is_labelled_and_another_table_is_fresh(study):
    for name, power in (("seen", 2), ("copy", 2), ("fresh", 3)):
        rows = "".join(f"{row},{row % 7},{row**power}\n" for row in range(40))
        (study.root / f"{name}.csv").write_text("a,b,y\n" + rows)
    table = {"use": "table", "target": "y"}
    scored_elsewhere(study, "smoke", **in_one_world(table | {"path": "seen.csv"}))
    for name, seen in (("copy", True), ("fresh", False)):
        raw = protocol(**in_one_world(table | {"path": f"{name}.csv"}))
        study.write(f"config/papers/p/{name}.yaml", raw)
        assert freeze(study.project, "p", name).previously_seen == seen


@pytest.mark.parametrize("tier", ["smoke", "development"])
def test_no_tier_may_show_the_verdict_of_a_lock_that_has_not_run(frozen, tier):
    frozen.edit(protocol(tiers=PROTOCOL["tiers"] | {tier: {"seeds": SEEDS}}))
    with pytest.raises(InputError, match="p/e is frozen on seed 101 in world 'main', and has not"):
        admit(frozen.project, frozen.design(tier))
    frozen.run()
    assert admit(frozen.project, frozen.design(tier)) is None


def test_the_audit_fails_a_lock_that_was_made_past_the_refusal(study, monkeypatch):
    study.write("config/papers/p/e.yaml", protocol(tiers={"development": {"seeds": SEEDS}}))
    study.run("development")
    study.edit(PROTOCOL)
    monkeypatch.setattr(freezing, "_refuse_used_seeds", lambda *_: None)
    freeze(study.project, "p", "e")
    assert re.fullmatch(
        r"\[lock\] .*reuses seeds: e-development-\w+ used seed 101.*", findings()[0]
    )


def test_two_locks_made_before_either_ran_are_noted_and_sound(study):
    study.write("config/papers/q/paper.yaml", PAPER)
    study.write("config/papers/q/e.yaml", PROTOCOL)
    for paper in "pq":
        freeze(study.project, paper, "e")
    for paper in "pq":
        study.run(paper=paper)
    found = json.loads(call("audit", "--json").stdout)
    assert found["sound"] and "The lock of q/e, attempt 1, shares seeds" in " ".join(found["notes"])


@pytest.mark.parametrize("never_ran", [True, False])
def test_an_amendment_cannot_hide_a_verdict_that_git_took_away(frozen, never_ran):
    frozen.run(effect=0)
    frozen.commit()
    frozen.git("reset", "--hard", "HEAD~")
    frozen.edit(with_seeds(SEEDS if never_ran else FRESH))
    with pytest.raises(InputError, match="p/e did run: results/ holds a verdict"):
        amend(frozen.project, "p", "e", "A typo.", never_ran)


def test_a_new_freeze_after_a_reset_must_first_restore_the_verdict(frozen):
    first = frozen.run(effect=0)
    frozen.commit()
    frozen.git("reset", "--hard", "HEAD~2")
    frozen.write("config/papers/p/renamed.yaml", with_seeds(FRESH))
    frozen.edit(with_seeds(FRESH))
    for experiment in ("e", "renamed"):
        with pytest.raises(InputError, match=r"p/e did run.*--restore"):
            freeze(frozen.project, "p", experiment)
    assert "results/ holds verdicts that no ledger here does: p/e" in call("audit").output
    with pytest.raises(InputError, match=r"(?s)changed after its lock.*unitmech amend"):
        call("freeze", "p/e", "--restore")
    amend(frozen.project, "p", "e", "Fresh seeds.")
    second = frozen.run()
    assert [a.runs for a in frozen.claim().attempts] == [[first.run], [second.run]]
    assert findings()[0] == ""


def test_an_attempt_that_never_ran_shares_no_seeds_with_the_next(frozen):
    amend(frozen.project, "p", "e", "A typo.", never_ran=True)
    frozen.run()
    found = json.loads(call("audit", "--json").stdout)
    assert found["sound"] and not found["notes"]


def test_a_verdict_that_reached_no_ledger_blocks_never_ran(frozen):
    path = frozen.root / "results/gate/key/judged.json"
    path.parent.mkdir(parents=True)
    path.write_text(frozen.judged(effect=0).model_dump_json())
    with pytest.raises(InputError, match=r"did run.*run that attempt again"):
        amend(frozen.project, "p", "e", "A typo.", never_ran=True)


def test_a_clone_without_results_still_knows_the_ledgers_seeds(frozen, tmp_path):
    frozen.run()
    clone = Study(shutil.copytree(frozen.root, tmp_path / "clone"))
    shutil.rmtree(clone.root / "results")
    clone.write("config/papers/p/copy.yaml", PROTOCOL)
    with pytest.raises(InputError, match=r"run e-confirmatory-\w+ of p used seed 101"):
        freeze(clone.project, "p", "copy")
