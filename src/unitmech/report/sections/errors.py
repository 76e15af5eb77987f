"""Every learner's error, against the corruption and across the worlds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unitmech.evidence.numbers import ABSENT, figure
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.gates import Setting
from unitmech.report.blocks import Block, Entry, Figure, Number, Section, Table, Text, slug
from unitmech.report.charts import GUIDE, Axis, Chart, Series, dodged, wide_ranging
from unitmech.report.labels import LEVEL_ESTIMATES, RATES, arm_name, label_of, under
from unitmech.report.summary import RunSummary

Arm = tuple[str, float]

_LOG_RATIO = 3
FEW_WORLDS = 4
"""Up to this many get a table and a panel each."""

_Group = tuple[str, str, dict[str, Setting]]
"""A table's file name, the end of its caption, and its settings by their labels."""


@dataclass(frozen=True)
class Sweep:
    """Arms that differ by one number, in its order."""

    name: str
    axis: Axis
    arms: list[Arm]


def errors(summary: RunSummary) -> Section:
    metric, design, found = summary.metric, summary.design, sweeps(summary.design)
    title = "Error against corruption" if found else "Every learner's result"
    if metric is None:
        return Section("errors", title, [])
    if summary.example.kind == "check":
        places = [summary.focus._replace(world=world) for world in design.worlds]
        tables = [every_measure(summary, at, folded=at != summary.focus) for at in places]
        return Section("errors", "Every measure", sorted(tables, key=lambda table: table.folded))
    label, meaning, _ = label_of(metric)
    opening = f"The measure is the {label}" + (f": {meaning}." if meaning else ".")
    opening += " Lower is better." if summary.is_error(metric) else ""
    seeds = f"medians over {len(design.seeds):,} seeds" if design.seeds[1:] else "of one seed"
    blocks: list[Block] = [Text(f"{opening} Figures are {seeds}.")]
    if found:
        blocks += [_against_corruption(summary, metric, found), *_learned_level(summary, found)]
    if len(design.worlds) > FEW_WORLDS:
        blocks.append(_across_worlds(summary, metric))
    elif not found and len(summary.learners) > 1:
        blocks.append(_by_learner(summary, metric))
    tables = error_tables(summary, metric)
    if any(entry == Number(ABSENT) for table in tables for row in table.rows for entry in row):
        blocks.append(Text("A dash marks a learner with no value at some seed.", aside=True))
    return Section(
        "errors", title, [*blocks, *tables, every_measure(summary, summary.focus, folded=True)]
    )


def sweeps(design: Design) -> list[Sweep]:
    clean = [arm for arm in design.arms() if arm[1] == 0][:1]
    alike: dict[tuple[str, float], list[str]] = defaultdict(list)
    for name, use in design.corruptions.items():
        if len(use.levels) == 1 and use.levels[0]:
            alike[use.use, use.levels[0]].append(name)
    found = [sweep for names in alike.values() if (sweep := _by_setting(design, names))]
    taken = {name for sweep in found for name, _ in sweep.arms}
    for name, use in design.corruptions.items():
        arms = ([] if 0 in use.levels else clean) + [(name, share) for share in sorted(use.levels)]
        if name not in taken and len(arms) > 1:
            axis = Axis(f"level of {name}", ticks=[share for _, share in arms], percent=True)
            found.append(Sweep(name, axis, arms))
    return found


def _sweep_chart(summary: RunSummary, metric: str, sweep: Sweep, worlds: Sequence[str]) -> Chart:
    series = []
    for learner in summary.learners:
        places = ([Setting(world, *arm) for world in worlds] for arm in sweep.arms)
        values = [summary.pooled(metric, settings, learner) for settings in places]
        known = [(x, y) for x, y in zip(sweep.axis.ticks, values, strict=True) if y is not None]
        if known:
            x, y = zip(*known, strict=True)
            series.append(Series("linked", summary.pen(learner), x, y, learner))
    upward = _error_axis(label_of(metric).text, series, "y")
    title = f"World: {worlds[0]}" if len(worlds) == 1 else f"Median of {len(worlds)} worlds"
    name = slug("errors", sweep.name, *(worlds if len(worlds) == 1 else ()))
    return Chart(name, title, sweep.axis, upward, series)


def _by_setting(design: Design, names: list[str]) -> Sweep | None:
    """Corruptions of one kind and level, which one numeric setting tells apart."""
    uses = [design.corruptions[name] for name in names]
    keys = [k for k, v in uses[0].settings.items() if any(u.settings.get(k) != v for u in uses)]
    sizes = [use.settings.get(keys[0]) for use in uses] if len(keys) == 1 else []
    numbers = [size for size in sizes if isinstance(size, int | float)]
    if len(numbers) != len(uses):
        return None
    arms = [(name, uses[0].levels[0]) for _, name in sorted(zip(numbers, names, strict=True))]
    label = f"{keys[0]} of {arm_name(uses[0].use, uses[0].levels[0])}"
    return Sweep(names[0], Axis(label, ticks=sorted(numbers)), arms)


def _against_corruption(summary: RunSummary, metric: str, found: list[Sweep]) -> Figure:
    worlds = list(summary.design.worlds)
    apart = len(worlds) * len(found) <= FEW_WORLDS
    groups = [[world] for world in worlds] if apart else [worlds]
    charts = [_sweep_chart(summary, metric, sweep, group) for sweep in found for group in groups]
    caption = "Only training and validation rows are corrupted."
    caption += " Each panel has its own scale." * (len(charts) > 1)
    return Figure(caption, charts)


