"""Every attempt, what the result supports, and where it came from."""

from unitmech.evidence.gates.results import GateResult
from unitmech.evidence.ledger.ledger import ID_DIGITS, Run
from unitmech.evidence.numbers import figure, interval, joined
from unitmech.report.blocks import (
    Badge,
    Block,
    Bullets,
    Entry,
    Facts,
    Noted,
    Number,
    Pair,
    Section,
    Table,
)
from unitmech.report.findings import claims_of
from unitmech.report.reading import PaperEvidence, attempt_of
from unitmech.report.terms import status_badge

_CAVEATS = {
    "development": "Any claim. Development runs are for diagnosis and tuning.",
    "withdrawn": "Any claim. The author withdrew this verdict.",
    "superseded": "Any claim. A later attempt is open, and the claims' status follows it.",
}


def attempts(evidence: PaperEvidence, experiment: str) -> Section:
    ledger = evidence.ledger
    rows: list[list[Entry]] = []
    for run in (run for run in ledger.runs if run.record.experiment == experiment):
        results: list[list[Entry]] = [
            [gate.claim, Number(_headline(gate)), status_badge(gate.verdict, gate.diagnostic)]
            for gate in run.record.gates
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


def scope(evidence: PaperEvidence, run: Run) -> Section:
    paper, caveat = evidence.paper, evidence.caveat(run)
    supported, unsupported = [], [_CAVEATS[caveat]] if caveat in _CAVEATS else []
    for claim in claims_of(run) if not unsupported else ():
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


def origin(run: Run) -> Facts:
    record, lock = run.record, run.record.lock
    items = [("Record", f"ledgers/{record.paper}/runs/{run.id}")]
    if lock:
        commit = f", at commit {lock.commit[:12]}" if lock.commit else ""
        posted = f"Posted at {lock.reference}" if lock.reference else "Not preregistered."
        items.append(("Lock", f"{lock.digest[:12]}, frozen on {lock.time[:10]}{commit}. {posted}"))
    if names := list(dict.fromkeys(s.name for own in record.sources.values() for s in own)):
        seen = " It had been scored before, so this is no fresh test." * record.previously_seen
        items.append(("Data", f"{joined(names)}.{seen}"))
    items.append(("Machine", ", ".join(f"{k} {v}" for k, v in record.environment.items())))
    items.append(("To check it", f"unitmech audit {record.design.name} --retrain 3"))
    return Facts("", items)


def _kind(evidence: PaperEvidence, run: Run) -> str:
    repeat, caveat = run.record.reproduction, evidence.caveat(run)
    name = f"Attempt {attempt_of(run)}" if run.record.lock else "Development"
    if repeat:
        return f"{name}, a reproduction that {'agrees' if repeat.agrees else 'disagrees'}"
    return f"{name} ({caveat})" if caveat and run.record.lock else name


def _headline(result: GateResult) -> str:
    if result.kind == "check" or result.ci_low is None:
        return figure(result.mean)
    return f"{figure(result.mean)} ({interval(result.ci_low, result.ci_high)})"
