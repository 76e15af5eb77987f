"""What the Snakefile asks for: which runs a target means, and each job's inputs."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from unitmech.errors import DamagedError, InputError, UnavailableError
from unitmech.evidence.design import Design
from unitmech.evidence.lock import admit
from unitmech.evidence.protocol import list_papers
from unitmech.evidence.recording import Outcome, receipt_key, still_holds
from unitmech.files import digest, write_text
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.local import STAGE_COMMAND
from unitmech.pipeline.preflight import preflight
from unitmech.pipeline.selection import select
from unitmech.project import Project
from unitmech.schema import read_result
from unitmech.stages.tickets import LedgerTicket, Ticket, outputs_of, ticket_path


@contextmanager
def _plainly() -> Iterator[None]:
    """Snakemake would wrap an exception in a traceback; it lets an exit through."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


class Session:
    """Plans lazily, so that a cluster job, which parses the Snakefile again, plans nothing."""

    command = shlex.join(STAGE_COMMAND)
    python = shlex.quote(sys.executable)

    def __init__(self, config: Mapping[str, Any]) -> None:
        settings = dict(config)
        chosen = settings.pop("run", None)
        self.chosen = chosen.split(",") if isinstance(chosen, str) else chosen
        with _plainly():
            self.project = Project.open(Path(), settings)
            self.papers = list_papers(self.project)
        self.results = self.project.results
        self._receipts: dict[tuple[Any, ...], list[Path]] = {}
        self._tickets: dict[Path, Ticket] = {}
        self._lock = FileLock(self.results / ".running")
        self.skipped: list[str] = []

    def targets(self) -> dict[str, Callable[[Any], list[Path]]]:
        """For each target, the input function that plans its runs and gives their receipts."""
        return {paper: self._target([paper]) for paper in self.papers} | {
            "main": self._target(self.project.config.default),
            "smoke": self._target([], smoke=True),
            "all": self._target([]),
        }

    def _target(self, names: list[str], smoke: bool = False) -> Callable[[Any], list[Path]]:
        def receipts(_: Any) -> list[Path]:
            wanted = self.chosen or names
            key = (*wanted, smoke)
            if key not in self._receipts:
                with _plainly():
                    self._receipts[key] = self._plan(select(self.project, wanted, smoke))
            return self._receipts[key]

        return receipts

    def inputs(self, stage: str) -> Callable[[Any], list[Path]]:
        def paths(wildcards: Any) -> list[Path]:
            path = ticket_path(self.results, stage, wildcards.key)
            with _plainly():
                return [*(self._tickets.get(path) or _read_ticket(path)).inputs.values()]

        return paths

    def outputs(self, stage: str) -> list[str]:
        return [*map(str, outputs_of(self.results, stage, "{key}").values())]

    def ticket(self, stage: str) -> str:
        return str(ticket_path(self.results, stage, "{key}"))

    def hold(self) -> None:
        """Refuse a second run. The kernel drops this lock when a run is killed."""
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            sys.exit("error: another run is using this project. Wait for it to end, and run again.")

    def _plan(self, designs: list[Design]) -> list[Path]:
        receipts = []
        for design in designs:
            try:
                preflight(design, self.project)
                admit(self.project, design)
            except UnavailableError as error:
                self.skipped.append(f"{design.paper}/{design.experiment} was not run: {error}")
            else:
                receipts.append(self._write_tickets(design))
        if self.skipped and not receipts:
            raise InputError("\n".join(self.skipped))
        return receipts

    def _write_tickets(self, design: Design) -> Path:
        jobs = plan_jobs(design, self.project, self.results)
        ledger = LedgerTicket(
            stage="ledger",
            key=digest([jobs[-1].key, receipt_key(self.project, design)])[:20],
            root=self.project.root,
            results=self.results,
            inputs=jobs[-1].outputs,
            record_reproductions=self.project.config.record_reproductions,
        )
        for job in (*jobs, ledger):
            self._tickets[job.path] = job
            write_text(job.path, job.model_dump_json())
        receipt = ledger.outputs["receipt"]
        if receipt.exists() and not self._holds(receipt):
            receipt.unlink()
        return receipt

    def _holds(self, receipt: Path) -> bool:
        try:
            return still_holds(self.project, read_result(Outcome, receipt))
        except DamagedError:
            return False


class _AnyTicket(Ticket, extra="ignore"):
    """The fields that the tickets of all stages share."""


def _read_ticket(path: Path) -> Ticket:
    return read_result(_AnyTicket, path)
