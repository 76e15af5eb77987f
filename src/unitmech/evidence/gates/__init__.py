"""Gates: pure functions from a cell table to verdicts. Importing this package loads no numpy."""

from collections.abc import Sequence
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
from unitmech.evidence.protocol.design import ALPHA, GATE_VERSION, Design
from unitmech.evidence.protocol.gates import Gate

__all__ = ["GATE_VERSION", "GateResult", "Judged", "judge", "judge_cells"]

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
    """One result a gate. A stored record is recomputed under the `version` that it names."""
    if not 1 <= version <= GATE_VERSION:
        raise InputError(f"this unitmech has no gate version {version}. Upgrade unitmech.")
    table = CellTable(design, cells)
    broken = "; ".join([*faults, *table.surplus()[:1]])
    results = [_result(g, table, design.alpha(version), version, broken) for g in design.gates]
    # Holm: each claim that is confirmed leaves its share of the level to the others.
    left = design.tested_claims(version)
    while design.multiplicity == "holm":
        failing = {result.claim for result in results if result.verdict != "confirmed"} & left
        if failing in (left, set()):
            break
        left = failing
        results = [
            _result(gate, table, ALPHA / len(left), version, broken) if gate.claim in left else old
            for gate, old in zip(design.gates, results, strict=True)
        ]
    return results


def _result(gate: Gate, table: CellTable, alpha: float, version: int, broken: str) -> GateResult:
    from unitmech.evidence.gates.judging import gate_findings

    found: dict[str, Any] = {"verdict": "invalid", "reason": broken}
    try:
        if not broken:
            found = gate_findings(gate, table, alpha, version)
            found["verdict"] = "confirmed" if all(found["conditions"].values()) else "not_confirmed"
    except IncompleteError as gap:
        found = {"verdict": "incomplete", "reason": str(gap)}
    if version > 1 and gate.kind == "check":
        found["basis"] = gate.basis
    diagnostic = table.design.tier != "confirmatory"
    named = {"claim": gate.claim, "unit": gate.unit, "diagnostic": diagnostic}
    return _RESULTS[gate.kind].model_validate(named | found)
