"""Whether the predicted laws mean what they say."""

from dataclasses import replace

from unitmech.evidence.protocol.gates import Setting
from unitmech.report.blocks import Block, Figure, Section, Text
from unitmech.report.charts import GUIDE, Axis, Chart, Pen, Series, dodged
from unitmech.report.shown import Shown
from unitmech.report.terms import RATES, place, term

_NOMINAL = {"coverage_80": 0.8, "coverage_90": 0.9}
_CAPTIONS = {
    "effect_coverage": "The coverage of effects is the mean over seeds, of 95% intervals.",
    "coverage": "The coverage of outcomes is the median over seeds{worlds}, and should meet its "
    "dashed line.",
    "percentiles": "Outcomes, here those of seed {seed}, fall evenly over a calibrated law's "
    "percentiles: a hump means intervals too wide, and a bowl too narrow.",
    "tenths": "Sorted by prediction and cut into tenths, the rows of seed {seed} should follow the "
    "diagonal.",
}


def calibration(shown: Shown) -> Section:
    pooled = shown.example.kind == "table" and len(shown.design.worlds) > 1
    worlds = list(shown.design.worlds) if pooled else [shown.focus.world]
    settings = [shown.focus._replace(world=world) for world in worlds]
    drawn = _effect_coverage(shown), _coverage(shown, settings), _transforms(shown), _tenths(shown)
    # Without an oracle, the outcomes are all that a prediction can be held against.
    charts = [chart for chart in drawn if chart][: 2 if shown.example.oracle else 3]
    tall = any(not chart.y.names for chart in charts)
    words = {"seed": shown.example.seed, "worlds": " and over all worlds" * pooled}
    caption = " ".join(_CAPTIONS[chart.name] for chart in charts).format(**words)
    blocks: list[Block] = [
        Text(f"On the test rows of {place(shown.focus)}."),
        Figure(caption, [replace(chart, tall=tall) for chart in charts]),
    ]
    return Section("calibration", "Calibration", blocks if charts else [])


def _effect_coverage(shown: Shown) -> Chart | None:
    rates = {
        (metric, learner): rate
        for metric in RATES
        for learner in shown.learners
        if (rate := shown.mean(metric, shown.focus, learner)) is not None
    }
    if not rates:
        return None
    metrics, learners = (list(dict.fromkeys(names)) for names in zip(*rates, strict=True))
    series = [Series("vertical", GUIDE, [0.95], label="95%")]
    for index, metric in enumerate(metrics):
        rows = [row for row, learner in enumerate(learners) if (metric, learner) in rates]
        x = [rates[metric, learners[row]] for row in rows]
        y = [row + dodged(index, len(metrics)) for row in rows]
        series.append(Series("dots", Pen("#111111", "DvPX^"[index]), x, y, term(metric).label))
    axes = (
        Axis("truths inside the interval", percent=True, covers=(0.85, 1)),
        Axis("learner", learners),
    )
    return Chart("effect_coverage", "Coverage of effects", *axes, series)


def _coverage(shown: Shown, settings: list[Setting]) -> Chart | None:
    learners = [n for n in shown.learners if any(shown.values(m, shown.focus, n) for m in _NOMINAL)]
    if not learners:
        return None
    series = []
    for index, (metric, nominal) in enumerate(_NOMINAL.items()):
        pen = Pen(("#999999", "#111111")[index], "os"[index])
        found = [(shown.pooled(metric, settings, name), row) for row, name in enumerate(learners)]
        x = [value for value, _ in found if value is not None]
        y = [row + dodged(index, 2) for value, row in found if value is not None]
        series.append(Series("vertical", Pen(pen.colour, dashed=True), [nominal]))
        series.append(Series("dots", pen, x, y, f"{nominal:.0%} intervals"))
    across = Axis("outcomes inside the interval", percent=True, covers=(0.75, 0.95))
    return Chart("coverage", "Coverage of outcomes", across, Axis("learner", learners), series)


def _transforms(shown: Shown) -> Chart | None:
    series = []
    for learner in shown.featured("pit_counts"):
        if total := sum(counts := shown.series(learner, "pit_counts")):
            x = [(index + 0.5) / len(counts) for index in range(len(counts))]
            series.append(
                Series("linked", shown.pen(learner), x, [n / total for n in counts], learner)
            )
    if not series:
        return None
    flat = Series("horizontal", GUIDE, y=[1 / len(series[0].y)], label="calibrated")
    across = Axis("the outcome's percentile in the predicted law", percent=True, covers=(0, 1))
    upward = Axis("share of outcomes", percent=True, covers=(0, 2 * flat.y[0]))
    return Chart("percentiles", "Where outcomes fall", across, upward, [flat, *series])


def _tenths(shown: Shown) -> Chart | None:
    series = []
    for name in shown.featured("tenths_predicted"):
        x, y = shown.series(name, "tenths_predicted"), shown.series(name, "tenths_observed")
        if x and len(x) == len(y):
            series.append(Series("linked", shown.pen(name), x, y, name))
    if not series:
        return None
    diagonal = Series("diagonal", GUIDE, series[0].x[:1], label="calibrated")
    axes = Axis("median prediction"), Axis("median outcome")
    return Chart("tenths", "Outcomes against predictions", *axes, [diagonal, *series])
