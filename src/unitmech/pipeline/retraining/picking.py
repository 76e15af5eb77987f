"""Chooses the recorded cells that an audit trains again."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from unitmech.errors import InputError, suggest
from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.celltable import cell_name
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.protocol.design import Cell, Design
from unitmech.evidence.protocol.gates import Setting
from unitmech.pipeline.retraining.rerun import part_of, require_runnable
from unitmech.project import Project


class Pick(NamedTuple):
    run: Run
    cell: Cell

    def __str__(self) -> str:
        return f"{self.run.id}/{cell_name(self.cell)}"

    def design(self) -> Design:
        cell = self.cell
        return part_of(self.run.record.design, [Setting(*cell[:3])], [cell.model], [cell.seed])


def choose(
    project: Project, runs: Sequence[Run], count: int, names: Sequence[str], notes: Notes
) -> list[Pick]:
    """The named cells, then random ones up to `count`. Cells behind a verdict are drawn first."""
    picks = [Pick(run, cell) for run in runs for cell in run.record.design.cells()]
    named = [pick for name in dict.fromkeys(names) for pick in _named(picks, name)]
    for pick in named:
        require_runnable(project, pick.run, pick.design())
    # The author must not be able to foresee the choice.
    random.SystemRandom().shuffle(picks)
    gated = {run.id: _gated(run) for run in runs}
    picks.sort(key=lambda pick: pick.cell[:4] not in gated[pick.run.id])
    others = _runnable(project, (pick for pick in picks if pick not in named), notes)
    return [*named, *islice(others, max(0, count - len(named)))]


def _named(picks: list[Pick], name: str) -> list[Pick]:
    found = [pick for pick in picks if name in (cell_name(pick.cell), str(pick))]
    if not found:
        near = suggest(name, {cell_name(pick.cell) for pick in picks[:2000]})
        raise InputError(
            f"no run has the cell {name!r}, as world/corruption/level/model/seed. {near}"
        )
    return found


def _gated(run: Run) -> set[tuple[object, ...]]:
    gates = run.record.design.gates if run.record.lock else []
    return {
        (*setting, model)
        for gate in gates
        for setting in gate.settings()
        for model in (gate.candidate, *gate.rivals())
    }


def _runnable(project: Project, picks: Iterator[Pick], notes: Notes) -> Iterator[Pick]:
    barred = set()
    for pick in picks:
        key = pick.run.id, pick.cell.world, pick.cell.model
        if key in barred:
            continue
        try:
            require_runnable(project, pick.run, pick.design())
        except InputError as error:
            barred.add(key)
            notes.skip(f"Retraining some cells of {pick.run.folder}: {error}")
        else:
            yield pick
