"""Freezing a protocol, and amending a frozen one in the open."""

from collections.abc import Iterator
from datetime import UTC, datetime

from unitmech.code import code_digest, libraries, run_code
from unitmech.errors import InputError, at
from unitmech.evidence.gates import GATE_VERSION
from unitmech.evidence.ledger.history import History, head, top_level, uncommitted
from unitmech.evidence.ledger.ledger import Ledger, add_amendment, open_ledger, refuse_former_name
from unitmech.evidence.ledger.lock import (
    admit,
    data_changes,
    is_replaced,
    lock_path,
    read_lock,
    sources_of,
)
from unitmech.evidence.ledger.records import Amendment, Lock, sole_writer, to_json
from unitmech.evidence.ledger.reuse import (
    Scored,
    Seen,
    all_scored,
    refuse_lost_verdict,
    restore_records,
    shared_seeds,
    shares_rows,
    spent_locks,
)
from unitmech.evidence.ledger.views import check_views, refresh_views
from unitmech.evidence.numbers import listed
from unitmech.evidence.power import estimate_power
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.loading import load_design, protocol_path, tiers_of
from unitmech.evidence.protocol.paper import load_paper
from unitmech.evidence.protocol.settings import differences
from unitmech.evidence.protocol.validation import ready_to_freeze
from unitmech.files import write_text
from unitmech.project import Project


def freeze(project: Project, paper: str, experiment: str, reference: str = "") -> Lock:
    """Freezing again changes nothing but the reference, and restores a lock that was lost."""
    design = load_design(project, paper, experiment, "confirmatory")
    with sole_writer(project):
        ledger = open_ledger(project, paper)
        lock = _current(project, ledger, experiment)
        if lock is None:
            lock = _new_lock(project, design, ledger, None)
        else:
            _write(project, paper, lock)
            admit(project, design)
        if reference:
            lock = Lock.model_validate(lock.stored() | {"reference": reference})
        _write(project, paper, lock)
    return lock


def amend(
    project: Project, paper: str, experiment: str, reason: str, never_ran: bool = False
) -> Amendment:
    """Open the next attempt, on the protocol and the code as they now stand."""
    design = load_design(project, paper, experiment, "confirmatory")
    with sole_writer(project):
        ledger, old = _amendable(project, paper, experiment, reason)
        if never_ran and (runs := ledger.runs_under(old)):
            raise InputError(f"attempt {old.attempt} did run, as {runs[0].id}. Use fresh seeds.")
        new = _new_lock(project, design, ledger, old, never_ran)
        amendment = Amendment(
            paper=paper,
            experiment=experiment,
            action="new_attempt",
            reason=reason,
            time=new.time,
            differences=list(_lock_changes(ledger, old, new)),
            never_ran=never_ran,
            earlier=ledger.digests(),
            amends=old,
            opens=new,
        )
        # The amendment holds the new lock, so a crash between the two writes loses nothing.
        add_amendment(ledger, amendment)
        _write(project, paper, new)
        refresh_views(project)
    return amendment


def withdraw(project: Project, paper: str, experiment: str, reason: str) -> Amendment:
    """Withdraw the verdicts of the latest attempt. Its records stay."""
    with sole_writer(project):
        ledger, lock = _amendable(project, paper, experiment, reason)
        if not ledger.runs_under(lock):
            raise InputError(f"attempt {lock.attempt} has not run, so it has no verdict.")
        if ledger.withdrawal(lock):
            raise InputError(f"the verdict of attempt {lock.attempt} is withdrawn already.")
        amendment = Amendment(
            paper=paper,
            experiment=experiment,
            action="withdraw",
            reason=reason,
            time=_now(),
            earlier=ledger.digests(),
            amends=lock,
        )
        add_amendment(ledger, amendment)
        refresh_views(project)
    return amendment


def restore(project: Project, paper: str) -> list[str]:
    """Put back the records that were made on this disk, and that the ledger has lost since."""
    with sole_writer(project):
        restored = restore_records(project, open_ledger(project, paper))
        refresh_views(project)
    return restored


def _current(project: Project, ledger: Ledger, experiment: str) -> Lock | None:
    """The lock in force. Deleting its file undoes nothing that the ledger or git holds."""
    beside, held = read_lock(project, ledger.paper, experiment), ledger.locks_of(experiment)
    if is_replaced(beside, held):
        return held[-1]
    if beside or not head(project.root):
        return beside
    versions = History(project).locks(lock_path(project, ledger.paper, experiment))
    return versions[-1][1] if versions else None


