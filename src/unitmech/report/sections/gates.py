"""Each gate: its conditions, its power, and its replicates drawn against what it asks."""

from collections.abc import Sequence
from dataclasses import replace
from math import log1p

from unitmech.evidence.gates.conditions import (
    Condition,
    chances,
    conditions,
    elsewhere,
    remarks,
)
from unitmech.evidence.gates.results import CheckResult, DatasetResult, GateResult, LogEffectResult
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.numbers import figure, level
from unitmech.evidence.protocol.gates import CheckGate, DatasetGate, Gate, LogEffectGate
from unitmech.report.blocks import (
    Badge,
    Block,
    Card,
    Entry,
    Figure,
    Section,
    Table,
    Text,
    slug,
)
from unitmech.report.charts import (
    COLOURS,
    GUIDE,
    Axis,
    Chart,
    Pen,
    Series,
    on_one_scale,
    wide_ranging,
)
from unitmech.report.findings import (
    bounds,
    checked_value,
    claims_of,
    finding,
    quantity,
    subject,
    uncertainty,
)
from unitmech.report.labels import label_of, named, status_badge, under
from unitmech.report.summary import PaperEvidence, RunSummary

_HEADER = ("Condition", "Found", "Result")
_MARKS = {True: Badge("held", "good"), False: Badge("failed", "bad")}
_EFFECT, _SUMMARY, _LIMIT = Pen(COLOURS[0]), Pen("#111111", "D"), Pen(COLOURS[1], dashed=True)
_BOUND = Pen(COLOURS[1])


def gates(evidence: PaperEvidence, run: Run) -> Section:
    design, notes = run.record.design, []
    cards = [_card(evidence, run, claim) for claim in claims_of(run)]
    if len(cards) < len(design.gates):
        notes.append("A claim with several gates needs all of them to hold.")
    version = run.record.gate_version
    if design.multiplicity != "none" and (count := len(design.tested_claims(version))) > 1:
        rule = "(Bonferroni)."
        if design.multiplicity == "holm":
            rule = "at first. Each claim that is confirmed leaves its share to the others (Holm)."
        notes.append(
            f"{count} claims are tested, so each test is at the level "
            f"{design.alpha(version):.3g} {rule}"
        )
    if design.tested_claims(version) and not run.record.lock:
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
    summary, lock = evidence.summary(run), run.record.lock
    blocks: list[Block] = [Text(evidence.statement(claim, run), aside=True)]
    charts, checks, said = [], [], []
    own = {index: pair for index, pair in enumerate(summary.gates) if pair[0].claim == claim}
    for index, (gate, result) in own.items():
        path = gate_path(run, index)
        name = slug("gate", *path)
        if isinstance(gate, CheckGate) and isinstance(result, CheckResult) and not result.reason:
            charts += check_charts(name, summary, gate, result)
            checks.append(_row(_check(gate, result)))
            said += remarks(summary.design, gate, result)
            if lock and result.basis == "statistical":
                said.append(f"Check {len(checks)}. " * (len(own) > 1) + chances(lock.power[index]))
            continue
        which = f" by gate {path[1]}" if path[1:] else ""
        blocks.append(Text(f"Found{which}: {finding(gate, result)}."))
        if not result.reason:
            rows = [_row(condition) for condition in conditions(gate, result)]
            blocks += [*gate_figure(name, summary, gate, result), Table("", _HEADER, rows, name)]
            blocks += map(Text, remarks(summary.design, gate, result))
        if lock:
            blocks.append(Text(chances(lock.power[index]), aside=lock.power[index].power is None))
    blocks += [Figure("", charts)] if charts else []
    blocks += [Table("", _HEADER, checks, slug("checks", claim))] if checks else []
    blocks += map(Text, dict.fromkeys(said))
    return Card(claim, status_badge(evidence.status(claim, run), lock is None), blocks)


def _row(condition: Condition) -> list[Entry]:
    return [condition.asked, condition.found, _MARKS[condition.held]]


