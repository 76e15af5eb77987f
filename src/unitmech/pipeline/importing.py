"""Another tool's scores, from their file into the ledger. Nothing here trains or needs torch."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import isfinite
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from unitmech.errors import InputError
from unitmech.evidence.celltable import cell_name
from unitmech.evidence.gates import Judged, judge
from unitmech.evidence.ledger.lock import admit, listed
from unitmech.evidence.ledger.outcome import Outcome
from unitmech.evidence.ledger.recording import record_run
from unitmech.evidence.measurements import CellResult, Measurements
from unitmech.evidence.protocol.design import Cell, Design
from unitmech.evidence.protocol.loading import find_experiment, load_design, tiers_of
from unitmech.evidence.protocol.settings import at
from unitmech.pipeline.schedule import select
from unitmech.project import Project
from unitmech.tables.cells import interpret
from unitmech.tables.columns import find_column, numeric_column
from unitmech.tables.options import Reading
from unitmech.tables.reading import read_cells

_NAMES = ("world", "corruption", "model", "status")
_FAILED = ("failed", "crashed", "killed", "error")
_MLFLOW_PREFIX = re.compile(r"^(params|tags|metrics)\.")
_LEVEL_DECIMALS = 6  # Single precision holds no more.


def record_scores(
    project: Project, name: str, path: Path, options: Reading, notes: list[str]
) -> list[Outcome]:
    """`name` is `paper/experiment`, at the tier that a run would have unless it names one."""
    names = find_experiment(project, "/".join(name.split("/")[:2]))
    designs = select(project, [name], smoke=False)
    designs = [design for design in designs if design.tier == designs[0].tier]
    for design in designs:
        if not design.is_imported:
            raise InputError(
                f"{design.name} is run by unitmech itself, with `unitmech run`. To record another "
                "tool's scores, declare its worlds, learners and metrics as {use: external}."
            )
        admit(project, design)
    lower = [tier for tier in tiers_of(project, *names) if tier != "confirmatory"]
    seeds = {seed for tier in lower for seed in load_design(project, *names, tier).seeds}
    with at(str(path)):
        frames = ((design, _read(path, design, options, notes)) for design in designs)
        judged = [_judged(d, _own_rows(d, frame, seeds, notes)) for d, frame in frames]
    return [record_run(project, each) for each in judged]


def _judged(design: Design, frame: pd.DataFrame) -> Judged:
    cells = _cells(design, frame)
    found = Measurements(design=design, cells=cells, worlds={}, firewall="none", environment={})
    gates = judge(found)
    # A verdict cannot be recorded twice, so only a cell's own failure may leave it incomplete.
    reasons = [gate.reason for gate in gates if gate.verdict == "incomplete"]
    if reasons and all(cell.status == "ok" for cell in cells):
        raise InputError(f"{reasons[0]}, so nothing was recorded. {_advice(design)}")
    return Judged(measurements=found, gates=gates)


def _read(path: Path, design: Design, options: Reading, notes: list[str]) -> pd.DataFrame:
    """The columns that the design needs, under its names. An export's others are not read."""
    grid = read_cells(path, options, notes)
    own = {_MLFLOW_PREFIX.sub("", name): name for name in grid.cells} | {n: n for n in grid.cells}
    columns = {}
    for wanted in (*Cell._fields, "status", *design.metrics):
        try:
            columns[wanted] = own[find_column(own, wanted)]
        except InputError:
            if wanted in _required(design):
                raise
    # A parent run has a status, and nothing else.
    telling = [column for wanted, column in columns.items() if wanted != "status"]
    cells = grid.cells[list(columns.values())].dropna(how="all", subset=telling)
    numeric = [column for wanted, column in columns.items() if wanted not in _NAMES]
    numbers = interpret(replace(grid, cells=cells[numeric]), options, notes)
    return pd.DataFrame(
        {
            wanted: cells[column].map(_name, na_action="ignore").fillna("")
            if wanted in _NAMES
            else numbers[numeric_column(numbers, column, "column")]
            for wanted, column in columns.items()
        }
    )


