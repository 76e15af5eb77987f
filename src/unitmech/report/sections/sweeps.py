"""The metric against each setting that the protocol sweeps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from unitmech.evidence.protocol.design import Sweep
from unitmech.report.blocks import Figure, Section, slug
from unitmech.report.charts import Axis, Chart, Pen, Series, wide_ranging
from unitmech.report.labels import label_of, named, under
from unitmech.report.sections.errors import FEW_WORLDS
from unitmech.report.summary import RunSummary

_MOST_PANELS = 12

_Lines = dict[str, list[float | None]]


def sweeps(summary: RunSummary) -> Section:
    metric, figures = summary.metric, []
    if metric is None:
        return Section("sweeps", "Sweeps", [])
    for sweep in summary.design.sweeps:
        charts = list(_charts(summary, metric, sweep))
        caption = (
            f"The sweep of {named(sweep.name)}{under(*summary.focus[1:])}. Each mark is a "
            f"{summary.statistic(metric)} over seeds."
        )
        if len(charts) > _MOST_PANELS:
            caption += f" These are the first {_MOST_PANELS} of {len(charts):,} panels."
        figures += [Figure(caption, charts[:_MOST_PANELS])] if charts else []
    return Section("sweeps", "Sweeps", figures)


def _charts(summary: RunSummary, metric: str, sweep: Sweep) -> Iterator[Chart]:
    """The setting with the most values is the axis, and the others make panels."""
    points = sweep.points
    key = max(next(iter(points.values())), key=lambda k: len({str(p[k]) for p in points.values()}))
    panels = defaultdict(list)
    for name, settings in points.items():
        others = [f"{other} = {value}" for other, value in settings.items() if other != key]
        panels[", ".join([sweep.name, *others])].append(name)
    for title, names in panels.items():
        values = [points[name][key] for name in names]
        for place, lines in _lines(summary, metric, sweep, names):
            if any(value is not None for line in lines.values() for value in line):
                pens = [summary.pen(names[0] if n not in summary.learners else n) for n in lines]
                yield _chart(metric, title + place, key, values, lines, pens)


def _lines(
    summary: RunSummary, metric: str, sweep: Sweep, names: list[str]
) -> Iterator[tuple[str, _Lines]]:
    """Each panel's learners, with their values at the sweep's points."""

    def value(worlds: Sequence[str], learner: str) -> float | None:
        return summary.pooled(metric, [summary.focus._replace(world=w) for w in worlds], learner)

    if sweep.section == "worlds":
        yield "", {one: [value([name], one) for name in names] for one in summary.learners}
        return
    every = list(summary.design.worlds)
    swept = {point for each in summary.design.sweeps for point in each.points}
    for worlds in [[world] for world in every] if len(every) <= FEW_WORLDS else [every]:
        lines = {sweep.name: [value(worlds, name) for name in names]}
        lines |= {n: [value(worlds, n)] * len(names) for n in summary.learners if n not in swept}
        yield f" in {worlds[0]}" if len(worlds) == 1 else f", median of {len(worlds)} worlds", lines


def _chart(
    metric: str, title: str, key: str, values: list[JsonValue], lines: _Lines, pens: list[Pen]
) -> Chart:
    """Settings that are not numbers become rows."""
    numbers = [float(v) for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
    numeric, series = len(numbers) == len(values), []
    for (learner, line), pen in zip(lines.items(), pens, strict=True):
        places = zip(numbers if numeric else range(len(values)), line, strict=True)
        if known := sorted((place, value) for place, value in places if value is not None):
            x, y = zip(*known, strict=True)
            linked, dots = Series("linked", pen, x, y, learner), Series("dots", pen, y, x, learner)
            series.append(linked if numeric else dots)
    found = [value for line in lines.values() for value in line if value is not None]
    measure = Axis(label_of(metric).text, log=wide_ranging(found))
    if numeric:
        axes = Axis(key, ticks=sorted(numbers), log=wide_ranging(numbers)), measure
    else:
        axes = measure, Axis(key, [str(value) for value in values])
    return Chart(slug("sweep", title), title, *axes, series)
