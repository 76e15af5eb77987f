"""Gates: pure functions from a cell table to verdicts. Importing this package loads no numpy."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from unitmech.errors import InputError
from unitmech.evidence.celltable import CellTable, IncompleteError
from unitmech.evidence.gates.results import (
    CheckResult,
    DatasetResult,
    GateResult,
    Judged,
    LogEffectResult,
)
from unitmech.evidence.measurements import CellResult, Measurements
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.gates import Gate

__all__ = ["GATE_VERSION", "GateResult", "Judged", "judge", "judge_cells"]

GATE_VERSION = 1

_RESULTS: dict[str, type[GateResult]] = {
    "log_effect": LogEffectResult,
    "dataset": DatasetResult,
    "check": CheckResult,
}


def judge(measurements: Measurements) -> list[GateResult]:
    return judge_cells(measurements.design, measurements.cells, measurements.faults)


def judge_cells(
    design: Design,
    cells: Sequence[CellResult],
    faults: Sequence[str] = (),
    version: int = GATE_VERSION,
) -> list[GateResult]:
    if not 1 <= version <= GATE_VERSION:
        raise InputError(f"this unitmech has no gate version {version}. Upgrade unitmech.")
    table = CellTable(design, cells)
    broken = "; ".join([*faults, *table.surplus()[:1]])
    return [
        _RESULTS[gate.kind](
            claim=gate.claim,
            unit=gate.unit,
            diagnostic=design.tier != "confirmatory",
            **({"verdict": "invalid", "reason": broken} if broken else _findings(gate, table)),
        )
        for gate in design.gates
    ]


def _findings(gate: Gate, table: CellTable) -> dict[str, Any]:
    try:
        table.require_complete(gate.metric)
        found = import_module(f"{__name__}.{gate.kind}").findings(gate, table)
    except IncompleteError as gap:
        return {"verdict": "incomplete", "reason": str(gap)}
    held = all(found["conditions"].values())
    return {"verdict": "confirmed" if held else "not_confirmed", **found}
