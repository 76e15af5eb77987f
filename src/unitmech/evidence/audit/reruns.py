"""The depths of the audit that train: which cells run again, and what their numbers show."""

import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from statistics import median
from typing import Literal, NamedTuple

from unitmech.errors import InputError, UnavailableError, suggest
from unitmech.evidence.audit.findings import NONE_RETRAINED, Notes, Replication
from unitmech.evidence.celltable import as_stored, cell_name
from unitmech.evidence.gates import judge_cells
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.lock import is_todays_code
from unitmech.evidence.ledger.outcome import cell_change, metric_changes
from unitmech.evidence.measurements import CellResult
from unitmech.evidence.protocol.design import Cell, Design
from unitmech.files import derive_seed
from unitmech.project import Project

Leak = Literal["none", "found", "unrepeatable", "untested"]


@dataclass(frozen=True)
class Rerun:
    """A part of a recorded design, trained again."""

    cells: list[CellResult]
    environment: dict[str, str]
    leak: Leak = "untested"
    leak_on_todays_code: bool = False
    """The code that gave the cells has no leak test."""
    commit: str = ""
    """The commit that it ran at, if today's code is not the record's."""
    other_code: str = ""
    """Why it ran on code that is not the record's, if it did."""


Trainer = Callable[[Project, Run, Design, bool], Rerun]
"""Trains a part of a run's design, and runs the leak test if told to."""


class Pick(NamedTuple):
    run: Run
    cell: Cell

    def __str__(self) -> str:
        return f"{self.run.id}/{cell_name(self.cell)}"

    def design(self) -> Design:
        cell = self.cell
        return self.run.record.design.part([cell.setting], [cell.model], [cell.seed])


def check_retraining(
    project: Project,
    runs: Sequence[Run],
    wanted: int,
    names: Sequence[str],
    train: Trainer,
    notes: Notes,
) -> None:
    """The named cells, then random ones until `wanted` have been trained."""
    trainable = (run for run in runs if run.record.firewall != "none")
    picks = [Pick(run, cell) for run in trainable for cell in run.record.design.cells()]
    named = dict.fromkeys((p.run.id, p.cell) for name in names for p in _named(picks, name))
    # The author must not be able to foresee the choice.
    random.SystemRandom().shuffle(picks)
    gated = {run.id: _gated(run) for run in runs}
    picks.sort(key=lambda p: ((p.run.id, p.cell) not in named, p.cell[:4] not in gated[p.run.id]))
    done, barred = 0, set()
    for position, pick in enumerate(picks):
        kind = pick.run.id, pick.cell.world, pick.cell.model
        if position >= len(named) and done >= wanted:
            break
        if kind in barred:
            continue
        if _retrain(project, pick, train, notes):
            done += 1
        else:
            barred.add(kind)
    if not done:
        notes.fail("retrain", NONE_RETRAINED)
    elif left := sum(run.record.cells_planned for run in runs) - done:
        notes.skip(f"The training of the other {left:,} cells.")


def _named(picks: list[Pick], name: str) -> list[Pick]:
    found = [pick for pick in picks if name in (cell_name(pick.cell), str(pick))]
    if not found:
        near = suggest(name, {cell_name(pick.cell) for pick in picks[:2000]}) if picks else ""
        raise InputError(
            f"no run has trained the cell {name!r}, as world/corruption/level/model/seed. {near}"
        )
    return found


def _gated(run: Run) -> set[tuple[object, ...]]:
    """The cells behind a verdict, less their seeds."""
    gates = run.record.design.gates if run.record.lock else []
    return {
        (*setting, model)
        for gate in gates
        for setting in gate.settings()
        for model in gate.learners()
    }


def _retrain(project: Project, pick: Pick, train: Trainer, notes: Notes) -> bool:
    """Whether the cell was trained."""
    print(f"retraining {pick}", file=sys.stderr)
    try:
        rerun = train(project, pick.run, pick.design(), True)
    except InputError as error:
        if isinstance(error, UnavailableError) or not is_todays_code(pick.run.record, project.root):
            notes.skip(f"Retraining some cells of {pick.run.folder}: {error}")
        else:
            notes.fail("retrain", f"cell {pick} could not be trained again: {error}")
        return False
    _check_leak(pick, rerun, notes)
    with notes.catching("digest"):
        _check_match(pick, rerun, notes)
    return True


