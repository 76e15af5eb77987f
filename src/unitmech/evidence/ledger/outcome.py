"""How a run ended, and whether it agrees with the run of record."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isfinite
from statistics import fmean, median
from typing import Literal

from unitmech.evidence.gates.results import GateResult, Judged
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.records import GateAgreement, Reproduction
from unitmech.evidence.measurements import CellResult, Firewall
from unitmech.evidence.numbers import is_averaged
from unitmech.evidence.protocol.design import Design
from unitmech.schema import Schema

# The table of a run with no gate shows the first of these that the cells have.
_HEADLINES = ("curve_error", "pehe", "root_mise", "ate_error", "att_error", "rmse_scaled")


class Typical(Schema):
    """A learner's median or mean over seeds."""

    world: str
    corruption: str
    level: float
    model: str
    value: float


class Outcome(Schema):
    design: Design
    gates: list[GateResult]
    cells_planned: int
    cells_complete: int
    firewall: Firewall
    problems: list[str]
    """Failed checks, and the first few cells that failed."""
    metric: str | None
    statistic: Literal["median", "mean"] = "median"
    table: list[Typical]
    """Filled for a run with no gate."""
    run: str | None = None
    """The id of this run's record, if it has one."""
    reproduction: Reproduction | None = None
    previously_seen: bool = False
    attempt: int | None = None
    withdrawn: bool = False

    @property
    def record(self) -> str | None:
        """The id of the record that the run made or reproduced."""
        return self.run or (self.reproduction.of if self.reproduction else None)


def summarise(judged: Judged) -> Outcome:
    """The outcome of a run, before any ledger is consulted."""
    found = judged.measurements
    design = found.design
    measured = list(dict.fromkeys(name for result in found.cells for name in result.metrics))
    metric = headline_metric(measured)
    values = (result.metrics[metric] for result in found.cells if metric in result.metrics)
    averaged = metric is not None and is_averaged(metric, values)
    failed = [f"{c.cell.model} failed: {c.note}" for c in found.cells if c.status == "failed"]
    return Outcome(
        design=design,
        gates=judged.gates,
        cells_planned=design.size(),
        cells_complete=count_complete(design, found.cells),
        firewall=found.firewall,
        problems=[*found.faults, *list(dict.fromkeys(failed))[:3]],
        metric=metric,
        statistic="mean" if averaged else "median",
        table=_typical(found.cells, metric, averaged) if metric and not design.gates else [],
        previously_seen=design.previously_seen,
    )


def headline_metric(measured: Sequence[str]) -> str | None:
    return next((name for name in (*_HEADLINES, *measured) if name in measured), None)


def count_complete(design: Design, cells: Sequence[CellResult]) -> int:
    gated = {gate.metric for gate in design.gates}
    return sum(
        result.status == "ok" and all(isfinite(result.metrics.get(name, 0.0)) for name in gated)
        for result in cells
    )


def _typical(cells: Sequence[CellResult], metric: str, averaged: bool) -> list[Typical]:
    groups, centre = defaultdict(list), fmean if averaged else median
    for result in cells:
        if metric in result.metrics and isfinite(result.metrics[metric]):
            groups[result.cell[:4]].append(result.metrics[metric])
    return [
        Typical(world=world, corruption=corruption, level=level, model=model, value=centre(values))
        for (world, corruption, level, model), values in groups.items()
    ]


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
    # Each mean is against its own run's closest rival, which need not be the same.
    mean = new.comparisons[old.best].mean if old.best in new.comparisons else new.mean
    close = same if old.mean is None or mean is None else abs(mean - old.mean) <= allowed
    return GateAgreement(
        claim=old.claim,
        recorded=old.mean,
        reproduced=mean,
        allowed=allowed,
        recorded_verdict=old.verdict,
        reproduced_verdict=new.verdict,
        outcome=("agrees" if same else "borderline") if close else "disagrees",
    )
