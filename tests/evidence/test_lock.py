import json

import pytest
from evidence.studies import GATE, PLUGIN, PROTOCOL, call, protocol, with_seeds

from unitmech.errors import InputError
from unitmech.evidence.freezing import amend, freeze, withdraw
from unitmech.evidence.ledger.lock import admit
from unitmech.evidence.ledger.records import Lock

LOCK = "config/papers/p/e.lock.json"
FRESH = {"first": 201, "count": 10}


def admitted(study):
    return admit(study.project, study.design())


def with_plugin(study):
    (study.root / "mine.py").write_text(PLUGIN)
    study.edit(protocol(learners=PROTOCOL["learners"] | {"ours": {"use": "mine.py"}}))


def on_a_table(study, seeds, rows=40):
    lines = "".join(f"{row},{row % 7},{row * row}\n" for row in range(rows))
    (study.root / "t.csv").write_text("a,b,y\n" + lines)
    worlds = {"t": {"use": "table", "path": "t.csv", "target": "y"}}
    study.edit(with_seeds(seeds, worlds=worlds, metrics=["point"], gates=[]))


def test_only_the_confirmatory_tier_needs_a_lock(study):
    assert admit(study.project, study.design("development")) is None
    with pytest.raises(InputError, match=r"is not frozen.*unitmech freeze p/e"):
        admitted(study)


def test_a_lock_holds_the_design_the_commit_and_the_power(frozen):
    lock = admitted(frozen)
    assert lock.design == frozen.design()
    assert lock.commit == frozen.git("rev-parse", "HEAD~").stdout.strip()
    (power,) = lock.power
    assert (power.power > 0.99, power.false_rate < 0.02, power.seeds_needed) == (True, True, 5)
    assert lock.digest in call("freeze", "p/e").output


def test_the_lock_says_when_power_is_unknown_or_out_of_reach(study):
    assert "No development run" in call("freeze", "p/e").output
    (study.root / LOCK).unlink()
    study.run("development", effect=-0.1)
    assert "Even 1,000 seeds cannot give 80%" in call("freeze", "p/e").output


def test_a_reference_leaves_the_digest_as_it_was_posted(frozen):
    before = admitted(frozen)
    call("freeze", "p/e", "--reference", "https://example.org/1")
    after = admitted(frozen)
    assert (after.digest, after.reference) == (before.digest, "https://example.org/1")


def test_a_changed_protocol_is_refused_with_the_difference(frozen):
    frozen.edit(protocol(budget={"epochs": 99}))
    words = r"(?s)e\.yaml changed.*ours.budget.epochs was 100, and is now 99.*unitmech amend"
    for action in (admitted, lambda study: freeze(study.project, "p", "e")):
        with pytest.raises(InputError, match=words):
            action(frozen)


def test_a_setting_added_to_the_schema_since_is_no_change(frozen):
    old = json.loads((frozen.root / LOCK).read_text())
    del old["design"]["learners"]["ours"]["settings"]["budget"]["schedule"]
    del old["design"]["tolerance"]
    old["digest"] = Lock.model_validate(old).content_digest()
    (frozen.root / LOCK).write_text(json.dumps(old))
    frozen.run()
    assert frozen.claim().attempts[0].lock == old["digest"]
    assert frozen.run().reproduction.identical


def test_an_edited_lock_is_refused(frozen):
    path = frozen.root / LOCK
    path.write_text(path.read_text().replace('"ceiling": 0.1', '"ceiling": 0.5'))
    with pytest.raises(InputError, match="does not match its digest"):
        admitted(frozen)


def test_only_the_first_run_must_be_on_the_locked_code(study):
    with_plugin(study)
    freeze(study.project, "p", "e")
    (study.root / "mine.py").write_text(PLUGIN + "# moved on")
    with pytest.raises(InputError, match="must be on the locked code"):
        study.run()
    (study.root / "mine.py").write_text(PLUGIN)
    study.run()
    (study.root / "mine.py").write_text(PLUGIN + "# moved on")
    assert not study.run().reproduction.same_code


def test_code_must_be_committed(study):
    study.commit()
    with_plugin(study)
    with pytest.raises(InputError, match=r"Commit these first:\s+mine\.py"):
        freeze(study.project, "p", "e")


