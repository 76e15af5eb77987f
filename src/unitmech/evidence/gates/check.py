"""The check gate: a declared quantity lies within declared bounds."""

import statistics
from typing import Any

from unitmech.evidence.celltable import AGGREGATES, CellTable, IncompleteError
from unitmech.evidence.protocol.gates import CheckGate


def findings(gate: CheckGate, table: CellTable) -> dict[str, Any]:
    try:
        units = {model: _units(gate, table, model) for model in (gate.candidate, *gate.against)}
        aggregates = {model: AGGREGATES[gate.aggregate](values) for model, values in units.items()}
    except statistics.StatisticsError:
        raise IncompleteError(f"{gate.metric} is not positive, so it has no log") from None
    value = aggregates[gate.candidate]
    best = min(gate.against, key=aggregates.__getitem__, default=None)
    if best is not None:
        if aggregates[best] <= 0:
            raise IncompleteError(f"{gate.metric} is not positive for {best}, so it gives no ratio")
        value /= aggregates[best]
    conditions = {}
    if gate.low is not None:
        conditions["low"] = value >= gate.low
    if gate.high is not None:
        conditions["high"] = value <= gate.high
    return {
        "conditions": conditions,
        "n": len(units[gate.candidate]),
        "mean": value,
        # Bounds give the scale of a quantity that should be zero, such as a rounding error.
        "scale": max(abs(size or 0) for size in (value, gate.low, gate.high)),
        "aggregates": aggregates,
        "best": best,
    }


def _units(gate: CheckGate, table: CellTable, model: str) -> list[float]:
    worlds = [table.values(gate.metric, setting, model) for setting in gate.settings()]
    if gate.within_world is None:
        return [value for seeds in worlds for value in seeds]
    return [AGGREGATES[gate.within_world](seeds) for seeds in worlds]
