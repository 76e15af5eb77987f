"""Another tool's scores, from their file into the ledger. Nothing here trains or needs torch."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isfinite
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from unitmech.errors import InputError, at
from unitmech.evidence.celltable import cell_name
from unitmech.evidence.gates import Judged, judge
from unitmech.evidence.ledger.ledger import open_ledger
from unitmech.evidence.ledger.lock import admit
from unitmech.evidence.ledger.outcome import Outcome
from unitmech.evidence.ledger.recording import record_run
from unitmech.evidence.ledger.reuse import remember
from unitmech.evidence.measurements import CellResult, Measurements
from unitmech.evidence.numbers import listed
from unitmech.evidence.protocol.design import Cell, Design, Tier
from unitmech.evidence.protocol.loading import find_experiment, has_additions, load_design, tiers_of
from unitmech.pipeline.schedule import select
from unitmech.project import Project
from unitmech.tables.cells import interpret
from unitmech.tables.columns import find_column, numeric_column
from unitmech.tables.formats import Grid
from unitmech.tables.options import Reading
from unitmech.tables.reading import read_grid

_NAMES = ("world", "corruption", "model", "status")
_FINISHED = ("", "ok", "finished", "success", "succeeded", "complete", "completed", "done")
_FAILED = ("failed", "fail", "crashed", "killed", "error")
_LOWER = ("smoke", "development")
_SWEPT = {"worlds": "world", "learners": "model"}
_LEVEL_DECIMALS = 6  # Single precision holds no more.


def record_scores(
    project: Project, name: str, path: Path, options: Reading, notes: list[str]
) -> list[Outcome]:
    """`name` is `paper/experiment`, at the tiers that a run would have unless it names one."""
    names = find_experiment(project, "/".join(name.split("/")[:2]))
    designs = select(project, [name], smoke=False)
    if not designs:
        raise InputError("added cells need a verdict, so nothing was recorded.")
    if not designs[0].is_imported:
        raise InputError(
            f"{designs[0].name} is run by unitmech itself, with `unitmech run`. To record another "
            "tool's scores, declare its worlds, learners and metrics as {use: external}."
        )
    tiers: list[Tier] = tiers_of(project, *names)
    tiers += ["added"] * (has_additions(project, *names) and "confirmatory" in tiers)
    declared = {tier: load_design(project, *names, tier) for tier in tiers}
    with at(str(path)):
        frame = _read(path, declared[designs[-1].tier], options, notes)
    if "confirmatory" in declared:
        _remember_seeds(project, declared["confirmatory"], designs[0], frame)
    designs = [design for design in designs if _planned(design, frame).any()] or designs[-1:]
    for design in designs:
        admit(project, design)
    attempts = [lock.design for lock in open_ledger(project, names[0]).locks_of(names[1])]
    frame = _without_others(frame, designs, [*declared.values(), *attempts], notes)
    with at(str(path)):
        judged = [_judged(d, _without_others(frame, [d], designs, [])) for d in designs]
    return [record_run(project, each) for each in judged]


def _remember_seeds(project: Project, top: Design, asked: Design, frame: pd.DataFrame) -> None:
    """Confirmatory scores exist even if they are refused, so no later lock finds them fresh."""
    shown = _planned(top, frame)
    if asked.tier in _LOWER:
        shown &= ~_planned(asked, frame)
    if seeds := sorted(map(int, frame["seed"][shown].unique())):
        remember(project, top.model_copy(update={"seeds": seeds}), {})


def _judged(design: Design, frame: pd.DataFrame) -> Judged:
    cells = _cells(design, frame)
    found = Measurements(design=design, cells=cells, worlds={}, firewall="none", environment={})
    gates = judge(found)
    # A verdict cannot be recorded twice, so only a cell's own failure may leave it incomplete.
    reasons = [gate.reason for gate in gates if gate.verdict == "incomplete"]
    if reasons and all(cell.status == "ok" for cell in cells):
        gated = {gate.metric for gate in design.gates}
        whole = all(cell.metrics.keys() >= gated for cell in cells)
        advice = "Correct the scores or the gate." if whole else _advice(design)
        raise InputError(f"{reasons[0]}. Nothing was recorded. {advice}")
    return Judged(measurements=found, gates=gates)


def _read(path: Path, design: Design, options: Reading, notes: list[str]) -> pd.DataFrame:
    """The columns that the design needs, under its names. An export's others are not read."""
    grid = read_grid(path, options, notes)
    columns = {
        wanted: column
        for wanted in (*Cell._fields, "status", *design.metrics)
        if (column := _column(grid, wanted, design))
    }
    # A parent run has a status, and nothing else.
    telling = [column for wanted, column in columns.items() if wanted != "status"]
    cells = grid.cells.dropna(how="all", subset=telling)
    numeric = [column for wanted, column in columns.items() if wanted not in _NAMES]
    numbers = interpret(replace(grid, cells=cells[numeric]), options, notes)
    frame = pd.DataFrame(
        {
            wanted: cells[column].map(_name, na_action="ignore").fillna("")
            if wanted in _NAMES
            else numbers[numeric_column(numbers, column, "column")]
            for wanted, column in columns.items()
        }
    )
    for sweep in design.sweeps:
        own = [_column(grid, key, design) for key in next(iter(sweep.points.values()))]
        if (axis := _SWEPT[sweep.section]) in frame and all(own):
            points = {(*map(_setting, v.values()),): name for name, v in sweep.points.items()}
            given = cells.loc[frame[axis] == sweep.name, own].astype(object)
            found = [points.get((*map(_setting, row),), sweep.name) for row in given.to_numpy()]
            frame.loc[given.index, axis] = found
    return frame