def _check(gate: CheckGate, result: CheckResult) -> Condition:
    """Both bounds in one row, which names what is checked."""
    limit = bounds(gate)
    if result.best:
        rival = f"{named(result.best)} ({figure(result.aggregates[result.best])})"
        limit = {"at least 1": "at least", "at most 1": "at most"}.get(limit, f"{limit} times")
        hardest = "the hardest rival, " if len(gate.against) > 1 else ""
        limit += f" that of {hardest}{rival}"
    asked = f"For {subject(gate)}, the {quantity(gate)} is {limit}"
    found = checked_value(gate, result)
    found += "" if result.basis == "point_estimate" else f" ({uncertainty(result)})"
    return Condition(asked, found, all(result.conditions.values()))


def gate_figure(name: str, summary: RunSummary, gate: Gate, result: GateResult) -> list[Figure]:
    match gate, result:
        case LogEffectGate(), LogEffectResult():
            return [_log_effect(name, summary.design.seeds, gate, result)]
        case DatasetGate(), DatasetResult():
            return [_dataset(name, gate, result)]
    return []


def check_charts(
    name: str, summary: RunSummary, gate: CheckGate, result: CheckResult
) -> list[Chart]:
    """None where the table says as much: for one rival, one value, or rounding errors."""
    if result.best:
        return [_ratio(name, summary, gate, result)] if len(gate.against) > 1 else []
    values = {v for at in gate.settings() for v in summary.values(gate.metric, at, gate.candidate)}
    # Zeros and ones, such as one interval's coverage, would only pile up.
    if summary.example.kind == "check" or len(values) == 1 or values <= {0, 1}:
        return []
    return [_check_chart(name, summary, gate, result)]


def _log_effect(
    name: str, seeds: Sequence[int], gate: LogEffectGate, result: LogEffectResult
) -> Figure:
    summary = [Series("horizontal", _EFFECT, y=[result.mean or 0], label="mean")]
    if result.ci_low is not None and result.ci_high is not None:
        label = f"{level(1 - result.alpha)} interval of the mean"
        summary.append(Series("stripe", _EFFECT, y=[result.ci_low, result.ci_high], label=label))
    if gate.margin:
        limit = log1p(gate.margin)
        ends = [-limit, limit] if gate.equivalence else [-limit]
        summary += [Series("horizontal", _LIMIT, y=[end], label="the margin") for end in ends]
    title = f"{gate.candidate} against {result.best or gate.baseline}"
    charts = [_by_seed(name, title, seeds, result.effects, summary)]
    over = ("candidate", "baseline") if result.better == "higher" else ("baseline", "candidate")
    less = f", less the same in {elsewhere(gate, gate.settings()[-1])}" * bool(gate.relative_to)
    caption = (
        f"A seed's log effect is the log of the {over[0]}'s {label_of(gate.metric).text} over the "
        f"{over[1]}'s{less}. Above zero, {named(gate.candidate)} did better."
    )
    if gate.control:
        shares = {
            "ceiling": (gate.control.ceiling, _LIMIT),
            "upper bound": (result.control_upper, _BOUND),
        }
        limits = [
            Series("horizontal", pen, y=[-log1p(-share)], label=f"control's {what}")
            for what, (share, pen) in shares.items()
            if share is not None and share < 1
        ]
        title = f"In the control: {elsewhere(gate, gate.settings()[1])}"
        charts.append(_by_seed(f"{name}-control", title, seeds, result.control_effects, limits))
        caption += " In the control it should have nothing to gain."
    return Figure(caption, on_one_scale(charts))


def _by_seed(
    name: str, title: str, seeds: Sequence[int], effects: list[float], guides: list[Series]
) -> Chart:
    places = range(1, len(seeds) + 1)
    # Seeds may be any numbers, and only a run of short ones makes an axis.
    plain = max(seeds) - min(seeds) < len(seeds) and max(seeds) < 100_000
    x, label = (seeds, "seed") if plain else (places, "seed, by its place in the protocol")
    series = [
        Series("dots", _EFFECT, x, effects, "one seed"),
        Series("horizontal", GUIDE, y=[0], label="no effect"),
        *guides,
    ]
    return Chart(name, title, Axis(label, ticks=sorted(x)), Axis("log effect"), series)


