"""What a latent model learned: its source density, and the slopes that this induces."""

from unitmech.report.blocks import Figure, Section, slug
from unitmech.report.charts import GUIDE, Axis, Chart, Series, dodged, pen
from unitmech.report.shown import Shown

_MOST_COORDINATES, _MOST_FEATURES = 4, 14


def latent(shown: Shown) -> Section:
    place = f"in {shown.example.world}, at seed {shown.example.seed}"
    densities = [_density(shown, name) for name in shown.featured("source_density")]
    figures = []
    if densities:
        caption = f"The mixture of the test rows' latent laws {place}. The data do not identify it."
        figures.append(Figure(caption, densities))
    if names := shown.featured("slope_quartiles"):
        caption = f"The quartiles of the first features' effective slopes, {place}."
        figures.append(Figure(caption, [_slopes(shown, names)]))
    return Section("latent", "What the latent law learned", figures)


def _density(shown: Shown, learner: str) -> Chart:
    rows = zip(
        *(shown.table(learner, f"source_{part}") for part in ("points", "density")), strict=False
    )
    series = [
        Series("line", pen(index + 2), x, y, f"coordinate {index + 1}")
        for index, (x, y) in enumerate(list(rows)[:_MOST_COORDINATES])
        if len(x) == len(y)
    ]
    return Chart(slug("source", learner), learner, Axis("latent value"), Axis("density"), series)


def _slopes(shown: Shown, learners: list[str]) -> Chart:
    series, count = [Series("vertical", GUIDE, [0])], 0
    for index, learner in enumerate(learners):
        rows = shown.table(learner, "slope_quartiles")[:_MOST_FEATURES]
        if {len(row) for row in rows} == {3}:
            low, middle, high = zip(*rows, strict=True)
            y = [row + dodged(index, len(learners)) for row in range(len(rows))]
            series.append(Series("range", shown.pen(learner), middle, y, learner, low, high))
            count = max(count, len(rows))
    features = Axis("feature", [str(number + 1) for number in range(count)])
    return Chart(
        "slopes", "Effective slopes", Axis("slope, in standard deviations"), features, series
    )