def _column(grid: Grid, wanted: str, design: Design) -> str | None:
    """MLflow may hold one name twice: `params.coverage` was asked for, and is no score."""
    prefixes = ["metrics."] if wanted in design.metrics else ["params.", "tags."]
    for prefix in ("", *prefixes):
        with suppress(InputError):
            return find_column(grid.cells, prefix + wanted)
    return find_column(grid.cells, wanted) if wanted in _required(design, grid) else None


def _required(design: Design, grid: Grid) -> set[str]:
    """A column that tells no cells apart may be left out."""
    corruptions, levels = zip(*design.arms(), strict=True)
    has_level = any(name.lower().rpartition(".")[2] == "level" for name in grid.cells)
    needed = {
        "world": len(design.worlds) > 1,
        "corruption": len(set(levels)) < len(levels) or (len({*corruptions}) > 1 and not has_level),
        "level": len(set(corruptions)) < len(corruptions),
    }
    return {"model", "seed", *design.metrics, *filter(needed.get, needed)}


def _name(value: object) -> str:
    """A typed file may hold a name, such as a data set's number, as a float."""
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _setting(value: object) -> float | str:
    """A swept value, alike however a tool spells it: 1e-3 and 0.001, or True and true."""
    with suppress(ValueError):
        return float(str(value).replace(",", "."))
    return str(value).replace(" ", "").lower()


def _planned(design: Design, frame: pd.DataFrame) -> pd.Series:
    """Which rows are on the design's seeds, learners and worlds."""
    own = frame["seed"].isin(design.seeds) & frame["model"].isin(design.learners)
    return own & frame["world"].isin(design.worlds) if "world" in frame else own


def _without_others(
    frame: pd.DataFrame, own: list[Design], others: list[Design], notes: list[str]
) -> pd.DataFrame:
    """An export of every run holds those of the other tiers and attempts too."""
    seeds = {seed for design in others if design.tier in _LOWER for seed in design.seeds}
    # Development may have tried learners that the protocol no longer names.
    foreign = frame["seed"].isin(seeds - {seed for design in own for seed in design.seeds})
    for design in others:
        # Confirmatory scores must not pass unnoticed beside development's.
        if design.tier in _LOWER or own[0].tier not in _LOWER:
            foreign |= _planned(design, frame)
    for design in own:
        foreign &= ~_planned(design, frame)
    if foreign.any():
        notes.append(f"Left out {foreign.sum():,} rows of other tiers or attempts.")
    return frame[~foreign]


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
        "These runs have neither finished nor failed": [
            f"line {line}: its status is {status!r}"
            for line, status in frame.get("status", pd.Series()).items()
            if status.lower() not in (*_FINISHED, *_FAILED)
        ],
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
    if found := [f"{kind}:{listed(lines)}" for kind, lines in faults.items() if lines]:
        opening = f"it does not match the {design.tier} tier, so nothing was recorded."
        raise InputError("\n".join([opening, *found, _advice(design)]))


def _advice(design: Design) -> str:
    advice = (
        "Give each planned cell one row with its scores. A column `status` may say `finished`, or "
        "`failed`, which makes the verdict incomplete."
    )
    if design.tier == "development":
        advice += (
            " Confirmatory scores need a frozen protocol, with `previously_seen: true` if they "
            "exist already."
        )
    return advice
