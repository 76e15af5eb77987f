"""The runs that a target stands for. One that lacks its data does not stop the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unitmech.errors import DamagedError, InputError, UnavailableError
from unitmech.evidence.ledger.lock import admit
from unitmech.evidence.ledger.outcome import Outcome
from unitmech.evidence.ledger.recording import receipt_key, still_holds
from unitmech.evidence.protocol.design import Design
from unitmech.files import digest
from unitmech.pipeline.healing import heal
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.preflight import make_ready
from unitmech.pipeline.stages.tickets import LedgerTicket, Ticket
from unitmech.pipeline.vetting import vet
from unitmech.project import Project
from unitmech.schema import read_result


@dataclass(frozen=True)
class Run:
    design: Design
    jobs: list[Ticket]

    @property
    def receipt(self) -> Path:
        return self.jobs[-1].outputs["receipt"]


@dataclass(frozen=True)
class Schedule:
    runs: list[Run]
    skipped: list[str]
    """Why runs that lack data or a library were left out."""


def plan_runs(project: Project, designs: Sequence[Design], locked: bool) -> Schedule:
    """Writes the tickets of every run, once none is refused. Only a `locked` project is healed."""
    ready, skipped = [], []
    for design, fault in zip(designs, vet(designs, project), strict=True):
        try:
            if fault:
                raise fault
            make_ready(design, project)
            admit(project, design)
        except UnavailableError as error:
            skipped.append(f"{design.name} was not run: {error}")
        else:
            ready.append(design)
    if skipped and not ready:
        raise InputError("\n".join(skipped))
    return Schedule([_planned(project, design, locked) for design in ready], skipped)


def _planned(project: Project, design: Design, locked: bool) -> Run:
    jobs = plan_jobs(design, project, project.results)
    ledger = LedgerTicket(
        stage="ledger",
        key=digest([jobs[-1].key, receipt_key(project, design)])[:20],
        root=project.root,
        results=project.results,
        inputs=jobs[-1].outputs,
        record_reproductions=project.config.record_reproductions,
    )
    run = Run(design, [*jobs, ledger])
    ledger.path.parent.mkdir(parents=True, exist_ok=True)
    for job in run.jobs:
        # Every plan puts a torn ticket right, so these thousands of files need no fsync.
        text = job.model_dump_json().encode()
        if not job.path.exists() or job.path.read_bytes() != text:
            job.path.write_bytes(text)
    if locked:
        heal(run.jobs)
    if run.receipt.exists() and not _holds(project, run.receipt):
        run.receipt.unlink()
    return run


def _holds(project: Project, receipt: Path) -> bool:
    try:
        return still_holds(project, read_result(Outcome, receipt))
    except DamagedError:
        return False
