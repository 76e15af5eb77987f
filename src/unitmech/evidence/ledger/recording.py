"""Enters a finished run in its paper's ledger. This is the only writer of run records."""

import json
from math import isfinite
from pathlib import Path
from typing import Any

from unitmech.code import code_digest, libraries
from unitmech.component import Source
from unitmech.errors import InputError
from unitmech.evidence.celltable import as_stored, shorten, without_paths, write_cells
from unitmech.evidence.gates import GATE_VERSION, Judged, judge_cells
from unitmech.evidence.ledger.additions import original_of
from unitmech.evidence.ledger.ledger import Ledger, Run, add_run, open_ledger
from unitmech.evidence.ledger.lock import admit, data_changes, lock_path, sources_of
from unitmech.evidence.ledger.outcome import Outcome, compare, count_complete, summarise
from unitmech.evidence.ledger.records import Lock, Record, sole_writer
from unitmech.evidence.ledger.reuse import keep_copy, remember, world_code
from unitmech.evidence.ledger.views import refresh_views
from unitmech.evidence.measurements import Example
from unitmech.evidence.protocol.design import Design, Traits
from unitmech.evidence.protocol.settings import differences
from unitmech.files import digest, file_digest, sha256
from unitmech.project import Project

Used = tuple[str, dict[str, list[Source]]]
"""The digest of the code that a run's jobs used, and each world's data."""


def record_run(project: Project, judged: Judged, used: Used | None = None) -> Outcome:
    """Safe to repeat, and to run beside other writers. `used` defaults to what is here now."""
    design = judged.measurements.design
    if design.tier == "smoke":
        remember(project, design, used[1] if used else sources_of(project, design))
        return summarise(judged)
    with sole_writer(project):
        lock = admit(project, design)
        ledger = open_ledger(project, design.paper)
        used = used or (code_digest(design.uses(), project.root), sources_of(project, design))
        earlier = ledger.runs_under(lock) if lock else _same_design(ledger, design, used[1])
        ruling = lock or (earlier[0].record if earlier else None)
        version = ruling.gate_version if ruling else GATE_VERSION
        judged = _as_ruled(judged, ruling.design.traits if ruling else design.traits, version)
        record, files = _draft(project.root, judged, ledger, lock, used, earlier, version)
        if design.adds_to:
            _refuse_other_draws(record, original_of(design, ledger))
        run_id = None
        if record.reproduction is None or project.config.record_reproductions:
            repeats = (run.id for run in earlier if _repeats(record, run.record))
            run_id = next(repeats, None) or add_run(ledger, record, files)
            keep_copy(project, design.paper)
        refresh_views(project)
    return summarise(judged).model_copy(
        update={
            "run": run_id,
            "reproduction": record.reproduction,
            "previously_seen": record.previously_seen,
            "attempt": lock.attempt if lock else None,
            "withdrawn": bool(lock and ledger.withdrawal(lock)),
        }
    )


def receipt_key(project: Project, design: Design) -> str:
    """What decides how a run is recorded, beside its numbers."""
    held = []
    if design.tier == "confirmatory":
        amendments = (project.ledgers / design.paper).glob(f"amendments/{design.experiment}-*")
        paths = [lock_path(project, design.paper, design.experiment), *sorted(amendments)]
        held = [file_digest(path) for path in paths if path.exists()]
    return digest([held, project.config.record_reproductions])


def still_holds(project: Project, outcome: Outcome) -> bool:
    """Whether the records that an outcome names are still in the ledger."""
    named = [outcome.run, outcome.reproduction.of if outcome.reproduction else None]
    runs = project.ledgers / outcome.design.paper / "runs"
    return all((runs / name / "record.json").is_file() for name in named if name)


def _as_ruled(judged: Judged, traits: Traits, version: int) -> Judged:
    """A run is judged as its lock says, and a repeat as the run that it repeats was."""
    found = judged.measurements
    faults = [without_paths(fault) for fault in found.faults]
    if (traits, version, faults) == (found.design.traits, GATE_VERSION, found.faults):
        return judged
    design = found.design.model_copy(update={"traits": traits})
    return Judged(
        measurements=found.model_copy(update={"design": design, "faults": faults}),
        gates=judge_cells(design, found.cells, faults, version),
    )


def _draft(
    root: Path,
    judged: Judged,
    ledger: Ledger,
    lock: Lock | None,
    used: Used,
    earlier: list[Run],
    version: int,
) -> tuple[Record, dict[str, str]]:
    """The run's record and its other files. `earlier` are the recorded runs of the same design."""
    found = judged.measurements
    design = found.design
    cells = as_stored(design, found.cells)
    files = {"cells.csv": write_cells(cells)}
    if found.example:
        files["example.json"] = _example_text(found.example)
    code, sources = used
    environment = found.environment and found.environment | libraries(design.uses(), root)
    repeat = compare(earlier[0], cells, judged.gates, code, environment) if earlier else None
    fields = {
        "paper": design.paper,
        "experiment": design.experiment,
        "tier": design.tier,
        "gate_version": version,
        "gates": judged.gates,
        "cells_planned": design.size(),
        "cells_complete": count_complete(design, found.cells),
        "firewall": found.firewall,
        "faults": found.faults,
        "previously_seen": (lock or design).previously_seen,
        "reproduction": repeat,
        "code": code,
        "environment": environment,
        "digests": {name: sha256(text) for name, text in files.items()},
        "earlier": ledger.digests(),
        "sources": sources,
        "world_code": world_code(design, root),
        "worlds": found.worlds,
        "design": design,
        "lock": lock,
    }
    return Record.model_validate(fields), files


def _refuse_other_draws(added: Record, original: Run) -> None:
    """Added cells stand beside the run's, seed by seed. Only another CPU may draw other bits."""
    old = original.record
    if old.unlike(added.environment):
        return
    for name, world in added.worlds.items():
        if world.fingerprint != old.worlds.get(name, world).fingerprint:
            raise InputError(
                f"the world {name!r} no longer draws the rows of {original.id}, so cells cannot "
                "be added to that run. Restore the world's code."
            )


def _same_design(ledger: Ledger, design: Design, sources: dict[str, list[Source]]) -> list[Run]:
    return [
        run
        for run in ledger.runs_of(design.experiment, design.tier)
        if not differences(run.record.design, design)
        and not data_changes(run.record.sources, sources)
        and (run.record.gate_version == 1 or run.record.design.traits == design.traits)
    ]


def _repeats(new: Record, old: Record) -> bool:
    """Whether a reproduction is in the ledger already."""
    same = (new.digests, new.code, new.environment) == (old.digests, old.code, old.environment)
    return same and old.reproduction is not None


def _example_text(example: Example) -> str:
    compact = _shortened(example.model_dump(mode="json", exclude_none=True))
    return json.dumps(compact, separators=(",", ":"), ensure_ascii=False, allow_nan=False) + "\n"


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_shortened(inner) for inner in value]
    if isinstance(value, float):
        return shorten(value) if isfinite(value) else None
    return value