def test_real_data_is_locked_by_hash_and_new_splits_of_it_are_previously_seen(study):
    on_a_table(study, [101])
    assert not freeze(study.project, "p", "e").previously_seen
    study.run()
    on_a_table(study, [101], rows=41)
    with pytest.raises(InputError, match="the data of p/e changed"):
        admitted(study)
    on_a_table(study, [102])
    assert amend(study.project, "p", "e", "New splits.").opens.previously_seen
    assert study.run().previously_seen


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (with_seeds([5, *range(101, 110)]), "development tier used seed 5 in world 'main'"),
        (with_seeds([0, *range(101, 110)]), "smoke tier used seed 0"),
        (with_seeds([101, 102, 103, 104]), "cannot pass.*at least 5 seeds"),
        (
            with_seeds(
                [101, 102, 103, 104, 105],
                gates=[GATE, GATE | {"claim": "other"}],
                multiplicity="bonferroni",
            ),
            "at least 6 seeds",
        ),
    ],
)
def test_freezing_refuses_reused_seeds_and_hopeless_gates(study, raw, words):
    study.edit(raw)
    with pytest.raises(InputError, match=words):
        freeze(study.project, "p", "e")
    assert not (study.root / LOCK).exists()


def test_renaming_a_world_does_not_make_its_seeds_fresh(study):
    study.run("development")
    worlds = dict(zip("ab", PROTOCOL["worlds"].values(), strict=True))
    study.edit(protocol(worlds=worlds, gates=[], tiers={"confirmatory": {"seeds": [3]}}))
    with pytest.raises(InputError, match=r"run e-development-\w+ of p used seed 3 in world 'a'"):
        freeze(study.project, "p", "e")


def test_an_amendment_needs_fresh_seeds_and_keeps_the_earlier_verdict(frozen):
    first = frozen.run(effect=0)
    with pytest.raises(InputError, match="used seed 101"):
        amend(frozen.project, "p", "e", "Again.")
    with pytest.raises(InputError, match="did run"):
        amend(frozen.project, "p", "e", "Again.", never_ran=True)
    frozen.edit(with_seeds(FRESH, budget={"epochs": 200}))
    assert "epochs was 100, and is now 200" in call("amend", "p/e", "--reason", "Longer.").output
    assert frozen.claim().status == "open"
    second = frozen.run()
    claim = frozen.claim()
    assert (claim.status, claim.evidence) == ("confirmed", [second.run])
    assert [(a.verdict, a.runs) for a in claim.attempts] == [
        ("not_confirmed", [first.run]),
        ("confirmed", [second.run]),
    ]
    assert "attempt 1: not_confirmed" in call("status").output


def test_an_attempt_that_never_ran_may_keep_its_seeds(frozen):
    with pytest.raises(InputError, match="or say --never-ran"):
        amend(frozen.project, "p", "e", "A typo.")
    frozen.edit(protocol(budget={"epochs": 200}))
    with pytest.raises(InputError, match="attempt 1 used seed 101"):
        amend(frozen.project, "p", "e", "A typo.")
    assert amend(frozen.project, "p", "e", "A typo.", never_ran=True).opens == admitted(frozen)


def test_deleting_the_lock_opens_no_new_attempt(frozen):
    lock = admitted(frozen)
    frozen.run(effect=0)
    (frozen.root / LOCK).unlink()
    with pytest.raises(InputError, match="not the lock of attempt 1"):
        admitted(frozen)
    frozen.edit(with_seeds(FRESH))
    with pytest.raises(InputError, match="changed after its lock"):
        freeze(frozen.project, "p", "e")
    frozen.edit(PROTOCOL)
    assert admitted(frozen) == lock


def test_a_withdrawn_verdict_stays_listed(frozen):
    with pytest.raises(InputError, match="has not run"):
        withdraw(frozen.project, "p", "e", "A bug.")
    frozen.run()
    call("amend", "p/e", "--withdraw", "--reason", "A sign was wrong.")
    (attempt,) = frozen.claim().attempts
    assert (frozen.claim().status, attempt.verdict) == ("withdrawn", "confirmed")
    assert (attempt.withdrawal, frozen.run().withdrawn) == ("A sign was wrong.", True)


def test_only_an_attempt_with_no_run_is_offered_its_seeds_again(frozen):
    changed = protocol(budget={"epochs": 7})
    frozen.edit(changed)
    with pytest.raises(InputError, match="--never-ran"):
        admitted(frozen)
    frozen.edit(PROTOCOL)
    frozen.run()
    frozen.edit(changed)
    with pytest.raises(InputError, match=r"--reason \.\.\.`\.$"):
        admitted(frozen)