def _learned_level(summary: RunSummary, found: list[Sweep]) -> list[Figure]:
    """For learners that estimate the share of bad labels, as one of their facts."""
    charts = []
    worlds = list(summary.design.worlds)
    worlds = worlds if len(worlds) > FEW_WORLDS else [summary.focus.world]
    for metric in (metric for metric in LEVEL_ESTIMATES if metric in summary.metrics):
        for sweep in (sweep for sweep in found if sweep.axis.percent):
            chart = _sweep_chart(summary, metric, sweep, worlds)
            series = [*chart.series, Series("diagonal", GUIDE, [0], label="the true level")]
            upward = Axis("estimated share", percent=True, covers=sweep.axis.ticks)
            charts.append(Chart(slug(metric, sweep.name), chart.title, chart.x, upward, series))
    caption = "The share of bad labels that a learner estimated, against the share that was set."
    return [Figure(caption, charts)] if charts else []


def _by_learner(summary: RunSummary, metric: str) -> Figure:
    charts = []
    for world in summary.design.worlds:
        setting, series = summary.focus._replace(world=world), []
        for row, learner in enumerate(summary.learners):
            pen, values = summary.pen(learner), summary.values(metric, setting, learner)
            series.append(Series("faint", pen, values, [row + 0.2] * len(values)))
            if (middle := summary.median(metric, setting, learner)) is not None:
                series.append(Series("dots", pen, [middle], [row - 0.12]))
        axes = _error_axis(label_of(metric).text, series), Axis("learner", summary.learners)
        charts.append(Chart(slug("errors", world), f"World: {world}", *axes, series))
    each = f"Each faint dot is one seed{under(*summary.focus[1:])}"
    return Figure(f"{each}, and the solid mark is the median.", charts)


def _error_axis(label: str, series: Sequence[Series], along: str = "x") -> Axis:
    values = [value for each in series for value in getattr(each, along)]
    return Axis(label, log=wide_ranging(values, _LOG_RATIO))


def _across_worlds(summary: RunSummary, metric: str) -> Figure:
    worlds, label = list(summary.design.worlds), label_of(metric).text
    medians = {
        (row, learner): value
        for row, world in enumerate(worlds)
        for learner in summary.learners
        if (value := summary.median(metric, summary.focus._replace(world=world), learner))
        is not None
    }
    relative = (
        summary.is_error(metric)
        and len(summary.learners) > 1
        and min(medians.values(), default=0) > 0
    )
    best: dict[int, float] = {}
    for (row, _), value in medians.items():
        best[row] = min(value, best.get(row, value)) if relative else 1
    series = [Series("vertical", GUIDE, [1], label="the world's best")] if relative else []
    for index, learner in enumerate(summary.learners):
        rows = [row for row in best if (row, learner) in medians]
        y = [row + dodged(index, len(summary.learners)) for row in rows]
        x = [medians[row, learner] / best[row] for row in rows]
        series.append(Series("dots", summary.pen(learner), x, y, learner))
    across = _error_axis(f"{label} over the best learner's" if relative else label, series)
    title = f"Each world{under(*summary.focus[1:])}"
    caption = "Worlds differ in scale, so each error is a multiple of the least in its world."
    chart = Chart("errors_by_world", title, across, Axis("world", worlds), series)
    return Figure(caption if relative else "One row a world.", [chart])


def error_tables(summary: RunSummary, metric: str) -> list[Table]:
    """The table that holds the run's focus comes first, and the others are folded."""
    by_world = len(summary.design.arms()) > 1 and len(summary.design.worlds) <= FEW_WORLDS
    tables = []
    for name, place, settings in _by_world(summary) if by_world else _by_arm(summary):
        lines = [
            _ranked(
                [summary.median(metric, at, one) for one in summary.learners],
                summary.is_error(metric),
            )
            for at in settings.values()
        ]
        rows: list[list[Entry]]
        if by_world or len(settings) < len(summary.learners):
            header = ["Learner", *settings]
            rows = [[*row] for row in zip(summary.learners, *lines, strict=True)]
        else:
            header = ["World", *summary.learners]
            rows = [[world, *line] for world, line in zip(settings, lines, strict=True)]
        folded = summary.focus not in settings.values()
        tables.append(Table(f"Median {label_of(metric).text}{place}", header, rows, name, folded))
    return sorted(tables, key=lambda table: table.folded)


def every_measure(summary: RunSummary, setting: Setting, folded: bool) -> Table:
    rows: list[list[Entry]] = []
    for metric in summary.metrics:
        typical, note = (summary.mean, " (mean)") if metric in RATES else (summary.median, "")
        values = [typical(metric, setting, learner) for learner in summary.learners]
        if any(value is not None for value in values):
            rows.append([label_of(metric).text + note, *_ranked(values, summary.is_error(metric))])
    caption = f"The median of every measure in {setting.world}{under(*setting[1:])}"
    return Table(
        caption, ["Measure", *summary.learners], rows, slug("measures", setting.world), folded
    )


def _by_world(summary: RunSummary) -> Iterator[_Group]:
    for world in summary.design.worlds:
        settings = {arm_name(*arm): Setting(world, *arm) for arm in summary.design.arms()}
        yield slug("table", world), f" in {world}", settings


def _by_arm(summary: RunSummary) -> Iterator[_Group]:
    arms = summary.design.arms()
    for corruption, level in arms:
        name = slug("table", corruption, f"{100 * level:g}".replace(".", "_"))
        place = under(corruption, level) or (" with no corruption" if arms[1:] else "")
        yield (
            name,
            place,
            {world: Setting(world, corruption, level) for world in summary.design.worlds},
        )


def _ranked(values: Sequence[float | None], lower_is_better: bool) -> list[Number]:
    known = [value for value in values if value is not None]
    best = min(known) if lower_is_better and len(set(known)) > 1 else None
    return [Number(figure(value), value is not None and value == best) for value in values]
