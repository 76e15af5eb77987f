"""That recorded metrics follow from the predictions and the sealed truth in `results/`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

from unitmech.code import libraries
from unitmech.errors import InputError
from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.celltable import DIGITS, cell_name
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.lock import is_todays_code
from unitmech.evidence.ledger.outcome import Outcome, cell_change
from unitmech.evidence.measurements import CellResult, Measurements

_ROUNDING = 10.0 ** (1 - DIGITS)


class FinishedRun(Protocol):
    """What `results/` holds of one finished run."""

    @property
    def outcome(self) -> Outcome: ...

    def scored(self) -> Measurements | None:
        """As its jobs scored it. None if a file that scoring needs is gone."""

    def rescored(self) -> Measurements:
        """As today's code scores its predictions."""


def check_results(
    root: Path, runs: Sequence[Run], results: Iterable[FinishedRun], plugins: bool, notes: Notes
) -> None:
    """A metric that is a plug-in runs only if `plugins` allows it."""
    left = {run.id: run for run in runs if run.record.firewall != "none"}
    total = len(left)
    for result in results:
        run = _record_of(result.outcome, runs, notes)
        if run is None or run.id not in left:
            continue
        record = run.record
        if not plugins and any(use.is_plugin for use in record.design.metrics.values()):
            notes.skip(f"The metrics of {run.folder}: they are the author's code. Use --retrain.")
            continue
        with notes.catching("results"):
            if (scored := result.scored()) is None:
                continue
            same_code = is_todays_code(record, root)
            own = libraries(record.design.uses(), root) if same_code else {}
            alike = not record.unlike(scored.environment | own)
            # Two first runs of one lock differ honestly if they were made on different machines.
            if alike or run.id == result.outcome.record:
                del left[run.id]
                _check_scores(run, result, scored, same_code, alike, notes)
    if done := total - len(left):
        notes.did(f"That metrics follow from the predictions in results/ (runs: {done}).")
    if left:
        notes.skip(
            f"That metrics follow from predictions, where results/ lacks them (runs: {len(left)})."
        )


def _record_of(outcome: Outcome, runs: Sequence[Run], notes: Notes) -> Run | None:
    """The record whose very numbers that run should have given."""
    found = outcome.reproduction
    run = next((run for run in runs if run.id == outcome.record), None)
    if run is None:
        # A rewritten record has a new id. It is still the first run of the same lock.
        firsts = (run for run in runs if run.record.is_of_record)
        same = (run for run in firsts if run.record.design.digest() == outcome.design.digest())
        return next(same, None) if outcome.run and not found else None
    if outcome.run or found is None:
        return run
    if not found.agrees and run.record.lock:
        notes.skip(f"Why a reproduction in results/, unrecorded, disagrees with {run.folder}.")
    repeats = found.same_code and found.same_environment
    exact = not run.record.unlike(run.record.environment)
    return run if found.identical or (repeats and exact) else None


def _check_scores(
    run: Run, result: FinishedRun, scored: Measurements, same_code: bool, alike: bool, notes: Notes
) -> None:
    record, recorded = run.record, run.cells()
    try:
        again = result.rescored()
    except InputError as error:
        if same_code:
            raise
        notes.skip(f"The metrics of {run.folder}: today's code cannot score them ({error})")
        again = scored
    # Simulated data differs in its last bits between CPUs.
    moved = [
        f"the test rows or sealed truth of {world} are not those of the record"
        for world, summary in record.worlds.items()
        if (result.outcome.run == run.id or (alike and same_code))
        and summary.fingerprint != again.worlds[world].fingerprint
    ]
    new_faults = [fault for fault in again.faults if fault not in record.faults]
    notes.fail_some("results", f"{run.folder} fails a fingerprint", new_faults + moved)
    changes = _changed(recorded, again.cells)
    if changes and not same_code and not _changed(recorded, scored.cells):
        notes.skip(f"The metrics of {run.folder}: today's code scores its predictions otherwise.")
    else:
        notes.fail_some("results", f"{run.folder} does not follow from its predictions", changes)


def _changed(recorded: Sequence[CellResult], again: Sequence[CellResult]) -> list[str]:
    now = {result.cell: result for result in again}
    return [
        f"a metric of cell {cell_name(old.cell)} differs by {change:.3%}"
        for old in recorded
        if (change := cell_change(old, now.get(old.cell))) > _ROUNDING
    ]
