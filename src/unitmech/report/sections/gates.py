"""Each gate: its figures, its conditions and its power."""

from unitmech.evidence.gates.results import CheckResult, DatasetResult, GateResult, LogEffectResult
from unitmech.evidence.gatespec import CheckGate, DatasetGate, Gate, LogEffectGate
from unitmech.evidence.ledger import Run
from unitmech.evidence.records import Power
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
from unitmech.report.numbers import beside, figure, interval, level, percent
from unitmech.report.reading import PaperEvidence
from unitmech.report.sections.gate_charts import check_charts, control_name, gate_figure
from unitmech.report.terms import named, status_badge

Conditions = dict[str, tuple[str, str]]
"""For each of a gate's conditions, what it asks and what was found."""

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
        _, *later = path = gate_path(run, index)
        name = slug("gate", *path)
        if isinstance(gate, CheckGate) and isinstance(result, CheckResult) and not result.reason:
            charts += check_charts(name, shown, gate, result)
            checks.append(_check(gate, result))
            continue
        blocks.append(Text(f"Found{' by gate '.join(['', *later])}: {finding(gate, result)}."))
        if not result.reason:
            table = Table("", _HEADER, _conditions(gate, result), name)
            blocks += [*gate_figure(name, shown, gate, result), table, *_allowance(result)]
        if lock:
            blocks.append(Text(_power(lock.power[index]), aside=lock.power[index].power is None))
    blocks += [Figure("", charts)] if charts else []
    blocks += [Table("", _HEADER, checks, slug("checks", claim))] if checks else []
    return Card(claim, status_badge(evidence.status(claim, run), lock is None), blocks)


def _conditions(gate: Gate, result: GateResult) -> list[list[Entry]]:
    match gate, result:
        case LogEffectGate(), LogEffectResult():
            words = _log_effect(gate, result)
        case DatasetGate(), DatasetResult():
            words = _dataset(result)
    return [
        [words[key][0], Number(words[key][1]), _MARKS[held]]
        for key, held in result.conditions.items()
    ]


def _log_effect(gate: LogEffectGate, result: LogEffectResult) -> Conditions:
    reach = interval(result.ci_low, result.ci_high)
    words = {
        "mean": ("The mean log effect is above zero", figure(result.mean)),
        "interval": (f"Its {level(1 - result.alpha)} interval lies above zero", reach),
        "sign_test": _sign_test(result, "seeds"),
    }
    if gate.control:
        ceiling, upper = gate.control.ceiling, result.control_upper
        words["control"] = (
            f"In the control, {control_name(gate)}, the error saved is at most {level(ceiling)}",
            "unbounded" if upper is None else f"upper bound {beside(100 * upper, 100 * ceiling)}%",
        )
    return words


def _dataset(result: DatasetResult) -> Conditions:
    return {"sign_test": _sign_test(result, "data sets")} | {
        f"{name}_interval": (
            f"The {level(1 - result.alpha)} interval of the median {name} lies below zero",
            interval(contrast.ci_low, contrast.ci_high),
        )
        for name, contrast in result.contrasts.items()
    }


def _check(gate: CheckGate, result: CheckResult) -> list[Entry]:
    asked = f"For {subject(gate)}, the {quantity(gate)} is {bounds(gate)}"
    if result.best:
        rival = f"{named(result.best)} ({figure(result.aggregates[result.best])})"
        asked += f" times that of {'the lowest rival, ' * (len(gate.against) > 1)}{rival}"
    held = _MARKS[all(result.conditions.values())]
    return [asked, Number(beside(result.mean, gate.low, gate.high)), held]


def _sign_test(result: LogEffectResult | DatasetResult, units: str) -> tuple[str, str]:
    return (
        f"The sign test over {units} gives p \N{LESS-THAN OR EQUAL TO} {result.alpha:.3g}",
        f"{result.wins} of {result.n - result.ties}, p = {beside(result.sign_p, result.alpha)}",
    )


def _allowance(result: GateResult) -> list[Text]:
    """A gate that fails has not shown that there is no effect."""
    if result.verdict != "not_confirmed" or result.kind == "check" or result.ci_low is None:
        return []
    if result.kind == "dataset":
        most, words = -result.ci_low, f"an advantage of up to {figure(-result.ci_low)}"
    else:
        most = result.largest_effect or 0
        words = f"up to {percent(most)} less error"
    if most <= 0:
        return [Text("The interval allows no advantage at all.")]
    return [Text(f"This does not rule an advantage out: the interval still allows {words}.")]


def _power(power: Power) -> str:
    if power.power is None:
        return f"Power was not estimated. {power.note}"
    needed = f"{power.seeds_needed} seeds give 80% power." if power.seeds_needed else ""
    return (
        f"Power: {percent(power.power, 0)}, were the true effect the development run's "
        f"{figure(power.effect)}, with its spread of {figure(power.spread)}. With no true effect "
        f"the gate confirms {percent(power.false_rate)} of the time. {needed}{power.note}"
    )
