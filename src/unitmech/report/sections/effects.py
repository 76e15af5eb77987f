"""Plots that suit one kind of result. Each is drawn where the example holds its series."""

from collections.abc import Sequence

from unitmech.report.blocks import Figure, Section, slug
from unitmech.report.charts import (
    COLOURS,
    GUIDE,
    SHADE,
    TRUTH,
    Axis,
    Chart,
    Pen,
    Series,
    unsupported,
)
from unitmech.report.sections.unit import positions
from unitmech.report.shown import Shown

_TITLES = {"treatment": "The effects", "dose": "The population's curve"}


def effects(shown: Shown) -> Section:
    figures = [found for draw in (_unit_effects, _overlap, _population) if (found := draw(shown))]
    return Section("effects", _TITLES.get(shown.example.kind, "The effects"), figures)


def overlap_chart(treated: Sequence[float], control: Sequence[float]) -> Chart:
    edges = [index / len(treated) for index in range(len(treated) + 1)]
    series = [
        Series("bars", Pen(COLOURS[0]), edges, treated, "treated"),
        Series("bars", Pen(COLOURS[1], dashed=True), edges, control, "untreated"),
    ]
    return Chart(
        "overlap", "Overlap", Axis("chance of treatment", percent=True), Axis("units"), series
    )


def _unit_effects(shown: Shown) -> Figure | None:
    charts = []
    for name in shown.featured("effect_estimate"):
        estimate, true = shown.series(name, "effect_estimate"), shown.series(name, "effect_true")
        if estimate and len(estimate) == len(true):
            series = [
                Series("diagonal", GUIDE, true[:1], label="no error"),
                Series("faint", shown.pen(name), true, estimate, name),
            ]
            ends = (min(true), max(true))
            axes = Axis("true effect"), Axis("estimated effect", covers=ends)
            charts.append(Chart(slug("effects", name), name, *axes, series))
    caption = f"Each dot is one test unit of {shown.example.world}, at seed {shown.example.seed}."
    return Figure(caption, charts) if charts else None


def _overlap(shown: Shown) -> Figure | None:
    for name in shown.featured("propensity_treated"):
        treated, control = (
            shown.series(name, f"propensity_{arm}") for arm in ("treated", "control")
        )
        if treated and len(treated) == len(control):
            caption = "An effect can be learned only where both groups have units."
            return Figure(caption, [overlap_chart(treated, control)])
    return None


def _population(shown: Shown) -> Figure | None:
    doses, names = positions(shown.example), shown.featured("population_estimate")
    if not names or not doses:
        return None
    series = [
        Series("line", shown.pen(name), doses, shown.series(name, "population_estimate"), name)
        for name in names
    ]
    true, low, high, shares = (
        shown.series(names[0], part)
        for part in ("population_true", "population_low", "population_high", "supported_share")
    )
    series.append(Series("line", TRUTH, doses, true, "true curve"))
    series = [each for each in series if len(each.y) == len(doses)]
    if len(low) == len(high) == len(doses):
        series.append(
            Series("band", shown.pen(names[0]), doses, (), f"band of {names[0]}", low, high)
        )
    if len(shares) == len(doses):
        series += unsupported(
            doses, [share >= 0.5 for share in shares], "unsupported for most units"
        )
    charts = [Chart("population", "Mean response", Axis("dose"), Axis("mean outcome"), series)]
    caption = (
        f"The mean over the test units of {shown.example.world}, at seed {shown.example.seed}."
    )
    counts, edges = (shown.series(names[0], f"dose_{part}") for part in ("counts", "edges"))
    if counts and len(edges) == len(counts) + 1:
        bars = [Series("bars", SHADE, edges, counts)]
        charts.append(Chart("doses", "Doses in training", Axis("dose"), Axis("rows"), bars))
        caption += " Where few rows have a dose, the curve rests on the model."
    return Figure(caption, charts)
