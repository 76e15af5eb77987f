"""Finds what `results/` holds of past runs, and scores their predictions again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from unitmech.errors import InputError
from unitmech.evidence.ledger.outcome import Outcome
from unitmech.evidence.measurements import Measurements
from unitmech.pipeline.stages.evaluate import JobScores, score
from unitmech.pipeline.stages.gate import gather
from unitmech.pipeline.stages.tickets import EvaluateTicket, Ticket, read_ticket, ticket_path
from unitmech.project import Project
from unitmech.schema import read_result


@dataclass(frozen=True)
class Receipt:
    project: Project
    path: Path
    outcome: Outcome

    @cached_property
    def jobs(self) -> list[Ticket]:
        """Every job behind the receipt, with its paths in this copy of the project."""
        found: dict[Path, Ticket] = {}
        pending = [self.path.parent]
        while pending:
            folder = pending.pop()
            if folder not in found:
                found[folder] = _moved(self.project, folder.parent.name, folder.name)
                pending += (path.parent for path in found[folder].inputs.values())
        return list(found.values())

    def scored(self) -> Measurements | None:
        """As its jobs scored it. None if a file that scoring needs is gone."""
        try:
            jobs = self._evaluations()
        except (InputError, OSError):
            return None
        paths = (path for job in jobs for path in (*job.inputs.values(), *job.outputs.values()))
        if not all(map(Path.exists, paths)):
            return None
        parts = [read_result(JobScores, job.outputs["scores"]) for job in jobs]
        return gather(self.outcome.design, parts)

    def rescored(self) -> Measurements:
        return gather(self.outcome.design, [score(job) for job in self._evaluations()])

    def _evaluations(self) -> list[EvaluateTicket]:
        return [job for job in self.jobs if isinstance(job, EvaluateTicket)]


def receipts(project: Project) -> Iterator[Receipt]:
    """Newest first. One that cannot be read is passed over: the workflow makes it again."""
    paths = project.results.glob("ledger/*/receipt.json")
    for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
        with suppress(InputError):
            yield Receipt(project, path, read_result(Outcome, path))


def _moved(project: Project, stage: str, key: str) -> Ticket:
    ticket = read_ticket(stage, ticket_path(project.results, stage, key))
    inputs = {name: project.results.joinpath(*at.parts[-3:]) for name, at in ticket.inputs.items()}
    places = {"root": project.root, "results": project.results, "inputs": inputs}
    return ticket.model_copy(update=places)
