"""Each gate: its figures, its conditions and its power."""

from unitmech.evidence.gates.conditions import Condition, allowance, chances, conditions
from unitmech.evidence.gates.results import CheckResult
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.numbers import beside, figure
from unitmech.evidence.protocol.gates import CheckGate
from unitmech.report.blocks import (
    Badge,
    Block,
    Card,
    Entry,
    Figure,
    Number,
    Section,
    Table,
    Text,
    slug,
)
from unitmech.report.findings import bounds, claims_of, finding, quantity, subject
from unitmech.report.reading import PaperEvidence
from unitmech.report.sections.gate_charts import check_charts, gate_figure
from unitmech.report.terms import named, status_badge

_HEADER = ("Condition", "Found", "Result")
_MARKS = {True: Badge("held", "good"), False: Badge("failed", "bad")}


def gates(evidence: PaperEvidence, run: Run) -> Section:
    design, notes = run.record.design, []
    cards = [_card(evidence, run, claim) for claim in claims_of(run)]
    if len(cards) < len(design.gates):
        notes.append("A claim with several gates needs all of them to hold.")
    if design.multiplicity == "bonferroni" and len(design.tested_claims()) > 1:
        notes.append(
            f"{len(design.tested_claims())} claims are tested, so each test is at the level "
            f"{design.alpha():.3g} (Bonferroni)."
        )
    if design.tested_claims() and not run.record.lock:
        notes.append("Power is estimated when the protocol is frozen.")
    opening = [Text(" ".join(notes))] if notes else []
    return Section("gate", "The gates" if design.gates[1:] else "The gate", [*opening, *cards])


def gate_path(run: Run, index: int) -> list[str]:
    """A gate goes by its claim. The claim's later gates are numbered from 2."""
    claims = [gate.claim for gate in run.record.gates[: index + 1]]
    place = claims.count(claims[-1])
    return [claims[-1], str(place)] if place > 1 else claims[-1:]


def _card(evidence: PaperEvidence, run: Run, claim: str) -> Card:
    """Each test has a place of its own. The claim's checks share one figure and one table."""
    shown, lock = evidence.shown(run), run.record.lock
    blocks: list[Block] = [Text(evidence.statement(claim, run), aside=True)]
    charts, checks = [], []
    for index, (gate, result) in enumerate(shown.gates):
        if gate.claim != claim:
            continue
        path = gate_path(run, index)
        name = slug("gate", *path)
        if isinstance(gate, CheckGate) and isinstance(result, CheckResult) and not result.reason:
            charts += check_charts(name, shown, gate, result)
            checks.append(_row(_check(gate, result)))
            continue
        which = f" by gate {path[1]}" if path[1:] else ""
        blocks.append(Text(f"Found{which}: {finding(gate, result)}."))
        if not result.reason:
            rows = [_row(condition) for condition in conditions(gate, result)]
            blocks += [*gate_figure(name, shown, gate, result), Table("", _HEADER, rows, name)]
            blocks += map(Text, allowance(result))
        if lock:
            blocks.append(Text(chances(lock.power[index]), aside=lock.power[index].power is None))
    blocks += [Figure("", charts)] if charts else []
    blocks += [Table("", _HEADER, checks, slug("checks", claim))] if checks else []
    return Card(claim, status_badge(evidence.status(claim, run), lock is None), blocks)


def _row(condition: Condition) -> list[Entry]:
    return [condition.asked, Number(condition.found), _MARKS[condition.held]]


def _check(gate: CheckGate, result: CheckResult) -> Condition:
    """Both bounds in one row, which names what is checked."""
    asked = f"For {subject(gate)}, the {quantity(gate)} is {bounds(gate)}"
    if result.best:
        rival = f"{named(result.best)} ({figure(result.aggregates[result.best])})"
        asked += f" times that of {'the lowest rival, ' * (len(gate.against) > 1)}{rival}"
    found = beside(result.mean, gate.low, gate.high)
    return Condition(asked, found, all(result.conditions.values()))
