"""What a project has scored already, in its ledgers and in `results/`."""

import ast
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from unitmech.component import Source
from unitmech.errors import InputError
from unitmech.evidence.ledger.ledger import (
    Ledger,
    Run,
    amendment_files,
    ledger_names,
    open_ledger,
    run_folders,
)
from unitmech.evidence.ledger.records import Lock, Record, Stored, read_json, read_stored
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.loading import list_papers
from unitmech.files import sha256, write_text
from unitmech.project import Project
from unitmech.schema import validate


class Scored(Stored):
    """A run that is in no ledger, or a plan for one."""

    design: Design
    sources: dict[str, list[Source]] = {}
    world_code: dict[str, str] | None = None

    @classmethod
    def of(cls, design: Design, sources: dict[str, list[Source]], root: Path) -> "Scored":
        return cls(design=design, sources=sources, world_code=world_code(design, root))


Seen = Scored | Record | Lock


def world_code(design: Design, root: Path) -> dict[str, str]:
    """A digest of each plug-in world's source, whatever its comments and its file's name."""
    found = {}
    for name, use in design.worlds.items():
        with suppress(OSError, SyntaxError, ValueError):
            if use.is_plugin:
                found[name] = sha256(ast.unparse(ast.parse((root / use.use).read_bytes())))
    return found


def shared_seeds(new: Scored | Lock, old: Seen) -> list[tuple[str, int]]:
    """The worlds of `new` that must be fresh, each with a seed on which `old` drew it too."""
    seeds = set(new.design.seeds).intersection(old.design.seeds)
    if not seeds or new.design.previously_seen:
        return []
    drawn = _drawn(old)
    # Rows that were scored before give a lock its label, whatever the seeds.
    labelled = isinstance(new, Lock) and new.previously_seen
    return [
        (world, min(seeds))
        for world in _sampled_worlds(new.design)
        if drawn & _identity(new, world) and not (labelled and new.sources.get(world))
    ]


def shares_rows(new: Scored | Lock, old: Seen) -> bool:
    """New splits of rows that were scored before are not fresh data."""
    design = new.design
    resplit = {name for name, own in design.traits.worlds.items() if own.replicates == "resplits"}
    resplit |= {
        n for n, use in design.worlds.items() if use.settings.get("replicates") == "resplits"
    }
    drawn = _drawn(old)
    return any(drawn & _identity(new, world) for world in {*new.sources, *resplit})


def _drawn(seen: Seen) -> set[str]:
    return {mark for world in seen.design.worlds for mark in _identity(seen, world)}


def _identity(seen: Seen, world: str) -> set[str]:
    """Two worlds are one if they share any of these, whatever their names and settings."""
    use = seen.design.worlds[world]
    if sources := seen.sources.get(world):
        return {source.sha256 for source in sources}
    if use.use == "external":
        return {f"external {world.partition('@')[0]}"}  # The points of a sweep are one world.
    if not use.is_plugin:
        return {use.use}
    code = (seen.world_code or {}).get(world)
    return {os.path.normpath(use.use), f"{seen.design.name} {world}", *filter(None, [code])}


def _sampled_worlds(design: Design) -> list[str]:
    """An identity holds on any seed, so a world that only exact gates read needs no fresh one."""
    sampled = [gate for gate in design.gates if gate.kind != "check" or not gate.exact]
    if design.gates and not sampled:
        return []
    exact = {setting.world for gate in design.gates for setting in gate.settings()}
    exact -= {setting.world for gate in sampled for setting in gate.settings()}
    return [world for world in design.worlds if world not in exact]


def spent_locks(ledger: Ledger) -> list[Lock]:
    """The locks of attempts that were closed, but for those declared never to have run."""
    closing = [entry.record for entry in ledger.amendments if entry.record.opens]
    return [amendment.amends for amendment in closing if not amendment.never_ran]


def all_scored(project: Project) -> Iterator[tuple[str, Seen]]:
    """Everything that has been scored, each with words for it. Recorded runs come first."""
    for run in (*_recorded(project), *_copies(project)):
        yield f"run {run.id} of {run.record.paper}", run.record
    for found in (*_remembered(project), *_judged(project)):
        yield f"a {found.design.tier} run of {found.design.name} in results/", found


