"""Finds what `results/` holds of past runs, whatever has happened to the code since."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from unitmech.errors import InputError
from unitmech.evidence.ledger.outcome import Outcome
from unitmech.pipeline.stages.tickets import Ticket, read_ticket, ticket_path
from unitmech.project import Project
from unitmech.schema import read_result


@dataclass(frozen=True)
class Receipt:
    path: Path
    outcome: Outcome

    @property
    def run(self) -> str | None:
        """The record that the run made or reproduced."""
        reproduction = self.outcome.reproduction
        return self.outcome.run or (reproduction.of if reproduction else None)

    def jobs(self, project: Project) -> list[Ticket]:
        """Every job behind the receipt, with its paths in this copy of the project."""
        found: dict[Path, Ticket] = {}
        pending = [self.path.parent]
        while pending:
            folder = pending.pop()
            if folder not in found:
                found[folder] = _moved(project, folder.parent.name, folder.name)
                pending += (path.parent for path in found[folder].inputs.values())
        return list(found.values())


def receipts(project: Project) -> Iterator[Receipt]:
    """Newest first. One that cannot be read is passed over: the workflow makes it again."""
    paths = project.results.glob("ledger/*/receipt.json")
    for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
        with suppress(InputError):
            yield Receipt(path, read_result(Outcome, path))


def _moved(project: Project, stage: str, key: str) -> Ticket:
    ticket = read_ticket(stage, ticket_path(project.results, stage, key))
    inputs = {name: project.results.joinpath(*at.parts[-3:]) for name, at in ticket.inputs.items()}
    places = {"root": project.root, "results": project.results, "inputs": inputs}
    return ticket.model_copy(update=places)
