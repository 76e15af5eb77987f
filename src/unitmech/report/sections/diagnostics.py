"""Calibration, effects and latent laws. Each plot is drawn where the example holds its series."""

from dataclasses import replace

from unitmech.report.blocks import Block, Figure, Section, Text, slug
from unitmech.report.charts import (
    GUIDE,
    SHADE,
    TRUTH,
    Axis,
    Chart,
    Pen,
    Series,
    dodged,
    dots_by_row,
    on_one_scale,
    overlap_chart,
    pen,
    unsupported,
)
from unitmech.report.labels import EFFECT_COVERAGES, label_of, place
from unitmech.report.sections.errors import against_target
from unitmech.report.sections.example import along_query, positions
from unitmech.report.summary import RunSummary

_NOMINAL = {"coverage_80": 0.8, "coverage_90": 0.9}
_CAPTIONS = {
    "effect_coverage": "The coverage of effects is the mean over seeds, of 95% intervals.",
    "coverage": "The coverage of outcomes is the mean over seeds, and should meet its dashed line.",
    "percentiles": "Outcomes, here those of seed {seed}, fall evenly over a calibrated law's "
    "percentiles: a hump means intervals too wide, and a bowl too narrow.",
    "tenths": "Sorted by prediction and cut into tenths, the rows of seed {seed} should follow the "
    "diagonal.",
}
_TITLES = {"treatment": "The effects", "dose": "The population's curve"}
_MOST_COORDINATES, _MOST_FEATURES = 4, 14


def calibration(summary: RunSummary) -> Section:
    suite = summary.example.kind == "table" and len(summary.design.worlds) > 1
    coverage = _coverage_by_world(summary) if suite else _coverage(summary)
    drawn = _effect_coverage(summary), coverage, _percentiles(summary), _tenths(summary)
    # Without an oracle, the outcomes are all that a prediction can be held against.
    charts = [chart for chart in drawn if chart][: 2 if summary.example.oracle else 3]
    tall = any(not chart.y.names for chart in charts)
    caption = " ".join(_CAPTIONS[chart.name] for chart in charts).format(seed=summary.example.seed)
    blocks: list[Block] = [
        Text(f"Unless a panel names each world, it shows the test rows of {place(summary.focus)}."),
        Figure(caption, [replace(chart, tall=tall) for chart in charts]),
    ]
    return Section("calibration", "Calibration", blocks if charts else [])


def _effect_coverage(summary: RunSummary) -> Chart | None:
    rates = {
        (metric, learner): rate
        for metric in EFFECT_COVERAGES
        for learner in summary.learners
        if (rate := summary.mean(metric, summary.focus, learner)) is not None
    }
    if not rates:
        return None
    metrics, learners = (list(dict.fromkeys(names)) for names in zip(*rates, strict=True))
    series = [Series("vertical", GUIDE, [0.95], label="95%")]
    for index, metric in enumerate(metrics):
        pen, own = Pen("#111111", "DvPX^"[index]), [rates.get((metric, n)) for n in learners]
        series.append(dots_by_row(pen, own, label_of(metric).text, index, len(metrics)))
    axes = (
        Axis("truths inside the interval", percent=True, covers=(0.85, 1)),
        Axis("learner", learners),
    )
    return Chart("effect_coverage", "Coverage of effects", *axes, series)


def _coverage_by_world(summary: RunSummary) -> Chart | None:
    chart = against_target(summary, "coverage_90", summary.focus[1:], 0.9, "90%")
    return chart and replace(chart, name="coverage")


def _coverage(summary: RunSummary) -> Chart | None:
    learners = [
        n for n in summary.learners if any(summary.values(m, summary.focus, n) for m in _NOMINAL)
    ]
    if not learners:
        return None
    series = []
    for index, (metric, nominal) in enumerate(_NOMINAL.items()):
        pen = Pen(("#999999", "#111111")[index], "os"[index])
        rates = [summary.mean(metric, summary.focus, name) for name in learners]
        series.append(Series("vertical", Pen(pen.colour, dashed=True), [nominal]))
        series.append(dots_by_row(pen, rates, f"{nominal:.0%} intervals", index, len(_NOMINAL)))
    across = Axis("outcomes inside the interval", percent=True, covers=(0.75, 0.95))
    return Chart("coverage", "Coverage of outcomes", across, Axis("learner", learners), series)


def _percentiles(summary: RunSummary) -> Chart | None:
    series = []
    for learner in summary.featured("pit_counts"):
        if total := sum(counts := summary.series(learner, "pit_counts")):
            x = [(index + 0.5) / len(counts) for index in range(len(counts))]
            series.append(
                Series("linked", summary.pen(learner), x, [n / total for n in counts], learner)
            )
    if not series:
        return None
    flat = Series("horizontal", GUIDE, y=[1 / len(series[0].y)], label="calibrated")
    across = Axis("the outcome's percentile in the predicted law", percent=True, covers=(0, 1))
    upward = Axis("share of outcomes", percent=True, covers=(0, 2 * flat.y[0]))
    return Chart("percentiles", "Where outcomes fall", across, upward, [flat, *series])


