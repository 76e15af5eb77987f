"""Each run by itself: its digests, its cells and its gates."""

from math import isclose

from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.celltable import CellTable, read_cells
from unitmech.evidence.gates import GATE_VERSION, judge_cells
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.outcome import count_complete
from unitmech.evidence.ledger.storage import read_stored
from unitmech.evidence.measurements import CellResult, Example
from unitmech.evidence.protocol.loading import MAX_CELLS
from unitmech.evidence.protocol.settings import changed_fields
from unitmech.files import file_digest

_FILES = ("cells.csv", "example.json")


def check_run(run: Run, notes: Notes) -> None:
    record, design = run.record, run.record.design
    told = (record.paper, record.experiment, record.tier)
    if told != (design.paper, design.experiment, design.tier):
        notes.fail(
            "tier",
            f"{run.folder} is labelled {'/'.join(told)}, but ran {design.name}/{design.tier}.",
        )
    for name in _FILES:
        path = run.folder / name
        if not path.is_file():
            notes.fail("digest", f"{path} is missing.")
            return
        if file_digest(path) != record.digests.get(name):
            notes.fail("digest", f"{path} was edited: it does not match its record's digest.")
    with notes.catching("schema"):
        read_stored(Example, run.folder / "example.json")
    if design.size() > MAX_CELLS:
        notes.fail("cells", f"{run.folder} plans more than the limit of {MAX_CELLS:,} cells.")
        return
    with notes.catching("schema"):
        path = run.folder / "cells.csv"
        cells = read_cells(path.read_bytes(), str(path))
        _check_cells(run, cells, notes)
        _check_gates(run, cells, notes)


def _check_cells(run: Run, cells: list[CellResult], notes: Notes) -> None:
    record = run.record
    table = CellTable(record.design, cells)
    problems = table.missing() + table.surplus()
    counts = (record.design.size(), count_complete(record.design, cells))
    if not problems and (record.cells_planned, record.cells_complete) != counts:
        problems = [f"{counts[1]:,} of {counts[0]:,} are complete, and the record says otherwise"]
    notes.fail_some("cells", f"{run.folder} does not report its planned cells", problems)


def _check_gates(run: Run, cells: list[CellResult], notes: Notes) -> None:
    record = run.record
    if record.gate_version != GATE_VERSION:
        known = f"this unitmech has only version {GATE_VERSION}"
        notes.fail("gate", f"{run.folder} names gate version {record.gate_version}, and {known}.")
        return
    try:
        recomputed = judge_cells(record.design, cells, record.faults)
    except KeyError:
        notes.fail("gate", f"{run.folder} has a gate on cells that its design does not plan.")
        return
    if len(recomputed) != len(record.gates):
        notes.fail("gate", f"{run.folder} does not report one result for each declared gate.")
        return
    for stored, again in zip(record.gates, recomputed, strict=True):
        old = stored.model_dump(mode="json")
        changes = list(changed_fields(old, _snapped(again.model_dump(mode="json"), old)))
        lead = (
            f"{run.folder}: the gate of {stored.claim} does not follow from the cells. Recomputed"
        )
        notes.fail_some("gate", lead, changes)


def _snapped(new: object, old: object) -> object:
    """`new`, but for last bits, which differ between CPUs and versions of SciPy."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: _snapped(value, old.get(key)) for key, value in new.items()}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(_snapped, new, old))
    if isinstance(new, float) and isinstance(old, float):
        return old if isclose(new, old, rel_tol=1e-7, abs_tol=1e-12) else new
    return new