def _check_leak(pick: Pick, rerun: Rerun, notes: Notes) -> None:
    if rerun.leak == "none":
        code = ", on today's code" if rerun.other_code or rerun.leak_on_todays_code else ""
        notes.did(f"Leak test on {pick}{code}: its predictions are unchanged to the bit.")
    elif rerun.leak == "found":
        notes.fail("leak", f"cell {pick} reads sealed truth: noise in its place changes its fit.")
    elif rerun.leak == "untested":
        notes.skip(f"The leak test on {pick}: commit {rerun.commit[:12]} could not run one.")
    elif rerun.environment.get("device") == "cpu":
        notes.fail("leak", f"cell {pick} differs from one fit to the next, so it cannot be tested.")
    else:
        notes.skip(f"The leak test on {pick}: this device does not repeat a fit to the bit.")


def _check_match(pick: Pick, rerun: Rerun, notes: Notes) -> None:
    record = pick.run.record
    old = next((result for result in pick.run.cells() if result.cell == pick.cell), None)
    if old is None:
        return  # The audit of the ledger has named it.
    (new,) = as_stored(record.design, rerun.cells)
    retrained = f"Retrained {pick}{_on_code(rerun)}"
    unlike = record.unlike(rerun.environment)
    drift, allowed = _drift(pick.run, old, new), record.design.tolerance.cell
    if not cell_change(old, new):
        notes.did(f"{retrained}: equal in every stored digit.")
    elif not unlike and not rerun.other_code:
        notes.fail(
            "retrain",
            f"cell {pick} is not what the same code gives in the same environment: "
            f"{_worst(old, new)}.",
        )
    elif drift <= allowed:
        notes.did(f"{retrained}: moved by {drift:.2%}, within {allowed:.0%}.")
        notes.skip(f"That {pick.run.id} repeats to the bit: {rerun.other_code or unlike}.")
    elif rerun.other_code:
        notes.skip(f"Cell {pick}: on today's code {_worst(old, new)}, but {rerun.other_code}.")
    else:
        notes.fail(
            "retrain",
            f"cell {pick} moved by {drift:.0%}, past the tolerance of {allowed:.0%}: "
            f"{_worst(old, new)}. It ran the recorded code, and {unlike}.",
        )


def _on_code(rerun: Rerun) -> str:
    if rerun.commit:
        return f" at the lock's commit {rerun.commit[:12]}"
    return " on today's code" if rerun.other_code else ""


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


def replicate(project: Project, run: Run, phrase: str, train: Trainer, notes: Notes) -> None:
    """Runs a record's gates on seeds that a reviewer's phrase decides. Nothing is recorded."""
    design = run.record.design
    settings = {setting for gate in design.gates for setting in gate.settings()}
    models = {model for gate in design.gates for model in gate.learners()}
    part = design.part(settings, models, seeds_from(phrase, design))
    print(f"replicating {run.id}", file=sys.stderr)
    try:
        rerun = train(project, run, part, False)
    except InputError as error:
        notes.skip(f"A replication of {run.folder}: {error}")
        return
    if rerun.other_code:
        notes.skip(f"A replication of {run.folder} on its own code: {rerun.other_code}.")
    part = part.model_copy(update={"gates": design.gates})
    notes.replications.append(
        Replication(
            run=run.id,
            code=_on_code(rerun).strip(),
            design=part,
            gates=judge_cells(part, rerun.cells, version=run.record.gate_version),
            recorded=run.record.gates,
        )
    )


def seeds_from(phrase: str, design: Design) -> list[int]:
    """As many seeds as the design has, and none of its own."""
    used, fresh = set(design.seeds), []
    for index in count():
        seed = derive_seed(phrase, design.name, index) % 2**31
        if seed not in used:
            used.add(seed)
            fresh.append(seed)
        if len(fresh) == len(design.seeds):
            break
    return fresh
