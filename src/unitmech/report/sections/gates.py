"""Each gate: its figures, its conditions and its power."""

from unitmech.evidence.gates.results import CheckResult, DatasetResult, GateResult, LogEffectResult
from unitmech.evidence.gatespec import CheckGate, DatasetGate, Gate, LogEffectGate
from unitmech.evidence.ledger import Run
from unitmech.evidence.records import Power
from unitmech.report.blocks import Badge, Block, Card, Entry, Number, Section, Table, Text, slug
from unitmech.report.findings import bounds, finding, quantity
from unitmech.report.numbers import beside, figure, interval, level, percent
from unitmech.report.reading import PaperEvidence
from unitmech.report.sections.gate_charts import gate_figure
from unitmech.report.terms import status_badge

Conditions = dict[str, tuple[str, str]]
"""For each of a gate's conditions, what it asks and what was found."""


def gates(evidence: PaperEvidence, run: Run) -> Section:
    shown, lock, cards = evidence.shown(run), run.record.lock, []
    for index, (gate, result) in enumerate(shown.gates):
        name = slug("gate", *gate_path(run, index))
        blocks: list[Block] = [
            Text(evidence.statement(gate.claim, run), aside=True),
            Text(f"Found: {finding(gate, result)}."),
        ]
        if not result.reason:
            blocks += [*gate_figure(name, shown, gate, result), _conditions(name, gate, result)]
            blocks += _allowance(result)
        if lock and gate.kind != "check":
            blocks.append(Text(_power(lock.power[index]), aside=lock.power[index].power is None))
        cards.append(Card(gate.claim, status_badge(result.verdict, result.diagnostic), blocks))
    notes = []
    if len({gate.claim for gate in shown.design.gates}) < len(cards):
        notes.append("A claim with several gates needs all of them to hold.")
    if shown.design.multiplicity == "bonferroni" and len(shown.design.tested_claims()) > 1:
        notes.append(
            f"{len(shown.design.tested_claims())} claims are tested, so each test is at the level "
            f"{shown.design.alpha():.3g} (Bonferroni)."
        )
    if cards and not lock:
        notes.append("Power is estimated when the protocol is frozen.")
    opening = [Text(" ".join(notes))] if notes else []
    return Section("gate", "The gates" if cards[1:] else "The gate", [*opening, *cards])


def gate_path(run: Run, index: int) -> list[str]:
    """A gate goes by its claim. The claim's later gates are numbered from 2."""
    claims = [gate.claim for gate in run.record.gates[: index + 1]]
    place = claims.count(claims[-1])
    return [claims[-1], str(place)] if place > 1 else claims[-1:]


def _conditions(name: str, gate: Gate, result: GateResult) -> Table:
    match gate, result:
        case LogEffectGate(), LogEffectResult():
            words = _log_effect(gate, result)
        case DatasetGate(), DatasetResult():
            words = _dataset(result)
        case CheckGate(), CheckResult():
            words = _check(gate, result)
    marks = {True: Badge("held", "good"), False: Badge("failed", "bad")}
    rows: list[list[Entry]] = [
        [words[key][0], Number(words[key][1]), marks[held]]
        for key, held in result.conditions.items()
    ]
    return Table("", ["Condition", "Found", "Result"], rows, name)


def _log_effect(gate: LogEffectGate, result: LogEffectResult) -> Conditions:
    words = {
        "mean": ("The mean log effect is above zero", figure(result.mean)),
        "interval": (
            f"Its {level(1 - result.alpha)} interval lies above zero",
            interval(result.ci_low, result.ci_high),
        ),
        "sign_test": _sign_test(result, "seeds"),
    }
    if gate.control:
        control = gate.settings()[1]
        place = (
            control.world
            if control.level == gate.level
            else f"{control.world} at {level(control.level)}"
        )
        words["control"] = (
            f"In the control, {place}, the error saved is at most {level(gate.control.ceiling)}",
            f"up to {percent(result.control_upper, 2)}",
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


def _check(gate: CheckGate, result: CheckResult) -> Conditions:
    what = f"The {quantity(gate)}" + (
        f", as a ratio to that of {result.best}," if result.best else ""
    )
    found = beside(result.mean, gate.low, gate.high)
    sides = {"low": {"high": None}, "high": {"low": None}}
    return {
        side: (f"{what} is {bounds(gate.model_copy(update=other))}", found)
        for side, other in sides.items()
    }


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
