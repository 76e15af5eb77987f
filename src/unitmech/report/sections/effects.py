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
    on_one_scale,
    unsupported,
)
from unitmech.report.sections.unit import along_query, positions
from unitmech.report.shown import Shown
from unitmech.report.terms import place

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
    caption = f"Each dot is one test unit of seed {shown.example.seed}, in {place(shown.focus)}."
    return Figure(caption, on_one_scale(charts)) if charts else None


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

    def curve(name: str, learner: str = names[0]) -> list[float]:
        return along_query(shown.example, shown.series(learner, name))

    lines = [(shown.pen(name), curve("population_estimate", name), name) for name in names]
    lines.append((TRUTH, curve("population_true"), "true curve"))
    series = [Series("line", pen, doses, y, label) for pen, y, label in lines if y]
    if (low := curve("population_low")) and (high := curve("population_high")):
        series.append(
            Series("band", shown.pen(names[0]), doses, (), f"{names[0]}: band", low, high)
        )
    supported = [share >= 0.5 for share in curve("supported_share")]
    series += unsupported(doses, supported, "unsupported for most units")
    charts = [Chart("population", "Mean response", Axis("dose"), Axis("mean outcome"), series)]
    caption = f"The mean over the test units of seed {shown.example.seed}, in {place(shown.focus)}."
    counts, edges = (shown.series(names[0], f"dose_{part}") for part in ("counts", "edges"))
    if counts and len(edges) == len(counts) + 1:
        bars = [Series("bars", SHADE, edges, counts)]
        charts.append(Chart("doses", "Doses in training", Axis("dose"), Axis("rows"), bars))
        caption += " Where few rows have a dose, the curve rests on the model."
    return Figure(caption, charts)
