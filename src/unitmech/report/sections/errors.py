"""Every learner's error, against the corruption and across the worlds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from unitmech.evidence.numbers import ABSENT
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.gates import Setting
from unitmech.report.blocks import Block, Figure, Number, Section, Text, slug
from unitmech.report.charts import GUIDE, Axis, Chart, Series, dodged, wide_ranging
from unitmech.report.sections.error_tables import FEW_WORLDS, error_tables, every_measure
from unitmech.report.shown import Shown
from unitmech.report.terms import LEVEL_ESTIMATES, arm_name, term, under

Arm = tuple[str, float]

_LOG_RATIO = 3


@dataclass(frozen=True)
class Ladder:
    """Arms that differ by one number, in its order."""

    name: str
    axis: Axis
    arms: list[Arm]


def errors(shown: Shown) -> Section:
    metric, design, found = shown.metric, shown.design, ladders(shown.design)
    title = "Error against corruption" if found else "Every learner's result"
    if metric is None:
        return Section("errors", title, [])
    if shown.example.kind == "check":
        places = [shown.focus._replace(world=world) for world in design.worlds]
        tables = [every_measure(shown, at, folded=at != shown.focus) for at in places]
        return Section("errors", "Every measure", sorted(tables, key=lambda table: table.folded))
    label, meaning, _ = term(metric)
    opening = f"The measure is the {label}" + (f": {meaning}." if meaning else ".")
    opening += " Lower is better." if shown.is_error(metric) else ""
    seeds = f"medians over {len(design.seeds):,} seeds" if design.seeds[1:] else "of one seed"
    blocks: list[Block] = [Text(f"{opening} Figures are {seeds}.")]
    if found:
        blocks += [_against_corruption(shown, metric, found), *_learned_level(shown, found)]
    if len(design.worlds) > FEW_WORLDS:
        blocks.append(_across_worlds(shown, metric))
    elif not found and len(shown.learners) > 1:
        blocks.append(_by_learner(shown, metric))
    tables = error_tables(shown, metric)
    if any(entry == Number(ABSENT) for table in tables for row in table.rows for entry in row):
        blocks.append(Text("A dash marks a learner with no value at some seed.", aside=True))
    return Section(
        "errors", title, [*blocks, *tables, every_measure(shown, shown.focus, folded=True)]
    )


def ladders(design: Design) -> list[Ladder]:
    clean = [arm for arm in design.arms() if arm[1] == 0][:1]
    alike: dict[tuple[str, float], list[str]] = defaultdict(list)
    for name, use in design.corruptions.items():
        if len(use.levels) == 1 and use.levels[0]:
            alike[use.use, use.levels[0]].append(name)
    found = [ladder for names in alike.values() if (ladder := _by_setting(design, names))]
    taken = {name for ladder in found for name, _ in ladder.arms}
    for name, use in design.corruptions.items():
        arms = ([] if 0 in use.levels else clean) + [(name, share) for share in sorted(use.levels)]
        if name not in taken and len(arms) > 1:
            axis = Axis(f"level of {name}", ticks=[share for _, share in arms], percent=True)
            found.append(Ladder(name, axis, arms))
    return found


def _ladder_chart(shown: Shown, metric: str, ladder: Ladder, worlds: Sequence[str]) -> Chart:
    series = []
    for learner in shown.learners:
        places = ([Setting(world, *arm) for world in worlds] for arm in ladder.arms)
        values = [shown.pooled(metric, settings, learner) for settings in places]
        known = [(x, y) for x, y in zip(ladder.axis.ticks, values, strict=True) if y is not None]
        if known:
            x, y = zip(*known, strict=True)
            series.append(Series("linked", shown.pen(learner), x, y, learner))
    upward = _error_axis(term(metric).label, series, "y")
    title = f"World: {worlds[0]}" if len(worlds) == 1 else f"Median of {len(worlds)} worlds"
    name = slug("errors", ladder.name, *(worlds if len(worlds) == 1 else ()))
    return Chart(name, title, ladder.axis, upward, series)


def _by_setting(design: Design, names: list[str]) -> Ladder | None:
    """Corruptions of one kind and level, which one numeric setting tells apart."""
    uses = [design.corruptions[name] for name in names]
    keys = [k for k, v in uses[0].settings.items() if any(u.settings.get(k) != v for u in uses)]
    sizes = [use.settings.get(keys[0]) for use in uses] if len(keys) == 1 else []
    numbers = [size for size in sizes if isinstance(size, int | float)]
    if len(numbers) != len(uses):
        return None
    arms = [(name, uses[0].levels[0]) for _, name in sorted(zip(numbers, names, strict=True))]
    label = f"{keys[0]} of {arm_name(uses[0].use, uses[0].levels[0])}"
    return Ladder(names[0], Axis(label, ticks=sorted(numbers)), arms)


def _against_corruption(shown: Shown, metric: str, found: list[Ladder]) -> Figure:
    worlds = list(shown.design.worlds)
    apart = len(worlds) * len(found) <= FEW_WORLDS
    groups = [[world] for world in worlds] if apart else [worlds]
    charts = [_ladder_chart(shown, metric, ladder, group) for ladder in found for group in groups]
    caption = "Only training and validation rows are corrupted."
    caption += " Each panel has its own scale." * (len(charts) > 1)
    return Figure(caption, charts)


def _learned_level(shown: Shown, found: list[Ladder]) -> list[Figure]:
    """For learners that estimate the share of bad labels, as one of their facts."""
    charts = []
    worlds = list(shown.design.worlds)
    worlds = worlds if len(worlds) > FEW_WORLDS else [shown.focus.world]
    for metric in (metric for metric in LEVEL_ESTIMATES if metric in shown.metrics):
        for ladder in (ladder for ladder in found if ladder.axis.percent):
            chart = _ladder_chart(shown, metric, ladder, worlds)
            series = [*chart.series, Series("diagonal", GUIDE, [0], label="the true level")]
            upward = Axis("estimated share", percent=True, covers=ladder.axis.ticks)
            charts.append(Chart(slug(metric, ladder.name), chart.title, chart.x, upward, series))
    caption = "The share of bad labels that a learner estimated, against the share that was set."
    return [Figure(caption, charts)] if charts else []


def _by_learner(shown: Shown, metric: str) -> Figure:
    charts = []
    for world in shown.design.worlds:
        setting, series = shown.focus._replace(world=world), []
        for row, learner in enumerate(shown.learners):
            pen, values = shown.pen(learner), shown.values(metric, setting, learner)
            series.append(Series("faint", pen, values, [row + 0.2] * len(values)))
            if (middle := shown.median(metric, setting, learner)) is not None:
                series.append(Series("dots", pen, [middle], [row - 0.12]))
        axes = _error_axis(term(metric).label, series), Axis("learner", shown.learners)
        charts.append(Chart(slug("errors", world), f"World: {world}", *axes, series))
    each = f"Each faint dot is one seed{under(*shown.focus[1:])}"
    return Figure(f"{each}, and the solid mark is the median.", charts)


def _error_axis(label: str, series: Sequence[Series], along: str = "x") -> Axis:
    values = [value for each in series for value in getattr(each, along)]
    return Axis(label, log=wide_ranging(values, _LOG_RATIO))


def _across_worlds(shown: Shown, metric: str) -> Figure:
    worlds, label = list(shown.design.worlds), term(metric).label
    medians = {
        (row, learner): value
        for row, world in enumerate(worlds)
        for learner in shown.learners
        if (value := shown.median(metric, shown.focus._replace(world=world), learner)) is not None
    }
    relative = (
        shown.is_error(metric) and len(shown.learners) > 1 and min(medians.values(), default=0) > 0
    )
    best: dict[int, float] = {}
    for (row, _), value in medians.items():
        best[row] = min(value, best.get(row, value)) if relative else 1
    series = [Series("vertical", GUIDE, [1], label="the world's best")] if relative else []
    for index, learner in enumerate(shown.learners):
        rows = [row for row in best if (row, learner) in medians]
        y = [row + dodged(index, len(shown.learners)) for row in rows]
        x = [medians[row, learner] / best[row] for row in rows]
        series.append(Series("dots", shown.pen(learner), x, y, learner))
    across = _error_axis(f"{label} over the best learner's" if relative else label, series)
    title = f"Each world{under(*shown.focus[1:])}"
    caption = "Worlds differ in scale, so each error is a multiple of the least in its world."
    chart = Chart("errors_by_world", title, across, Axis("world", worlds), series)
    return Figure(caption if relative else "One row a world.", [chart])
