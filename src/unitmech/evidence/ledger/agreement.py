"""Whether a later run agrees with the run of record."""

from collections.abc import Mapping, Sequence
from math import isfinite
from statistics import median

from unitmech.evidence.gates.results import GateResult
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.records import GateAgreement, Reproduction
from unitmech.evidence.measurements import CellResult


def compare(
    original: Run,
    cells: Sequence[CellResult],
    gates: Sequence[GateResult],
    code: str,
    environment: Mapping[str, str],
) -> Reproduction:
    """`cells` are as a ledger stores them. With no gate, the typical cell must agree."""
    record, tolerance = original.record, original.record.design.tolerance
    now = {result.cell: result for result in cells}
    changes = [cell_change(old, now.get(old.cell)) for old in original.cells()]
    typical = median(changes or [0.0])
    agreements = [
        _agreement(*pair, tolerance.gate) for pair in zip(record.gates, gates, strict=False)
    ]
    gates_agree = all(agreement.outcome != "disagrees" for agreement in agreements)
    return Reproduction(
        of=original.id,
        agrees=gates_agree if agreements else typical <= tolerance.cell,
        identical=not any(changes),
        same_code=code == record.code,
        same_environment=environment == record.environment,
        typical_change=typical,
        gates=agreements,
    )


def cell_change(old: CellResult, new: CellResult | None) -> float:
    """The largest relative change among the recorded metrics."""
    if new is None or new.status != old.status:
        return 1.0
    return max(metric_changes(old, new).values(), default=0.0)


def metric_changes(old: CellResult, new: CellResult) -> dict[str, float]:
    return {name: _change(value, new.metrics.get(name)) for name, value in old.metrics.items()}


def _change(old: float, new: float | None) -> float:
    if new is None or not (isfinite(old) and isfinite(new)):
        return float(repr(old) != repr(new))
    return 0.0 if old == new else abs(new - old) / max(abs(old), abs(new))


def _agreement(old: GateResult, new: GateResult, tolerance: float) -> GateAgreement:
    allowed, same = tolerance * old.scale, old.verdict == new.verdict
    close = same if old.mean is None or new.mean is None else abs(new.mean - old.mean) <= allowed
    return GateAgreement(
        claim=old.claim,
        recorded=old.mean,
        reproduced=new.mean,
        allowed=allowed,
        recorded_verdict=old.verdict,
        reproduced_verdict=new.verdict,
        outcome=("agrees" if same else "borderline") if close else "disagrees",
    )
