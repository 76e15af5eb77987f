"""That each confirmatory run was under a lock, and that each lock still describes its protocol."""

from pathlib import Path

from unitmech.errors import InputError
from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.ledger.ledger import Ledger, Run
from unitmech.evidence.ledger.lock import (
    data_changes,
    is_replaced,
    lock_path,
    locked_experiments,
    read_lock,
)
from unitmech.evidence.ledger.records import Lock
from unitmech.evidence.ledger.reuse import shared_pairs, spent_locks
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
    project: Project, name: str, experiment: str, paper: Paper, lock: Lock, notes: Notes
) -> None:
    path = protocol_path(project, name, experiment)
    with notes.catching("protocol"):
        design = load_design(project, name, experiment, "confirmatory")
        changes = differences(lock.design, design, project.root)
        notes.fail_some("protocol", f"{path} changed after its lock", changes)
    for claim, statement in lock.claims.items():
        if paper.statements().get(claim) != statement:
            notes.fail(
                "protocol",
                f"{path.with_name('paper.yaml')}: the claim {claim} changed after the lock of "
                f"{experiment}. It was: {statement}",
            )


def check_attempts(ledger: Ledger, beside: list[Lock], root: Path, notes: Notes) -> None:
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
        notes.fail_some("lock", f"{name} reuses seeds", _reused(lock, ledger, root))
    for amendment in amendments:
        for run in ledger.runs_under(amendment.amends) if amendment.never_ran else ():
            notes.fail("lock", f"{run.folder} ran an attempt that is declared never to have run.")
    for run in ledger.runs:
        _check_under_lock(run, root, notes)


def _reused(lock: Lock, ledger: Ledger, root: Path) -> list[str]:
    experiment = lock.design.experiment
    seen = [r for r in ledger.runs if r.id in lock.earlier and r.record.experiment == experiment]
    used = {run.id: run.record.design for run in seen}
    spent = (old for old in spent_locks(ledger, experiment) if old.attempt < lock.attempt)
    used |= {f"attempt {old.attempt}": old.design for old in spent}
    return [
        f"{name} used seed {seed} in {world}"
        for name, other in used.items()
        for world, seed in shared_pairs(lock.design, other, root)
    ]


def _check_under_lock(run: Run, root: Path, notes: Notes) -> None:
    record, lock = run.record, run.record.lock
    if (lock is None) != (record.tier == "development"):
        notes.fail("tier", f"{run.folder}: a run has a lock exactly when it is confirmatory.")
    if lock is None:
        return
    changes = differences(lock.design, record.design, root)
    changes += data_changes(lock.sources, record.sources)
    if record.reproduction is None and record.code != lock.code:
        changes.append("it is a first run on other code")
    if record.previously_seen != lock.previously_seen:
        changes.append("it is labelled otherwise as to previously seen data")
    notes.fail_some("lock", f"{run.folder} departs from its lock", changes)