def _required(design: Design) -> set[str]:
    """A column that tells no cells apart may be left out."""
    corruptions, levels = zip(*design.arms(), strict=True)
    needed = {
        "world": len(design.worlds) > 1,
        "corruption": len(set(levels)) < len(levels),
        "level": len(set(corruptions)) < len(corruptions),
    }
    return {"model", "seed", *design.metrics, *filter(needed.get, needed)}


def _name(value: object) -> str:
    """A typed file may hold a name, such as a data set's number, as a float."""
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _own_rows(
    design: Design, frame: pd.DataFrame, lower_seeds: set[int], notes: list[str]
) -> pd.DataFrame:
    """An export of every run holds those of the other tiers too."""
    own = ~frame["seed"].isin(lower_seeds - set(design.seeds))
    if design.tier == "added":
        own &= frame["model"].isin(design.learners)
        own &= frame["world"].isin(design.worlds) if "world" in frame else True
    if not own.all():
        notes.append(f"Left out {(~own).sum():,} rows of other tiers.")
    return frame[own]


def _cells(design: Design, frame: pd.DataFrame) -> list[CellResult]:
    """One for each planned cell, or an error that names every kind of mismatch."""
    if "corruption" in frame:
        frame = frame.assign(corruption=frame["corruption"].replace("", "clean"))
    if "level" in frame:
        frame = frame.assign(level=frame["level"].fillna(0).map(_rounded))
    axes = [axis for axis in Cell._fields if axis in frame]
    key = itemgetter(*map(Cell._fields.index, axes))
    planned = {key(cell._replace(level=_rounded(cell.level))): cell for cell in design.cells()}
    rows = defaultdict(list)
    for line, row in zip(frame.index, frame.to_dict("records"), strict=True):
        rows[tuple(row[axis] for axis in axes)].append((line, row))
    faults = {
        "These rows are of no planned cell": [
            f"line {own[0][0]}: " + ", ".join(map("{} {!r}".format, axes, map(_name, place)))
            for place, own in rows.items()
            if place not in planned
        ],
        "These cells are doubled": [
            f"{cell_name(planned[place])}, on lines {own[0][0]} and {own[1][0]}"
            for place, own in rows.items()
            if place in planned and own[1:]
        ],
        "These cells are missing": [cell_name(c) for at, c in planned.items() if at not in rows],
    }
    _refuse(design, faults)
    cells = [_result(cell, rows[place][0][1], design.metrics) for place, cell in planned.items()]
    empty = [cell_name(c.cell) for c in cells if c.status == "ok" and not c.metrics]
    _refuse(design, {"These cells have no finite score": empty})
    return cells


def _rounded(level: float) -> float:
    return round(level, _LEVEL_DECIMALS)


def _result(cell: Cell, row: Mapping[str, Any], metrics: Collection[str]) -> CellResult:
    if row.get("status", "").lower() in _FAILED:
        return CellResult(cell=cell, status="failed", note=f"its status was {row['status']}")
    scores = {name: row[name] for name in metrics if isfinite(row[name])}
    return CellResult(cell=cell, status="ok", metrics=scores)


def _refuse(design: Design, faults: Mapping[str, Sequence[str]]) -> None:
    if found := [f"{kind}:{listed(list(lines))}" for kind, lines in faults.items() if lines]:
        opening = f"it does not match the {design.tier} tier, so nothing was recorded."
        raise InputError("\n".join([opening, *found, _advice(design)]))


def _advice(design: Design) -> str:
    advice = (
        "Give each planned cell one row with its scores. For a run that failed, write `failed` in "
        "a column `status`, which makes the verdict incomplete."
    )
    if design.tier == "development":
        advice += (
            " Confirmatory scores need a frozen protocol, with `previously_seen: true` if they "
            "exist already."
        )
    return advice
