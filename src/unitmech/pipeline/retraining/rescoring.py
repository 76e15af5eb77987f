"""Recomputes recorded metrics from the predictions and the sealed truth in `results/`."""

from collections.abc import Sequence
from pathlib import Path

from unitmech.errors import InputError
from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.celltable import DIGITS, cell_name
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.lock import is_todays_code
from unitmech.evidence.ledger.outcome import cell_change
from unitmech.evidence.measurements import CellResult
from unitmech.pipeline.retraining.receipts import Receipt, receipts
from unitmech.pipeline.stages.tickets import EvaluateTicket
from unitmech.project import Project
from unitmech.schema import read_result

_ROUNDING = 10.0 ** (1 - DIGITS)


def rescore(project: Project, runs: Sequence[Run], plugins: bool, notes: Notes) -> None:
    """A metric that is a plug-in runs only if `plugins` allows it."""
    left = {run.id: run for run in runs}
    for receipt in receipts(project):
        run = _record_of(receipt, runs, notes)
        if run is None or run.id not in left:
            continue
        if not plugins and any(use.is_plugin for use in run.record.design.metrics.values()):
            notes.skip(f"The metrics of {run.folder}: they are the author's code. Use --retrain.")
            continue
        try:
            jobs = [job for job in receipt.jobs(project) if isinstance(job, EvaluateTicket)]
        except (InputError, OSError):
            continue
        if all(
            path.exists() for job in jobs for path in (*job.inputs.values(), *job.outputs.values())
        ):
            with notes.catching("results"):
                if run.id == receipt.run or _ran_alike(run, jobs[0]):
                    _rescore(project.root, left.pop(run.id), jobs, notes)
    if done := len(runs) - len(left):
        notes.did(f"Metrics and fingerprints recomputed from results/ (runs: {done}).")
    if left:
        notes.skip(
            f"That metrics follow from predictions, where results/ lacks them (runs: {len(left)})."
        )


def _record_of(receipt: Receipt, runs: Sequence[Run], notes: Notes) -> Run | None:
    """The record whose very numbers the receipt's run should have given."""
    outcome, found = receipt.outcome, receipt.outcome.reproduction
    run = next((run for run in runs if run.id == receipt.run), None)
    if run is None:
        # A rewritten record has a new id. It is still the first run of the same lock.
        firsts = (run for run in runs if run.record.lock and not run.record.reproduction)
        same = (run for run in firsts if run.record.design.digest() == outcome.design.digest())
        return next(same, None) if outcome.run and not found else None
    if outcome.run or found is None:
        return run
    if not found.agrees and run.record.lock:
        notes.skip(f"Why a reproduction in results/, unrecorded, disagrees with {run.folder}.")
    repeats = found.same_code and found.same_environment and run.record.repeats_exactly
    return run if found.identical or repeats else None


def _ran_alike(run: Run, job: EvaluateTicket) -> bool:
    """Two first runs of one lock differ honestly if they were made on different machines."""
    from unitmech.pipeline.stages.evaluate import Scores

    environment = read_result(Scores, job.outputs["scores"]).environment
    return environment == run.record.environment and run.record.repeats_exactly


def _rescore(root: Path, run: Run, jobs: list[EvaluateTicket], notes: Notes) -> None:
    # Imported here, since the audit of a fresh clone has no use for the scoring code.
    from unitmech.pipeline.stages.evaluate import Scores, score
    from unitmech.pipeline.stages.gate import gather

    record, recorded, example = run.record, run.cells(), run.example()
    # Drawing the example would build the world, which may be the author's code.
    parts = [score(job.model_copy(update={"example": None})) for job in jobs]
    again = gather(record.design, [part.model_copy(update={"example": example}) for part in parts])
    # Simulated data differs in its last bits between CPUs.
    alike = again.environment == record.environment
    moved = [
        f"the test rows or sealed truth of {world} are not those of the record"
        for world, summary in record.worlds.items()
        if alike and summary.fingerprint != again.worlds[world].fingerprint
    ]
    new_faults = [fault for fault in again.faults if fault not in record.faults]
    notes.fail_some("results", f"{run.folder} fails a fingerprint", new_faults + moved)
    changes = _changed(recorded, again.cells)
    if changes and not is_todays_code(record, root):
        scored = [cell for job in jobs for cell in read_result(Scores, job.outputs["scores"]).cells]
        if not _changed(recorded, scored):
            notes.skip(
                f"The metrics of {run.folder}: today's code scores its predictions otherwise."
            )
            return
    notes.fail_some("results", f"{run.folder} does not follow from its predictions", changes)


def _changed(recorded: Sequence[CellResult], again: Sequence[CellResult]) -> list[str]:
    now = {result.cell: result for result in again}
    return [
        f"a metric of cell {cell_name(old.cell)} differs by {change:.3%}"
        for old in recorded
        if (change := cell_change(old, now.get(old.cell))) > _ROUNDING
    ]
