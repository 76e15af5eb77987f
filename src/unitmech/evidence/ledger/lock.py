"""The lock beside a protocol, and whether a run may go ahead under it."""

from contextlib import suppress
from pathlib import Path

from unitmech.code import code_digest
from unitmech.component import Source
from unitmech.errors import InputError
from unitmech.evidence.ledger.additions import original_of
from unitmech.evidence.ledger.ledger import Ledger, open_ledger, refuse_former_name
from unitmech.evidence.ledger.records import Lock, Record, read_stored
from unitmech.evidence.ledger.reuse import Scored, shared_seeds
from unitmech.evidence.ledger.views import check_views
from unitmech.evidence.numbers import listed
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.loading import (
    is_name,
    list_papers,
    load_design,
    lock_path,
    protocol_path,
)
from unitmech.evidence.protocol.settings import changed_fields, differences
from unitmech.project import Project


def locked_experiments(project: Project, paper: str) -> list[str]:
    paths = sorted((project.papers / paper).glob("*.lock.json"))
    return list(filter(is_name, (path.name.removesuffix(".lock.json") for path in paths)))


def awaiting_a_run(project: Project, ledger: Ledger) -> list[str]:
    """The experiments whose first lock the ledger does not hold yet."""
    return [name for name in locked_experiments(project, ledger.paper) if not ledger.locks_of(name)]


def read_lock(project: Project, paper: str, experiment: str) -> Lock | None:
    path = lock_path(project, paper, experiment)
    if not path.exists():
        return None
    lock = read_stored(Lock, path)
    if lock.digest != lock.content_digest():
        raise InputError(f"{path} was edited: it does not match its digest. Restore it from git.")
    return lock


def admit(project: Project, design: Design) -> Lock | None:
    """The lock of a confirmatory design, or an InputError if that design may not run."""
    refuse_former_name(project, design.paper)
    if design.tier != "confirmatory":
        _refuse_preview(project, design)
    if design.tier == "smoke":
        return None
    # A ledger that cannot take the record should stop the run before it trains.
    ledger = open_ledger(project, design.paper)
    check_views(project, design.paper)
    if design.tier == "development":
        return None
    if design.tier == "added":
        _refuse_other_study(project, design, original_of(design, ledger).record)
        return None
    lock = read_lock(project, design.paper, design.experiment)
    if is_replaced(lock, held := ledger.locks_of(design.experiment)):
        raise InputError(
            f"{lock_path(project, design.paper, design.experiment)} is not the lock of attempt "
            f"{held[-1].attempt}, the latest in the ledger. Restore it from git, or with "
            f"`unitmech freeze {design.name}`."
        )
    if lock is None:
        raise InputError(
            f"{design.name} is not frozen, so its confirmatory tier cannot run. "
            f"Run its development tier, commit, then `unitmech freeze {design.name}`."
        )
    _refuse_changes(project, design, lock, ledger)
    return lock


def _refuse_preview(project: Project, design: Design) -> None:
    """On the seeds of a lock that has not run, another tier would show its verdict unrecorded."""
    for paper in list_papers(project):
        for experiment in locked_experiments(project, paper):
            lock = None
            with suppress(InputError):  # Its own run and the audit say what is wrong with it.
                lock = read_lock(project, paper, experiment)
            if lock is None or set(lock.design.seeds).isdisjoint(design.seeds):
                continue
            if open_ledger(project, paper).runs_under(lock):
                continue
            planned = Scored.of(design, sources_of(project, design), project.root)
            if shared := shared_seeds(lock, planned):
                world, seed = shared[0]
                raise InputError(
                    f"{design.name}: tiers.{design.tier}.seeds: {paper}/{experiment} is frozen on "
                    f"seed {seed} in world {world!r}, and has not run. Choose other seeds, or run "
                    "it first."
                )


def _refuse_other_study(project: Project, design: Design, original: Record) -> None:
    """Added cells take their seeds, arms and metrics from the protocol as it now stands."""
    current = load_design(project, design.paper, design.experiment, "confirmatory")
    if changes := differences(original.design, current):
        raise InputError(
            f"added cells need the protocol of {design.adds_to}:{listed(changes)}\nUndo that."
        )
    shared = design.worlds.keys() & original.design.worlds.keys()
    now = {world: own for world, own in sources_of(project, design).items() if world in shared}
    if changes := data_changes(original.sources_in(shared), now):
        raise InputError(
            f"added cells need the data of {design.adds_to}:{listed(changes)}\nRestore that copy."
        )


def _refuse_changes(project: Project, design: Design, lock: Lock, ledger: Ledger) -> None:
    is_first = not ledger.runs_under(lock)
    amend = f"open a new attempt on fresh seeds: `unitmech amend {design.name} --reason ...`"
    if is_first:
        amend += " (or keep the seeds with --never-ran, if this attempt never ran)"
    if changes := differences(ledger.renamed(lock.design), design):
        path = protocol_path(project, design.paper, design.experiment)
        grown = design.size() > lock.design.size() and not is_first
        hint = "To add a learner or a world to a finished run, list it under `added:`.\n" * grown
        raise InputError(
            f"{path} changed after its lock:{listed(changes)}\n{hint}Undo that, or {amend}."
        )
    if changes := data_changes(lock.sources, sources_of(project, design)):
        raise InputError(
            f"the data of {design.name} changed after its lock:{listed(changes)}\n"
            f"Restore the locked copy, or {amend}."
        )
    if is_first and lock.code != code_digest(design.uses(), project.root):
        place = f"commit {lock.commit[:12]}" if lock.commit else f"the code of {lock.time}"
        raise InputError(
            f"the first run of {design.name} must be on the locked code, which has changed. "
            f"Go back to {place}, or {amend}."
        )


def is_todays_code(record: Record, root: Path) -> bool:
    """Whether the run's code, with its plug-ins, is the code that is here now."""
    try:
        return code_digest(record.design.uses(), root) == record.code
    except InputError:
        return False


def is_replaced(lock: Lock | None, held: list[Lock]) -> bool:
    """Once the ledger holds an attempt, only an amendment may replace its lock."""
    latest = [known.digest for known in held if known.attempt == held[-1].attempt]
    return bool(latest) and (lock is None or lock.digest not in latest)


def sources_of(project: Project, design: Design) -> dict[str, list[Source]]:
    """The real data of each world that has any."""
    from unitmech.worlds.base import Folders  # It needs numpy, which reading a lock does not.

    folders = Folders(project.root, project.data)
    worlds = {name: use.build("world", project.root) for name, use in design.worlds.items()}
    return {name: found for name, world in worlds.items() if (found := world.sources(folders))}


def data_changes(old: dict[str, list[Source]], new: dict[str, list[Source]]) -> list[str]:
    def hashes(sources: dict[str, list[Source]]) -> dict[str, str]:
        return {world: " ".join(sorted(s.sha256 for s in own)) for world, own in sources.items()}

    return list(changed_fields(hashes(old), hashes(new), "the hash of worlds"))
