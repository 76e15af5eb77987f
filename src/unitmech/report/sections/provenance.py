"""Every attempt, the published figures, what the result supports, and where it came from."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import StatisticsError, median
from typing import Any

import yaml

from unitmech.component import builtin
from unitmech.evidence.celltable import AGGREGATES
from unitmech.evidence.gates.results import GateResult
from unitmech.evidence.ledger.claims import verdict_of
from unitmech.evidence.ledger.ledger import ID_DIGITS, Run
from unitmech.evidence.ledger.outcome import metric_changes
from unitmech.evidence.ledger.records import Reproduction, to_json
from unitmech.evidence.numbers import ABSENT, exact, figure, interval, joined
from unitmech.evidence.protocol.gates import Setting
from unitmech.evidence.protocol.paper import CellFigure, GateFigure, Provenance
from unitmech.evidence.protocol.settings import changed_fields
from unitmech.registry import BUILT_IN
from unitmech.report.blocks import (
    Badge,
    Block,
    Bullets,
    Entry,
    Facts,
    Link,
    Noted,
    Number,
    Pair,
    Section,
    Table,
    Text,
    slug,
)
from unitmech.report.findings import claims_of
from unitmech.report.labels import label_of, named, status_badge
from unitmech.report.summary import RECORDED_TIERS, PaperEvidence, RunSummary, attempt_of

_CAVEATS = {
    "development": "Any claim. Development runs are for diagnosis and tuning.",
    "withdrawn": "Any claim. The author withdrew this verdict.",
    "superseded": "Any claim. A later attempt is open, and the claims' status follows it.",
}
_CONTEXT = "Published figures are context. They never change a verdict."


def attempts(evidence: PaperEvidence, experiment: str) -> Section:
    ledger = evidence.ledger
    rows: list[list[Entry]] = []
    for run in (run for run in ledger.runs if run.record.experiment == experiment):
        results: list[list[Entry]] = [
            [gate.claim, Number(_headline(gate)), _gate_badge(run, index)]
            for index, gate in enumerate(run.record.gates)
        ]
        first, *others = results or [["", "", Badge("no gate", "neutral")]]
        rows.append([Noted(_kind(evidence, run), run.id[-ID_DIGITS:]), *first])
        rows += [["", *result] for result in others]
    for lock in ledger.locks_of(experiment):
        if not ledger.runs_under(lock):
            rows.append([f"Attempt {lock.attempt}", "", "", Badge("not run", "neutral")])
    header = ["Run", "Claim", "Figure (interval)", "Verdict"]
    caption = "Oldest first. Attempts add up, so none is ever left out."
    blocks: list[Block] = [Table(caption, header, rows, "attempts").trimmed()] if rows else []
    for amendment in (a.record for a in ledger.amendments if a.record.experiment == experiment):
        action = "was withdrawn" if amendment.action == "withdraw" else "gave way to the next"
        title = f"Attempt {amendment.amends.attempt} {action}, on {amendment.time[:10]}"
        changes = [f"Changed: {change}" for change in amendment.differences]
        blocks.append(Bullets(title, [f"Reason: {amendment.reason}", *changes]))
    return Section("attempts", "Every attempt", blocks)


def disputes(evidence: PaperEvidence, run: Run) -> Section:
    blocks: list[Block] = []
    for later, found in _disagreeing(evidence, run):
        rows: list[list[Entry]] = [
            [
                gate.claim,
                *(Number(figure(x)) for x in (gate.recorded, gate.reproduced, gate.allowed)),
                Badge(gate.outcome, "neutral" if gate.outcome == "agrees" else "warning"),
            ]
            for gate in found.gates
        ]
        header = ["Claim", "Run of record", "Later run", "Tolerance", "Outcome"]
        opening = (
            f"The run {later.id} repeated the frozen protocol. Two runs disagree when a gate's "
            "figure moves by more than the lock's tolerance, even if its verdict is the same."
        )
        blocks += [Text(opening), Table("", header, rows), _what_differed(run, later, found)]
        blocks += _moved_cells(evidence.summary(run), later)
    return Section("dispute", "Why it is disputed", blocks)


def dispute(evidence: PaperEvidence, run: Run, claim: str) -> str:
    """In one sentence. Empty if no reproduction disagrees on that claim."""
    for _, found in _disagreeing(evidence, run):
        code = "the same" if found.same_code else "other"
        for gate in found.gates:
            if gate.claim == claim and gate.outcome == "disagrees":
                return (
                    f"A later run on {code} code gave {figure(gate.reproduced)} where the record "
                    f"has {figure(gate.recorded)}, and the tolerance is {figure(gate.allowed)}."
                )
    return ""


def scope(evidence: PaperEvidence, run: Run) -> Section:
    paper, caveat = evidence.paper, evidence.caveat(run)
    supported, unsupported = [], [_CAVEATS[caveat]] if caveat in _CAVEATS else []
    standing = [] if caveat in _CAVEATS else claims_of(run)
    for claim in standing:
        status, statement = evidence.status(claim, run), evidence.statement(claim, run)
        overall = evidence.claims[claim].status
        if status != "confirmed":
            unsupported.append(f"{status.replace('_', ' ').capitalize()}: {statement}")
        elif overall == "confirmed":
            supported.append(statement)
        else:
            rest = f"With its other experiments, the claim is {overall.replace('_', ' ')}"
            supported.append(f"Only this experiment's part of: {statement} {rest}.")
    nothing = "No claim. Its figures describe these worlds, learners and seeds."
    limits = [paper.boundary] if paper.boundary else []
    does = Bullets("It supports", supported or [nothing])
    does_not = Bullets("It does not support", [*unsupported, *paper.non_claims])
    blocks: list[Block] = [
        Pair([does, does_not]),
        Bullets("Limits, and departures from the source", [*limits, *run.record.design.deviations]),
    ]
    return Section("scope", "What this supports, and what it does not", blocks)


def origin(run: Run) -> Section:
    record, lock = run.record, run.record.lock
    items: list[tuple[str, Entry]] = [
        ("Cells", Noted(Link("cells.csv", "cells.csv"), "One row a cell, with every measure.")),
        ("Protocol", Noted(Link("protocol.yaml", "protocol.yaml"), "As it ran, with defaults.")),
    ]
    if lock:
        commit = f", at commit {lock.commit[:12]}" if lock.commit else ""
        posted = f"Posted at {lock.reference}" if lock.reference else "Not preregistered."
        frozen = f"Digest {lock.digest[:12]}, frozen on {lock.time[:10]}{commit}. {posted}"
        items.append(("Lock", Noted(Link("lock.json", "lock.json"), frozen)))
    kept = f"These are copies. The run is in ledgers/{record.paper}/runs/{run.id}."
    items.append(("Record", Noted(Link("record.json", "record.json"), kept)))
    if names := list(dict.fromkeys(s.name for own in record.sources.values() for s in own)):
        seen = " It had been scored before, so this is no fresh test." * record.previously_seen
        items.append(("Data", f"{joined(names)}.{seen}"))
    name = record.design.name
    if record.design.is_imported:
        command = f"unitmech record {name}/{record.tier} FILE"
        items.append(("To run it again", Noted(command, "It needs the other tool's new scores.")))
        items.append(("To check it", f"unitmech audit {name}"))
    else:
        items.append(("Machine", ", ".join(f"{k} {v}" for k, v in record.environment.items())))
        command = f"unitmech run --config run={name}/{record.tier}"
        items.append(("To run it again", Noted(command, _needs(run))))
        items.append(("To check it", f"unitmech audit {name} --retrain 3"))
    return Section("origin", "Where the numbers come from", [Facts("", items)])


def attachments(run: Run) -> dict[str, bytes]:
    """The files that `origin` links to. As copies, they go wherever the report goes."""
    design = run.record.design.model_dump(mode="json")
    texts = {"protocol.yaml": yaml.safe_dump(design, sort_keys=False, allow_unicode=True)}
    if run.record.lock:
        texts["lock.json"] = to_json(run.record.lock.stored())
    copies = {name: (run.folder / name).read_bytes() for name in ("cells.csv", "record.json")}
    return copies | {name: text.encode() for name, text in texts.items()}


def _needs(run: Run) -> str:
    design, needs = run.record.design, ["the project's folder"]
    learners = {use.use for use in design.learners.values()} & set(BUILT_IN["learner"])
    extras = {extra for use in learners for extra in builtin("learner", use).needs.values()}
    needs += [f"the extra {named(extra)}" for extra in sorted(extras)]
    needs += sorted({use.use for use in design.uses() if use.is_plugin})
    if any(run.record.sources.values()):
        needs.append("the data above (unitmech data fetches what is public)")
    lock = run.record.lock
    same = f" The verdict is that of commit {lock.commit[:12]}." if lock and lock.commit else ""
    return f"It trains {design.size():,} cells, and needs {joined(needs)}.{same}"


def _disagreeing(evidence: PaperEvidence, run: Run) -> list[tuple[Run, Reproduction]]:
    repeats = ((later, later.record.reproduction) for later in evidence.ledger.runs)
    return [(later, r) for later, r in repeats if r and r.of == run.id and not r.agrees]


def _what_differed(run: Run, later: Run, found: Reproduction) -> Facts:
    old, new = run.record, later.record
    code = f"It changed: its digest was {old.code[:12]}, and then {new.code[:12]}."
    if old.lock and old.lock.commit:
        code += f" To see the changes since the lock: git diff {old.lock.commit[:12]} -- '*.py'"
    machine = "; ".join(changed_fields(old.environment, new.environment))
    same = "The same."
    items = [("Code", same if found.same_code else code), ("Machine", machine or same)]
    return Facts("What differed", items)


def _moved_cells(summary: RunSummary, later: Run) -> list[Table]:
    metric, now = summary.metric or "", {result.cell: result for result in later.cells()}
    changes: dict[str, list[float]] = {learner: [] for learner in summary.learners}
    for old in (old for old in summary.found.cells if metric in old.metrics and old.cell in now):
        changes[old.cell.model].append(metric_changes(old, now[old.cell])[metric])
    rows: list[list[Entry]] = [
        [
            learner,
            Number(f"{sum(change > 0 for change in own)} of {len(own)}"),
            *(Number(f"{figure(100 * statistic(own), 2)}%") for statistic in (median, max)),
        ]
        for learner, own in changes.items()
        if own
    ]
    header = ["Learner", "Cells that changed", "Median change", "Largest"]
    return [Table(f"The cells, by their {label_of(metric).text}", header, rows)] if rows else []


def _gate_badge(run: Run, index: int) -> Badge:
    gate, repeat = run.record.gates[index], run.record.reproduction
    badge = status_badge(gate.verdict, gate.diagnostic)
    disagrees = repeat and [g.outcome for g in repeat.gates[index : index + 1]] == ["disagrees"]
    return replace(badge, notes=["beyond the tolerance"]) if disagrees else badge


def _kind(evidence: PaperEvidence, run: Run) -> str:
    repeat, caveat = run.record.reproduction, evidence.caveat(run)
    name = f"Attempt {attempt_of(run)}" if run.record.lock else "Development"
    if adds_to := run.record.design.adds_to:
        name = f"Added after the verdict of {adds_to[-ID_DIGITS:]}"
    if repeat:
        return f"{name}, a reproduction that {'agrees' if repeat.agrees else 'disagrees'}"
    return f"{name} ({caveat})" if caveat and run.record.lock else name


def _headline(result: GateResult) -> str:
    if result.kind == "check" or result.ci_low is None:
        return figure(result.mean)
    return f"{figure(result.mean)} ({interval(result.ci_low, result.ci_high)})"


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
    header = ["Figure", "Published by others", ours, "Ours is the", "Source"]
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
        return figure(_of_cells(entry.cells, evidence.summary(run)), 4)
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
        return status_badge(str(verdict_of(wanted.claim, run)), result.diagnostic).text
    if not isinstance(value, int | float):
        return value if isinstance(value, str) else ABSENT
    if total := {"wins": "n", "pair_wins": "pairs"}.get(wanted.field):
        return f"{value} of {owner[total]}"
    if key in ("mean", "median") and owner.get("ci_low") is not None and with_interval:
        return f"{figure(value)} ({interval(owner['ci_low'], owner['ci_high'])})"
    return figure(value)


def _of_cells(wanted: CellFigure, summary: RunSummary) -> float | None:
    axes = (wanted.world, wanted.corruption, wanted.level)

    def is_wanted(setting: Setting) -> bool:
        return all(asked in (None, own) for asked, own in zip(axes, setting, strict=True))

    settings = list(filter(is_wanted, summary.design.settings()))
    values = [
        v for setting in settings for v in summary.values(wanted.metric, setting, wanted.model)
    ]
    if not values or len(values) < len(settings) * len(summary.design.seeds):
        return None
    try:
        return AGGREGATES[wanted.aggregate](values)
    except StatisticsError:
        return None
