"""Ours beside the published figures."""

from collections.abc import Sequence
from statistics import StatisticsError
from typing import Any

from unitmech.evidence.celltable import AGGREGATES
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.numbers import ABSENT, exact, figure, interval
from unitmech.evidence.protocol.paper import CellFigure, GateFigure, Provenance
from unitmech.report.blocks import Block, Entry, Section, Table, Text, slug
from unitmech.report.reading import RECORDED_TIERS, PaperEvidence
from unitmech.report.shown import Shown
from unitmech.report.terms import status_badge

_CONTEXT = "Published figures are context. They never change a verdict."


def published(evidence: PaperEvidence, experiment: str | None) -> Section:
    """The entries that name `experiment`. With None, those that name no experiment of the paper."""
    entries = [
        entry
        for entry in evidence.paper.provenance
        if (entry.experiment if entry.experiment in evidence.titles else None) == experiment
    ]
    blocks: list[Block] = []
    for tier in RECORDED_TIERS:
        if own := [entry for entry in entries if entry.tier == tier]:
            run = evidence.run(experiment, tier) if experiment else None
            blocks.append(_table(evidence, own, run, tier if experiment else ""))
    title = "Ours beside the published figures" if experiment else "Published figures"
    return Section("published", title, [Text(_CONTEXT), *blocks] if blocks else [])


def _table(
    evidence: PaperEvidence, entries: Sequence[Provenance], run: Run | None, tier: str
) -> Table:
    sources = list(dict.fromkeys(entry.source for entry in entries))
    rows: list[list[Entry]] = []
    for entry in entries:
        cells, source = entry.cells, entry.source if sources[1:] else ""
        whose = f"{cells.aggregate.replace('_', ' ')} of {cells.model}" if cells else ""
        rows.append([entry.label, _theirs(entry), _ours(evidence, entry, run), whose, source])
    caveat = evidence.caveat(run) if run else ""
    ours = f"Ours ({caveat})" if caveat else "Ours"
    header = ["Figure", "Published", ours, "Ours is the", "Source"]
    caption = [f"{tier.capitalize()} tier."] if tier else []
    caption += [] if sources[1:] else [f"Source: {sources[0]}"]
    name = slug("published", tier) if tier else "published"
    return Table(" ".join(caption), header, rows, name).trimmed()


def _theirs(entry: Provenance) -> str:
    if entry.value is None:
        return entry.run or ABSENT
    if isinstance(entry.value, str):
        return entry.value.replace("not_confirmed", "not confirmed")
    count = f" of {entry.out_of}" if entry.out_of else ""
    reach = f" ({exact(entry.interval[0])} to {exact(entry.interval[1])})" if entry.interval else ""
    return f"{exact(entry.value)}{count}{reach}"


def _ours(evidence: PaperEvidence, entry: Provenance, run: Run | None) -> str:
    if run and entry.gate:
        return _of_gate(entry.gate, run, bool(entry.interval))
    if run and entry.cells:
        return figure(_of_cells(entry.cells, evidence.shown(run)), 4)
    return "not run" if entry.gate or entry.cells else ""


def _of_gate(wanted: GateFigure, run: Run, with_interval: bool) -> str:
    result = next((gate for gate in run.record.gates if gate.claim == wanted.claim), None)
    if result is None or (result.reason and wanted.field != "verdict"):
        return ABSENT
    owner: Any = {}
    value: Any = result.model_dump()
    for key in wanted.field.split("."):
        owner, value = value, value.get(key) if isinstance(value, dict) else None
    if wanted.field == "verdict":
        return status_badge(result.verdict, result.diagnostic).text
    if not isinstance(value, int | float):
        return value if isinstance(value, str) else ABSENT
    if total := {"wins": "n", "pair_wins": "pairs"}.get(wanted.field):
        return f"{value} of {owner[total]}"
    if key in ("mean", "median") and owner.get("ci_low") is not None and with_interval:
        return f"{figure(value)} ({interval(owner['ci_low'], owner['ci_high'])})"
    return figure(value)


def _of_cells(wanted: CellFigure, shown: Shown) -> float | None:
    axes = (wanted.world, wanted.corruption, wanted.level)
    settings = [
        s for s in shown.settings() if all(a in (None, own) for a, own in zip(axes, s, strict=True))
    ]
    values = [v for setting in settings for v in shown.values(wanted.metric, setting, wanted.model)]
    if not values or len(values) < len(settings) * len(shown.design.seeds):
        return None
    try:
        return AGGREGATES[wanted.aggregate](values)
    except StatisticsError:
        return None