def remember(project: Project, design: Design, sources: dict[str, list[Source]]) -> None:
    """That a design was scored, though no ledger may say so."""
    text = Scored.of(design, sources, project.root).model_dump_json()
    write_text(project.results / "scored" / f"{sha256(text)[:20]}.json", text)


def keep_copy(project: Project, paper: str) -> None:
    """Git can take a record out of the ledger, by a reset or a checkout. It leaves results/."""
    _copy_entries(project.ledgers / paper, project.results / "recorded" / paper)


def restore_records(project: Project, ledger: Ledger) -> list[str]:
    """Puts back the entries that were in this ledger when a verdict was recorded on this disk."""
    folders = (project.results / "recorded" / name for name in ledger.names)
    return [name for folder in folders for name in _copy_entries(folder, ledger.folder)]


def refuse_lost_verdict(project: Project, ledger: Ledger, design: Design) -> None:
    """A new lock must not hide a verdict of the same experiment or claim."""
    claims, papers = {gate.claim for gate in design.gates}, list_papers(project)
    for lost in lost_verdicts(project):
        old = lost.design
        same_claim = not claims.isdisjoint(gate.claim for gate in old.gates)
        if old.paper in ledger.names and (same_claim or old.experiment == design.experiment):
            remedy = "restore its record from git, or run that attempt again, which records it"
            if isinstance(lost, Record):
                remedy = f"put its record back with `unitmech freeze {design.name} --restore`"
        elif old.paper not in papers and same_claim:
            remedy = f"if that paper was renamed, run `unitmech rename {old.paper} {ledger.paper}`"
        else:
            continue
        raise InputError(
            f"{old.name} did run: results/ holds a verdict that the ledger lacks, and a new lock "
            f"would hide it. First {remedy}."
        )


def lost_verdicts(project: Project) -> list[Seen]:
    """Confirmatory runs in `results/` of attempts that have no run in any ledger."""
    held = [run.record for run in _recorded(project) if run.record.lock]
    locks = {record.lock.digest for record in held if record.lock}
    copies = (run.record for run in _copies(project))
    lost = [record for record in copies if record.lock and record.lock.digest not in locks]
    # A run that stopped before its record names no lock.
    known = {(record.experiment, *record.design.seeds) for record in (*held, *lost)}
    stopped = (found for found in _judged(project) if found.design.tier == "confirmatory")
    return [*lost, *(f for f in stopped if (f.design.experiment, *f.design.seeds) not in known)]


def _recorded(project: Project) -> Iterator[Run]:
    return (run for paper in ledger_names(project) for run in open_ledger(project, paper).runs)


# A file of results/ that cannot be read is passed over: nothing there is evidence.
def _copies(project: Project) -> Iterator[Run]:
    for folder in sorted(project.results.glob("recorded/*/runs/[!.]*")):
        with suppress(InputError):
            yield Run.read(folder)


def _remembered(project: Project) -> Iterator[Scored]:
    for path in sorted(project.results.glob("scored/*.json")):
        with suppress(InputError):
            yield read_stored(Scored, path)


def _judged(project: Project) -> Iterator[Scored]:
    """Every run that reached its gates, even one that was then stopped."""
    for path in sorted(project.results.glob("gate/*/judged.json")):
        with suppress(InputError, KeyError, TypeError):
            yield Scored(design=validate(Design, read_json(path)["measurements"]["design"]))


def _copy_entries(source: Path, target: Path) -> list[str]:
    """Each entry that `target` lacks appears there whole. Gives their ids."""
    copied = []
    for entry in (*run_folders(source), *amendment_files(source)):
        if (copy := target / entry.relative_to(source)).exists():
            continue
        partial = copy.with_name(f".{copy.name}.partial")
        partial.parent.mkdir(parents=True, exist_ok=True)
        if entry.is_dir():
            shutil.copytree(entry, partial, dirs_exist_ok=True)
        else:
            shutil.copyfile(entry, partial)
        partial.rename(copy)
        copied.append(entry.stem)
    return copied
