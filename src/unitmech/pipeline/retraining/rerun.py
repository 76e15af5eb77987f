"""What the depths that train have in common: a part of a design, and whether it can run here."""

from collections.abc import Collection

from unitmech.errors import InputError
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.lock import data_changes, sources_of
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.gates import Setting
from unitmech.pipeline.preflight import preflight
from unitmech.project import Project


def part_of(
    design: Design, settings: Collection[Setting], models: Collection[str], seeds: list[int]
) -> Design:
    """The smallest design, with no gates, that holds those learners in those settings."""
    worlds, arms = {s.world for s in settings}, {(s.corruption, s.level) for s in settings}
    corruptions = {
        name: use.model_copy(update={"levels": levels})
        for name, use in design.corruptions.items()
        if (levels := [level for level in use.levels if (name, level) in arms])
    }
    return design.model_copy(
        update={
            "worlds": {name: use for name, use in design.worlds.items() if name in worlds},
            "corruptions": corruptions,
            "learners": {name: use for name, use in design.learners.items() if name in models},
            "seeds": seeds,
            "matched_size": [],
            "gates": [],
        }
    )


def require_runnable(project: Project, run: Run, part: Design) -> None:
    """Raises InputError unless this machine has the libraries, and the very data, of the run."""
    preflight(part, project)
    recorded = {world: own for world, own in run.record.sources.items() if world in part.worlds}
    if changes := data_changes(recorded, sources_of(project, part)):
        raise InputError(f"this copy of the data is not the run's: {changes[0]}.")


def where_the_code_is(run: Run) -> str:
    lock = run.record.lock
    if lock and lock.commit and lock.code == run.record.code:
        return f"commit {lock.commit[:12]} holds the locked code"
    return "no commit is on record for the code that ran"
