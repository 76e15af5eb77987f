"""The ledgers against git's history."""

from collections.abc import Mapping
from pathlib import Path

from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.ledger.history import History, head
from unitmech.evidence.ledger.ledger import Ledger
from unitmech.evidence.ledger.lock import lock_path
from unitmech.evidence.ledger.records import Lock
from unitmech.project import Project

_NEWEST = "it cannot show that the newest record is gone, or that a lock came before its run."


def check_history(
    project: Project, held: Mapping[str, tuple[Ledger, list[Lock]]], whole: bool, notes: Notes
) -> None:
    """`held` has each paper's ledger and locks. `whole` also covers papers that are gone."""
    if head(project.root) is None:
        notes.skip(f"Git history: this copy has none, so {_NEWEST}")
        return
    history = History(project)
    if history.shallow:
        notes.skip(f"Git history before this shallow clone, so {_NEWEST}")
    if history.vanished:
        folders = ", ".join(sorted(history.vanished))
        notes.skip(f"Whether the ledgers that history holds in {folders} were this project's.")
    paths: dict[str, list[Path]] = {"ledgers": [], "config": []}
    for path in history.versions:
        top, *rest = path.relative_to(project.root).parts
        paper = rest[0] if top == "ledgers" else path.parent.name
        if whole or paper in held:
            paths[top].append(path)
    _check_records(history, paths["ledgers"], notes)
    committed = {p: history.locks(p) for p in paths["config"]}
    known = {lock.digest for _, locks in held.values() for lock in locks}
    for path, versions in committed.items():
        _check_no_lock_lost(history, path, versions, known, notes)
    for ledger, _ in held.values():
        _check_order(project, history, ledger, committed, notes)
    named = {lock.commit for _, locks in held.values() for lock in locks if lock.commit}
    if lost := sorted(commit[:12] for commit in named - history.commits()):
        notes.skip(f"The locked code: this history lacks commit {', '.join(lost)}.")
    notes.did("Git history, for edits to committed records and locks.")


def _check_records(history: History, paths: list[Path], notes: Notes) -> None:
    now = history.blobs([path for path in paths if path.is_file()])
    for path in paths:
        commit, blob = history.versions[path][0]
        if now.get(path) != blob:
            gone = path.parent if not path.parent.exists() else path
            what = f"{path} was edited" if path in now else f"{gone} was removed"
            notes.fail("history", f"{what} after commit {commit[:12]} recorded it.")


def _check_no_lock_lost(
    history: History, path: Path, versions: list[tuple[str, Lock]], known: set[str], notes: Notes
) -> None:
    kept = [commit for commit, lock in versions if lock.digest in known]
    for commit, lock in versions:
        if lock.digest in known:
            continue
        if (
            kept
            and not history.precedes(commit, kept[-1])
            and not history.precedes(kept[0], commit)
        ):
            # Two people froze it on their own branches, and the merge kept one lock.
            notes.skip(f"Whether the rival lock {path} of commit {commit[:12]} was ever run.")
        else:
            notes.fail(
                "history",
                f"{path} of commit {commit[:12]} was replaced or removed with no amendment, "
                "which could hide an attempt.",
            )


def _check_order(
    project: Project,
    history: History,
    ledger: Ledger,
    committed: Mapping[Path, list[tuple[str, Lock]]],
    notes: Notes,
) -> None:
    for run in ledger.runs:
        added, lock = history.versions.get(run.folder / "record.json"), run.record.lock
        if not added:
            notes.skip(f"The history of {run.folder}: it is not committed.")
        if not added or lock is None or run.record.reproduction or history.shallow:
            continue
        versions = committed.get(lock_path(project, ledger.paper, run.record.experiment), [])
        frozen = next((commit for commit, old in versions if old.digest == lock.digest), None)
        if frozen in (None, added[0].commit):
            notes.skip(f"That the lock came before {run.folder}: it was not committed earlier.")
        elif frozen and not history.precedes(frozen, added[0].commit):
            notes.fail("history", f"{run.folder} was committed before its lock was.")
