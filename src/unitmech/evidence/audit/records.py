"""A paper's records: that none is gone or edited, and that each gate follows from its cells."""

from math import isclose
from pathlib import Path

from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.celltable import CellTable, read_cells
from unitmech.evidence.gates import GATE_VERSION, judge_cells
from unitmech.evidence.ledger.ledger import (
    Amended,
    Ledger,
    Run,
    amendment_files,
    entry_id,
    names_of,
    run_folders,
)
from unitmech.evidence.ledger.outcome import compare, count_complete
from unitmech.evidence.ledger.records import read_stored
from unitmech.evidence.measurements import CellResult, Example
from unitmech.evidence.protocol.loading import MAX_CELLS
from unitmech.evidence.protocol.settings import changed_fields
from unitmech.files import file_digest


def read_ledger(folder: Path, notes: Notes) -> Ledger:
    """The records that can be read, less any of another paper's."""
    runs, amendments = [], []
    for path in run_folders(folder):
        with notes.catching("schema"):
            runs.append(Run.read(path))
    for path in amendment_files(folder):
        with notes.catching("schema"):
            amendments.append(Amended.read(path))
    entries: list[Run | Amended] = [*runs, *amendments]
    for entry in entries:
        where = entry.folder if isinstance(entry, Run) else entry.path
        if entry.id != entry_id(entry.record, entry.sha256):
            notes.fail("digest", f"{where} was edited: its record does not match its id.")
        if (owner := entry.record.paper) not in names_of(folder):
            remedy = f"If that is its old name, run `unitmech rename {owner} {folder.name}`."
            notes.fail("isolation", f"{where} belongs to another paper, {owner}. {remedy}")
    return Ledger.of(folder, runs, amendments)


def check_earlier(ledger: Ledger, named: dict[str, dict[str, str]], notes: Notes) -> None:
    """`named` holds, for each record or lock, the digests of the records that came before it."""
    present = ledger.digests()
    witnesses = {pair: who for who, earlier in named.items() for pair in earlier.items()}
    for (name, sha256), who in witnesses.items():
        if name not in present:
            notes.fail("chain", f"{ledger.folder} has lost {name}, which came before {who}.")
        elif present[name] != sha256:
            notes.fail("chain", f"{ledger.folder}: {name} was edited after {who} was made.")


def check_reproductions(ledger: Ledger, notes: Notes) -> None:
    for run in ledger.runs:
        record = run.record
        same_lock = ledger.runs_under(record.lock) if record.lock else []
        before = [other for other in same_lock if other.id in record.earlier]
        if record.reproduction is None:
            if before:
                notes.fail("chain", f"{run.folder} poses as a first run, after {before[0].id}.")
            continue
        candidates = before if record.lock else ledger.runs_of(record.experiment, record.tier)
        original = next((r for r in candidates if r.id == record.reproduction.of), None)
        if original is None or original.record.reproduction:
            notes.fail("chain", f"{run.folder} reproduces no first run of its design.")
            continue
        with notes.catching("digest"):
            found = compare(original, run.cells(), record.gates, record.code, record.environment)
            if found != record.reproduction:
                notes.fail("gate", f"{run.folder} misstates how it compares with {original.id}.")


def check_run(run: Run, notes: Notes) -> None:
    record, design = run.record, run.record.design
    told = (record.paper, record.experiment, record.tier)
    if told != (design.paper, design.experiment, design.tier):
        notes.fail(
            "tier",
            f"{run.folder} is labelled {'/'.join(told)}, but ran {design.name}/{design.tier}.",
        )
    for name in ["cells.csv"] if design.is_imported else ["cells.csv", "example.json"]:
        path = run.folder / name
        if not path.is_file():
            notes.fail("digest", f"{path} is missing.")
            return
        if file_digest(path) != record.digests.get(name):
            notes.fail("digest", f"{path} was edited: it does not match its record's digest.")
    if not design.is_imported:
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
    if not 1 <= record.gate_version <= GATE_VERSION:
        known = f"this unitmech has only versions 1 to {GATE_VERSION}"
        notes.fail("gate", f"{run.folder} names gate version {record.gate_version}, and {known}.")
        return
    lock, rules = record.lock, (record.gate_version, record.design.traits)
    if lock and (lock.gate_version, lock.design.traits) != rules:
        notes.fail("gate", f"{run.folder} was not judged by the rules that its lock names.")
    try:
        recomputed = judge_cells(record.design, cells, record.faults, record.gate_version)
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