def _tenths(summary: RunSummary) -> Chart | None:
    series = []
    for name in summary.featured("tenths_predicted"):
        x, y = summary.series(name, "tenths_predicted"), summary.series(name, "tenths_observed")
        if x and len(x) == len(y):
            series.append(Series("linked", summary.pen(name), x, y, name))
    if not series:
        return None
    diagonal = Series("diagonal", GUIDE, series[0].x[:1], label="calibrated")
    axes = Axis("median prediction"), Axis("median outcome")
    return Chart("tenths", "Outcomes against predictions", *axes, [diagonal, *series])


def effects(summary: RunSummary) -> Section:
    figures = [found for draw in (_unit_effects, _overlap, _population) if (found := draw(summary))]
    return Section("effects", _TITLES.get(summary.example.kind, "The effects"), figures)


def _unit_effects(summary: RunSummary) -> Figure | None:
    charts = []
    for name in summary.featured("effect_estimate"):
        estimate = summary.series(name, "effect_estimate")
        true = summary.series(name, "effect_true")
        if estimate and len(estimate) == len(true):
            series = [
                Series("diagonal", GUIDE, true[:1], label="no error"),
                Series("faint", summary.pen(name), true, estimate, name),
            ]
            ends = (min(true), max(true))
            axes = Axis("true effect"), Axis("estimated effect", covers=ends)
            charts.append(Chart(slug("effects", name), name, *axes, series))
    caption = (
        f"Each dot is one test unit of seed {summary.example.seed}, in {place(summary.focus)}."
    )
    return Figure(caption, on_one_scale(charts)) if charts else None


def _overlap(summary: RunSummary) -> Figure | None:
    for name in summary.featured("propensity_treated"):
        treated = summary.series(name, "propensity_treated")
        control = summary.series(name, "propensity_control")
        if treated and len(treated) == len(control):
            caption = "An effect can be learned only where both groups have units."
            return Figure(caption, [overlap_chart(treated, control)])
    return None


def _population(summary: RunSummary) -> Figure | None:
    doses, names = positions(summary.example), summary.featured("population_estimate")
    if not names or not doses:
        return None

    def curve(name: str, learner: str = names[0]) -> list[float]:
        return along_query(summary.example, summary.series(learner, name))

    lines = [(summary.pen(name), curve("population_estimate", name), name) for name in names]
    lines.append((TRUTH, curve("population_true"), "true curve"))
    series = [Series("line", pen, doses, y, label) for pen, y, label in lines if y]
    if (low := curve("population_low")) and (high := curve("population_high")):
        series.append(
            Series("band", summary.pen(names[0]), doses, (), f"{names[0]}: band", low, high)
        )
    supported = [share >= 0.5 for share in curve("supported_share")]
    series += unsupported(doses, supported, "unsupported for most units")
    dose, outcome = summary.axis_names()
    charts = [Chart("population", "Mean response", Axis(dose), Axis(f"mean {outcome}"), series)]
    caption = (
        f"The mean over the test units of seed {summary.example.seed}, in {place(summary.focus)}."
    )
    counts, edges = (summary.series(names[0], f"dose_{part}") for part in ("counts", "edges"))
    if counts and len(edges) == len(counts) + 1:
        bars = [Series("bars", SHADE, edges, counts)]
        charts.append(Chart("doses", "Doses in training", Axis(dose), Axis("rows"), bars))
        caption += " Where few rows have a dose, the curve rests on the model."
    return Figure(caption, charts)


def latent(summary: RunSummary) -> Section:
    place = f"in {summary.example.world}, at seed {summary.example.seed}"
    densities = [_density(summary, name) for name in summary.featured("source_density")]
    figures = []
    if densities:
        caption = f"The mixture of the test rows' latent laws {place}. The data do not identify it."
        figures.append(Figure(caption, densities))
    if names := summary.featured("slope_quartiles"):
        caption = f"The quartiles of the first features' effective slopes, {place}."
        figures.append(Figure(caption, [_slopes(summary, names)]))
    return Section("latent", "What the latent law learned", figures)


def _density(summary: RunSummary, learner: str) -> Chart:
    points = summary.table(learner, "source_points")[:_MOST_COORDINATES]
    rows = zip(points, summary.table(learner, "source_density"), strict=False)
    series = [
        Series("line", pen(index + 2), x, y, f"coordinate {index + 1}")
        for index, (x, y) in enumerate(rows)
        if len(x) == len(y)
    ]
    return Chart(slug("source", learner), learner, Axis("latent value"), Axis("density"), series)


def _slopes(summary: RunSummary, learners: list[str]) -> Chart:
    series, count = [Series("vertical", GUIDE, [0])], 0
    for index, learner in enumerate(learners):
        rows = summary.table(learner, "slope_quartiles")[:_MOST_FEATURES]
        if {len(row) for row in rows} == {3}:
            low, middle, high = zip(*rows, strict=True)
            y = [row + dodged(index, len(learners)) for row in range(len(rows))]
            series.append(Series("range", summary.pen(learner), middle, y, learner, low, high))
            count = max(count, len(rows))
    features = Axis("feature", [str(number + 1) for number in range(count)])
    return Chart(
        "slopes", "Effective slopes", Axis("slope, in standard deviations"), features, series
    )
