"""Whether a cell that was trained again matches its record."""

from statistics import median

from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.celltable import as_stored
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.lock import is_todays_code
from unitmech.evidence.ledger.outcome import cell_change, metric_changes
from unitmech.evidence.measurements import CellResult
from unitmech.pipeline.retraining.picking import Pick
from unitmech.pipeline.retraining.rerun import where_the_code_is
from unitmech.pipeline.stages.evaluate import Scores
from unitmech.project import Project


def match_record(project: Project, pick: Pick, scores: Scores, notes: Notes) -> None:
    record = pick.run.record
    old = next((result for result in pick.run.cells() if result.cell == pick.cell), None)
    if old is None:
        return  # The audit of the ledger has named it.
    (new,) = as_stored(record.design, scores.cells)
    change = cell_change(old, new)
    if not change:
        notes.did(f"Retrained {pick}: equal in every stored digit.")
        return
    same_code = is_todays_code(record, project.root)
    if same_code and scores.environment == record.environment and record.repeats_exactly:
        notes.fail(
            "retrain",
            f"cell {pick} is not what the same code gives in the same environment: "
            f"{_worst(old, new)}.",
        )
        return
    drift, allowed = _drift(pick.run, old, new), record.design.tolerance.cell
    why = "in another environment" if same_code else f"on other code; {where_the_code_is(pick.run)}"
    if drift <= allowed:
        notes.did(f"Retrained {pick}: moved by {drift:.2%}, within {allowed:.0%}.")
        notes.skip(f"That {pick.run.id} repeats to the bit: it was retrained {why}.")
    elif record.lock is None and not same_code:
        notes.skip(f"Cell {pick}: it moved by {drift:.0%}, but development's code has moved on.")
    else:
        notes.fail(
            "retrain",
            f"cell {pick} moved by {drift:.0%}, past the tolerance of {allowed:.0%}: "
            f"{_worst(old, new)}. It was retrained {why}.",
        )


def _drift(run: Run, old: CellResult, new: CellResult) -> float:
    """The largest relative change in a gate's metric. With no gate, the median metric's."""
    if new.status != old.status:
        return 1.0
    changes, gated = metric_changes(old, new), []
    for gate, result in zip(run.record.design.gates, run.record.gates, strict=False):
        if gate.metric not in changes:
            continue
        size = abs(old.metrics[gate.metric])
        # A checked quantity near zero, such as a rounding error, is measured against its bounds.
        bounded = gate.kind == "check" and not gate.against and size < result.scale
        if bounded and gate.metric in new.metrics:
            shift = abs(new.metrics[gate.metric] - old.metrics[gate.metric]) / result.scale
            changes[gate.metric] = min(changes[gate.metric], shift)
        gated.append(gate.metric)
    return max(changes[name] for name in gated) if gated else median(changes.values() or [0.0])


def _worst(old: CellResult, new: CellResult) -> str:
    if new.status != old.status:
        return f"it is recorded as {old.status}, and is now {new.status}"
    changes = metric_changes(old, new)
    name = max(changes, key=changes.__getitem__)
    return f"{name} is recorded as {old.metrics[name]}, and is now {new.metrics.get(name)}"
