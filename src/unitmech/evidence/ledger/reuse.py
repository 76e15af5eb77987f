"""Which seeds and data a project has used already."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from unitmech.component import Source
from unitmech.errors import InputError
from unitmech.evidence.ledger.ledger import Ledger, open_ledger
from unitmech.evidence.ledger.records import Lock
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.loading import list_papers, load_design, tiers_of
from unitmech.evidence.protocol.settings import filled
from unitmech.project import Project


def refuse_reused(
    project: Project, design: Design, ledger: Ledger, old: Lock | None, never_ran: bool
) -> None:
    runs = [run for run in ledger.runs if run.record.experiment == design.experiment]
    used = [(f"run {run.id}", run.record.design) for run in runs]
    for tier in tiers_of(project, design.paper, design.experiment):
        if tier != "confirmatory":
            declared = load_design(project, design.paper, design.experiment, tier)
            used.append((f"the {tier} tier", declared))
    spent = spent_locks(ledger, design.experiment) + ([old] if old and not never_ran else [])
    used += [(f"attempt {lock.attempt}", lock.design) for lock in spent]
    unrun = old.design if old and not ledger.runs_under(old) else None
    for name, other in used:
        for world, seed in shared_pairs(design, other, project.root):
            raise InputError(
                f"tiers.confirmatory.seeds: {name} used seed {seed} in world {world!r}. "
                "Choose seeds that it did not use"
                + (", or say --never-ran if it never ran." if other is unrun else ".")
            )


def spent_locks(ledger: Ledger, experiment: str) -> list[Lock]:
    """The locks of attempts that were closed, but for those declared never to have run."""
    closing = [entry.record for entry in ledger.amendments if entry.record.opens]
    return [a.amends for a in closing if a.experiment == experiment and not a.never_ran]


def shared_pairs(design: Design, other: Design, root: Path) -> Iterator[tuple[str, int]]:
    """Neither renaming a world nor adjusting one of its settings makes a used seed fresh."""
    seeds = sorted(set(design.seeds) & set(other.seeds))
    if not seeds:
        return
    with suppress(InputError):
        other = filled(other, root)
    earlier = [(use.use, use.settings) for use in other.worlds.values()]
    for name, use in design.worlds.items():
        if name in other.worlds or (use.use, use.settings) in earlier:
            yield from ((name, seed) for seed in seeds)


def scored_before(project: Project, sources: dict[str, list[Source]]) -> bool:
    """New splits of rows that any run of the project has scored are not fresh data."""
    wanted = {source.sha256 for own in sources.values() for source in own}
    runs = (run for paper in list_papers(project) for run in open_ledger(project, paper).runs)
    held = (source for run in runs for own in run.record.sources.values() for source in own)
    return bool(wanted) and any(source.sha256 in wanted for source in held)
