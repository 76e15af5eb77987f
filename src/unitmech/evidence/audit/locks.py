"""That each confirmatory run was under a lock, and that each lock still describes its protocol."""

from collections.abc import Mapping

from unitmech.errors import InputError
from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.ledger.additions import original_of
from unitmech.evidence.ledger.ledger import Ledger, Run
from unitmech.evidence.ledger.lock import (
    data_changes,
    is_replaced,
    lock_path,
    locked_experiments,
    read_lock,
)
from unitmech.evidence.ledger.records import Lock, Record
from unitmech.evidence.ledger.reuse import Seen, shared_seeds, shares_rows, spent_locks
from unitmech.evidence.protocol.loading import load_design, protocol_path
from unitmech.evidence.protocol.paper import Paper
from unitmech.evidence.protocol.settings import differences
from unitmech.project import Project


def read_locks(project: Project, ledger: Ledger, notes: Notes) -> dict[str, Lock]:
    """The locks beside the paper's protocols, by experiment."""
    names = locked_experiments(project, ledger.paper)
    locks = {}
    for name in dict.fromkeys([*names, *(lock.design.experiment for lock in ledger.locks())]):
        with notes.catching("lock"):
            lock = read_lock(project, ledger.paper, name)
            path = lock_path(project, ledger.paper, name)
            if lock is None:
                raise InputError(f"{path} is missing, though the ledger holds an attempt.")
            if is_replaced(lock, ledger.locks_of(name)):
                raise InputError(f"{path} is not the lock of the latest attempt in the ledger.")
            locks[name] = lock
    return locks


def check_protocol(
    project: Project, ledger: Ledger, experiment: str, paper: Paper, lock: Lock, notes: Notes
) -> None:
    path = protocol_path(project, ledger.paper, experiment)
    with notes.catching("protocol"):
        design = load_design(project, ledger.paper, experiment, "confirmatory")
        changes = differences(ledger.renamed(lock.design), design)
        notes.fail_some("protocol", f"{path} changed after its lock", changes)
    for claim, statement in lock.claims.items():
        if paper.statements().get(claim) != statement:
            notes.fail(
                "protocol",
                f"{path.with_name('paper.yaml')}: the claim {claim} changed after the lock of "
                f"{experiment}. It was: {statement}",
            )


def check_attempts(ledger: Ledger, beside: list[Lock], notes: Notes) -> None:
    amendments = [entry.record for entry in ledger.amendments]
    opened = {
        (a.amends.digest, a.amends.attempt + 1, a.opens.digest) for a in amendments if a.opens
    }
    copies = [*(run.record.lock for run in ledger.runs), *beside]
    copies += [lock for a in amendments for lock in (a.amends, a.opens)]
    for lock in filter(None, copies):
        name = f"the lock of {lock.design.name}, attempt {lock.attempt},"
        if lock.digest != lock.content_digest():
            notes.fail("lock", f"{name} was edited in the ledger: it does not match its digest.")
        if set(lock.claims) != {gate.claim for gate in lock.design.gates}:
            notes.fail("lock", f"{name} does not list the claims of its gates.")
        first = (lock.attempt, lock.supersedes) == (1, None)
        if not first and (lock.supersedes, lock.attempt, lock.digest) not in opened:
            notes.fail("lock", f"{name} was opened by no amendment in the ledger.")
    for amendment in amendments:
        if not amendment.never_ran:
            continue
        for run in ledger.runs_under(amendment.amends):
            notes.fail("lock", f"{run.folder} ran an attempt that is declared never to have run.")
    for run in ledger.runs:
        _check_under_lock(run, ledger, notes)
        if run.record.tier == "added" or run.record.design.adds_to:
            with notes.catching("chain"):
                _check_addition(run, original_of(run.record.design, ledger), notes)


def check_seeds(held: list[tuple[Ledger, list[Lock]]], notes: Notes) -> None:
    """A lock names the runs of its paper that came before it. Of others, the order is not known."""
    runs = [run for ledger, _ in held for run in ledger.runs]
    for ledger, locks in held:
        unrun = {a.record.amends.digest for a in ledger.amendments if a.record.never_ran}
        for lock in {lock.digest: lock for lock in locks if lock.digest not in unrun}.values():
            name = f"{ledger.paper}/{lock.design.experiment}, attempt {lock.attempt},"
            before = _came_before(lock, ledger) if lock.world_code is not None else {}
            lead = f"the lock of {name} reuses seeds"
            notes.fail_some("lock", lead, _sharing(lock, before))
            scored = (old for old in before.values() if isinstance(old, Record))
            if not lock.previously_seen and any(shares_rows(lock, old) for old in scored):
                notes.fail("lock", f"the lock of {name} does not say that its data was seen.")
            own = {run.id for run in ledger.runs_under(lock)}
            others = {
                run.id: run.record
                for run in runs
                if run.id not in before.keys() | own and own.isdisjoint(run.record.earlier)
            }
            notes.remark(f"The lock of {name} shares seeds", _sharing(lock, others))


def _came_before(lock: Lock, ledger: Ledger) -> dict[str, Seen]:
    earlier: dict[str, Seen] = {r.id: r.record for r in ledger.runs if r.id in lock.earlier}
    for old in spent_locks(ledger):
        if old.design.experiment == lock.design.experiment and old.attempt < lock.attempt:
            earlier[f"attempt {old.attempt}"] = old
    return earlier


def _sharing(lock: Lock, others: Mapping[str, Seen]) -> list[str]:
    return [
        f"{name} used seed {seed} in {world}"
        for name, other in others.items()
        for world, seed in shared_seeds(lock, other)[:1]
    ]


def _check_addition(run: Run, original: Run, notes: Notes) -> None:
    design, first = run.record.design, original.record.design
    repeated = design.worlds.keys() & first.worlds and design.learners.keys() & first.learners
    if design.gates or design.seeds != first.seeds or repeated or design.tier != "added":
        notes.fail("tier", f"{run.folder} does more than add cells to {original.id}.")


def _check_under_lock(run: Run, ledger: Ledger, notes: Notes) -> None:
    record, lock = run.record, run.record.lock
    if (lock is None) == (record.tier == "confirmatory"):
        notes.fail("tier", f"{run.folder}: a run has a lock exactly when it is confirmatory.")
    if lock is None:
        return
    changes = differences(ledger.renamed(lock.design), record.design)
    changes += data_changes(lock.sources, record.sources)
    if record.reproduction is None and record.code != lock.code:
        changes.append("it is a first run on other code")
    if record.previously_seen != lock.previously_seen:
        changes.append("it is labelled otherwise as to previously seen data")
    notes.fail_some("lock", f"{run.folder} departs from its lock", changes)
