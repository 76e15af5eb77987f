"""How a run ended, for its receipt and for the words that close it."""

from collections import defaultdict
from collections.abc import Sequence
from math import isfinite
from statistics import median

from unitmech.evidence.gates.results import GateResult, Judged
from unitmech.evidence.ledger.records import Reproduction
from unitmech.evidence.measurements import CellResult, Firewall
from unitmech.evidence.protocol.design import Design
from unitmech.schema import Schema

# The table of a run with no gate shows the first of these that the cells have.
_HEADLINES = ("curve_error", "pehe", "root_mise", "ate_error", "att_error", "rmse_scaled")


class Typical(Schema):
    """A learner's median over seeds."""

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
    table: list[Typical]
    """Filled for a run with no gate."""
    run: str | None = None
    """The id of this run's record, if it has one."""
    reproduction: Reproduction | None = None
    previously_seen: bool = False
    attempt: int | None = None
    withdrawn: bool = False


def summarise(judged: Judged) -> Outcome:
    """The outcome of a run, before any ledger is consulted."""
    found = judged.measurements
    design = found.design
    measured = list(dict.fromkeys(name for result in found.cells for name in result.metrics))
    metric = headline_metric(measured)
    failed = [f"{c.cell.model} failed: {c.note}" for c in found.cells if c.status == "failed"]
    return Outcome(
        design=design,
        gates=judged.gates,
        cells_planned=design.size(),
        cells_complete=count_complete(design, found.cells),
        firewall=found.firewall,
        problems=[*found.faults, *list(dict.fromkeys(failed))[:3]],
        metric=metric,
        table=_medians(found.cells, metric) if metric and not design.gates else [],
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


def _medians(cells: Sequence[CellResult], metric: str) -> list[Typical]:
    groups = defaultdict(list)
    for result in cells:
        if metric in result.metrics and isfinite(result.metrics[metric]):
            groups[result.cell[:4]].append(result.metrics[metric])
    return [
        Typical(world=world, corruption=corruption, level=level, model=model, value=median(values))
        for (world, corruption, level, model), values in groups.items()
    ]