def _amendable(project: Project, paper: str, experiment: str, reason: str) -> tuple[Ledger, Lock]:
    if not reason.strip():
        raise InputError("an amendment needs a --reason. It goes into the ledger.")
    ledger = open_ledger(project, paper)
    check_views(project, paper)
    lock = _current(project, ledger, experiment)
    if lock is None:
        name = f"{paper}/{experiment}"
        raise InputError(f"{name} is not frozen. Edit it freely, then `unitmech freeze {name}`.")
    return ledger, lock


def _new_lock(
    project: Project, design: Design, ledger: Ledger, old: Lock | None, never_ran: bool = False
) -> Lock:
    refuse_former_name(project, design.paper)
    refuse_lost_verdict(project, ledger, design)
    where = str(protocol_path(project, design.paper, design.experiment))
    with at(where):
        design = ready_to_freeze(design, project.root, project.data)
    sources, scored = sources_of(project, design), list(all_scored(project))
    planned = Scored.of(design, sources, project.root)
    statements = load_paper(project, design.paper).statements()
    draft = Lock(
        digest="",
        gate_version=GATE_VERSION,
        attempt=old.attempt + 1 if old else 1,
        supersedes=old.digest if old else None,
        time=_now(),
        commit=_commit(project, design),
        code=code_digest(design.uses(), project.root),
        libraries=libraries(design.uses(), project.root),
        sources=sources,
        previously_seen=design.previously_seen
        or any(shares_rows(planned, seen) for _, seen in scored),
        world_code=planned.world_code,
        claims={gate.claim: statements[gate.claim] for gate in design.gates},
        power=estimate_power(design, ledger.runs_of(design.experiment, "development")),
        earlier=ledger.digests(),
        design=design,
    )
    with at(where):
        used = [*_planned(project, ledger, draft, old, never_ran), *scored]
        _refuse_used_seeds(draft, used, old if old and not ledger.runs_under(old) else None)
    # Read back from JSON, so that every default counts as set and the digest covers it.
    fields = draft.model_dump(mode="json")
    return Lock.model_validate(fields | {"digest": Lock.model_validate(fields).content_digest()})


def _planned(
    project: Project, ledger: Ledger, new: Lock, old: Lock | None, never_ran: bool
) -> Iterator[tuple[str, Seen]]:
    """The experiment's other tiers and attempts, which may have run on another disk."""
    names = new.design.paper, new.design.experiment
    for tier in tiers_of(project, *names)[:-1]:
        design = load_design(project, *names, tier)
        same = (name for name, use in design.worlds.items() if new.design.worlds.get(name) == use)
        sources = {name: new.sources[name] for name in same if name in new.sources}
        yield f"the {tier} tier", Scored.of(design, sources, project.root)
    for lock in spent_locks(ledger):
        if lock.design.experiment == new.design.experiment:
            yield f"attempt {lock.attempt}", lock
    if old and not never_ran:
        yield f"attempt {old.attempt}", old


def _refuse_used_seeds(new: Lock, used: list[tuple[str, Seen]], unrun: Lock | None) -> None:
    for name, seen in used:
        if shared := shared_seeds(new, seen):
            world, seed = shared[0]
            excuse = ", or say --never-ran if it never ran" if seen is unrun else ""
            raise InputError(
                f"tiers.confirmatory.seeds: {name} used seed {seed} in world {world!r}. Choose "
                f"seeds that it did not use{excuse}, or declare `previously_seen: true`, a label "
                "that then stands beside the verdict."
            )


def _commit(project: Project, design: Design) -> str | None:
    top = top_level(project.root)
    if top is None:
        return None
    files = run_code(design.uses(), project.root).files
    # An installed copy of this package is no part of the repository, wherever it lies.
    own = [path for path in files if "site-packages" not in path.parts]
    if changed := uncommitted(top, own):
        raise InputError(
            f"a lock names the commit that holds its code. Commit these first:{listed(changed)}"
        )
    return head(project.root)


def _lock_changes(ledger: Ledger, old: Lock, new: Lock) -> Iterator[str]:
    yield from differences(ledger.renamed(old.design), new.design)
    yield from data_changes(old.sources, new.sources)
    for claim, statement in old.claims.items():
        if new.claims.get(claim, statement) != statement:
            yield f"the claim {claim} was: {statement}"
    if old.code != new.code:
        yield f"the code was {old.code[:12]}, and is now {new.code[:12]}"


def _write(project: Project, paper: str, lock: Lock) -> None:
    write_text(lock_path(project, paper, lock.design.experiment), to_json(lock.stored()))


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