def _dataset(name: str, gate: DatasetGate, result: DatasetResult) -> Figure:
    first, charts = result.contrasts[gate.contrasts[0]].by_world, []
    worlds = sorted(first, key=first.__getitem__)
    for key, contrast in result.contrasts.items():
        values, last = [contrast.by_world[world] for world in worlds], [len(worlds)]
        label = f"median, with its {level(1 - result.alpha)} interval"
        middle, low, high = [contrast.median], [contrast.ci_low], [contrast.ci_high]
        series = [
            Series("vertical", GUIDE, [0], label="no difference"),
            Series("dots", _EFFECT, values, range(len(worlds)), "one data set"),
            Series("range", _SUMMARY, middle, last, label, low, high),
        ]
        title = f"The {key}{under(gate.corruption, gate.level)}"
        axes = Axis(f"{key} in {label_of(gate.metric).text}"), Axis("data set", [*worlds, "median"])
        charts.append(Chart(f"{name}-{key}", title, *axes, series))
    side = "Right" if result.better == "higher" else "Left"
    rival = "the baseline" if len(gate.baseline) == 1 else "its hardest rival"
    caption = (
        f"The gap is the candidate's {label_of(gate.metric).text} minus {rival}'s, as a median "
        f"over seeds. {side} of zero, {named(gate.candidate)} did better."
    )
    if "degradation" in result.contrasts:
        caption += (
            " The degradation is that gap less the same gap on clean labels. A win needs both."
        )
    return Figure(caption, charts)


def _ratio(name: str, summary: RunSummary, gate: CheckGate, result: CheckResult) -> Chart:
    values = result.aggregates
    learners, best = sorted(values, key=values.__getitem__), values[result.best or ""]
    series = _limits(gate, best) + [
        Series("dots", summary.pen(learner), [values[learner]], [row])
        for row, learner in enumerate(learners)
    ]
    across = Axis(quantity(gate), log=wide_ranging([x for each in series for x in each.x]))
    worlds = gate.worlds[0] if len(gate.worlds) == 1 else f"{len(gate.worlds)} worlds"
    title = f"In {worlds}{under(gate.corruption, gate.level)}"
    return Chart(name, title, across, Axis("learner", learners), series)


def _check_chart(name: str, summary: RunSummary, gate: CheckGate, result: CheckResult) -> Chart:
    limits = _limits(gate, 1)
    points = [
        (value, row)
        for row, setting in enumerate(gate.settings())
        for value in summary.values(gate.metric, setting, gate.candidate)
    ]
    values, rows = [value for value, _ in points], [row for _, row in points]
    series = [
        *limits,
        Series("faint", _EFFECT, values, rows, "one seed"),
        Series("dots", _SUMMARY, [result.mean or 0], [len(gate.worlds)], "the checked figure"),
    ]
    if result.basis == "statistical" and result.ci_low is not None and result.ci_high is not None:
        low, high, label = [result.ci_low], [result.ci_high], "the checked figure, with its bounds"
        series[-1] = replace(series[-1], mark="range", label=label, low=low, high=high)
    reach = [*values, *series[-1].low, *(x for limit in limits for x in limit.x)]
    across = Axis(label_of(gate.metric).text, log=wide_ranging(reach))
    title = gate.candidate + under(gate.corruption, gate.level)
    return Chart(name, title, across, Axis("world", [*gate.worlds, "checked"]), series)


def _limits(gate: CheckGate, scale: float) -> list[Series]:
    ends = (bound for bound in (gate.low, gate.high) if bound is not None)
    return [
        Series("vertical", _LIMIT, [bound * scale], label="the candidate's bound") for bound in ends
    ]
