"""A gate's units of analysis, drawn against what the gate asks."""

from collections.abc import Sequence
from math import log1p

from unitmech.evidence.gates.conditions import control_name
from unitmech.evidence.gates.results import CheckResult, DatasetResult, GateResult, LogEffectResult
from unitmech.evidence.numbers import level
from unitmech.evidence.protocol.gates import CheckGate, DatasetGate, Gate, LogEffectGate
from unitmech.report.blocks import Figure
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
from unitmech.report.findings import quantity
from unitmech.report.shown import Shown
from unitmech.report.terms import named, term, under

_EFFECT, _SUMMARY, _LIMIT = Pen(COLOURS[0]), Pen("#111111", "D"), Pen(COLOURS[1], dashed=True)
_BOUND = Pen(COLOURS[1])


def gate_figure(name: str, shown: Shown, gate: Gate, result: GateResult) -> list[Figure]:
    match gate, result:
        case LogEffectGate(), LogEffectResult():
            return [_log_effect(name, shown.design.seeds, gate, result)]
        case DatasetGate(), DatasetResult():
            return [_dataset(name, gate, result)]
    return []


def check_charts(name: str, shown: Shown, gate: CheckGate, result: CheckResult) -> list[Chart]:
    """None where the table says as much: for one rival, one value, or rounding errors."""
    if result.best:
        return [_ratio(name, shown, gate, result)] if len(gate.against) > 1 else []
    values = {v for at in gate.settings() for v in shown.values(gate.metric, at, gate.candidate)}
    # Zeros and ones, such as one interval's coverage, would only pile up.
    if shown.example.kind == "check" or len(values) == 1 or values <= {0, 1}:
        return []
    return [_check(name, shown, gate, result)]


def _log_effect(
    name: str, seeds: Sequence[int], gate: LogEffectGate, result: LogEffectResult
) -> Figure:
    summary = [Series("horizontal", _EFFECT, y=[result.mean or 0], label="mean")]
    if result.ci_low is not None and result.ci_high is not None:
        label = f"{level(1 - result.alpha)} interval of the mean"
        summary.append(Series("stripe", _EFFECT, y=[result.ci_low, result.ci_high], label=label))
    title = f"{gate.candidate} against {gate.baseline}"
    charts = [_by_seed(name, title, seeds, result.effects, summary)]
    caption = (
        f"A seed's log effect is the log of the baseline's {term(gate.metric).label} over the "
        f"candidate's. Above zero, {named(gate.candidate)} did better."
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
        title = f"In the control: {control_name(gate)}"
        charts.append(_by_seed(f"{name}-control", title, seeds, result.control_effects, limits))
        caption += " In the control it should have nothing to gain."
    return Figure(caption, on_one_scale(charts))


def _by_seed(
    name: str, title: str, seeds: Sequence[int], effects: list[float], guides: list[Series]
) -> Chart:
    counted = range(1, len(seeds) + 1)
    # Seeds may be any numbers, and only a run of short ones makes an axis.
    plain = max(seeds) - min(seeds) < len(seeds) and max(seeds) < 100_000
    across = (
        Axis("seed", ticks=sorted(seeds))
        if plain
        else Axis("seed, by its place in the protocol", ticks=counted)
    )
    series = [
        Series("dots", _EFFECT, seeds if plain else counted, effects, "one seed"),
        Series("horizontal", GUIDE, y=[0], label="no effect"),
        *guides,
    ]
    return Chart(name, title, across, Axis("log effect"), series)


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
        axes = Axis(f"{key} in {term(gate.metric).label}"), Axis("data set", [*worlds, "median"])
        charts.append(Chart(f"{name}-{key}", title, *axes, series))
    rival = "the baseline" if len(gate.baseline) == 1 else "its hardest rival"
    caption = (
        f"The gap is the candidate's error minus {rival}'s, as a median over seeds. "
        f"Left of zero, {named(gate.candidate)} did better."
    )
    if "degradation" in result.contrasts:
        caption += (
            " The degradation is that gap less the same gap on clean labels. A win needs both."
        )
    return Figure(caption, charts)


def _ratio(name: str, shown: Shown, gate: CheckGate, result: CheckResult) -> Chart:
    values = result.aggregates
    learners, best = sorted(values, key=values.__getitem__), values[result.best or ""]
    series = _limits(gate, best) + [
        Series("dots", shown.pen(learner), [values[learner]], [row])
        for row, learner in enumerate(learners)
    ]
    across = Axis(quantity(gate), log=wide_ranging([x for each in series for x in each.x]))
    worlds = gate.worlds[0] if len(gate.worlds) == 1 else f"{len(gate.worlds)} worlds"
    title = f"In {worlds}{under(gate.corruption, gate.level)}"
    return Chart(name, title, across, Axis("learner", learners), series)


def _check(name: str, shown: Shown, gate: CheckGate, result: CheckResult) -> Chart:
    points = [
        (value, row)
        for row, setting in enumerate(gate.settings())
        for value in shown.values(gate.metric, setting, gate.candidate)
    ]
    values, rows = [value for value, _ in points], [row for _, row in points]
    series = [
        *_limits(gate, 1),
        Series("faint", _EFFECT, values, rows, "one seed"),
        Series("dots", _SUMMARY, [result.mean or 0], [len(gate.worlds)], "the checked figure"),
    ]
    reach = [*values, *(bound for bound in (gate.low, gate.high) if bound is not None)]
    across = Axis(term(gate.metric).label, log=wide_ranging(reach))
    title = gate.candidate + under(gate.corruption, gate.level)
    return Chart(name, title, across, Axis("world", [*gate.worlds, "checked"]), series)


def _limits(gate: CheckGate, scale: float) -> list[Series]:
    ends = (bound for bound in (gate.low, gate.high) if bound is not None)
    return [
        Series("vertical", _LIMIT, [bound * scale], label="the candidate's bound") for bound in ends
    ]
