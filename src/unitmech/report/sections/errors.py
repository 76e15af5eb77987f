"""Every learner's error, against the corruption and across the worlds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import inf

from unitmech.evidence.numbers import ABSENT, counted, figure, percent, plus_minus
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.gates import Setting
from unitmech.report.blocks import Block, Entry, Figure, Number, Section, Table, Text, slug
from unitmech.report.charts import GUIDE, Axis, Chart, Series, dots_by_row, wide_ranging
from unitmech.report.labels import (
    LEVEL_ESTIMATES,
    arm_name,
    arm_slug,
    label_of,
    named,
    place,
    under,
)
from unitmech.report.summary import RunSummary

Arm = tuple[str, float]

_LOG_RATIO, _MOST_ROWS = 3, 40
FEW_WORLDS = 4
"""Up to this many get a table and a panel each."""

_ByWorld = dict[str, dict[str, float]]
_Group = tuple[tuple[str, ...], str, dict[str, Setting]]
"""The parts of a table's file name, the end of its caption, and its settings by their labels."""


@dataclass(frozen=True)
class ArmSeries:
    """Arms that differ by one number, in its order."""

    name: str
    axis: Axis
    arms: list[Arm]


def errors(summary: RunSummary) -> Section:
    metric, design, found = summary.metric, summary.design, arm_series(summary.design)
    title = "Error against corruption" if found else "Every learner's result"
    if metric is None:
        return Section("errors", title, [])
    if summary.example.kind == "check":
        places = [summary.focus._replace(world=world) for world in design.worlds]
        tables = [_every_measure(summary, at, folded=at != summary.focus) for at in places]
        return Section("errors", "Every measure", sorted(tables, key=lambda table: table.folded))
    label, meaning = label_of(metric)
    opening = f"The measure is the {label}" + (f": {meaning}." if meaning else ".")
    opening += {1: " Lower is better.", -1: " Higher is better.", 0: ""}[summary.sign(metric)]
    over = f"{summary.statistic(metric)}s over {len(design.seeds):,} seeds"
    opening += f" Figures are {over if design.seeds[1:] else 'of one seed'}."
    blocks: list[Block] = [Text(opening), *_average_effects(summary, metric)]
    if found:
        blocks += [_against_corruption(summary, metric, found), *_learned_level(summary, found)]
    if len(design.worlds) > FEW_WORLDS:
        blocks.append(_across_worlds(summary, metric))
    elif not found and len(summary.learners) > 1:
        blocks.append(_by_learner(summary, metric))
    tables = _tables(summary, metric)
    if any(entry == Number(ABSENT) for table in tables for row in table.rows for entry in row):
        blocks.append(Text("A dash marks a learner with no value at some seed.", aside=True))
    tables += [*_monte_carlo(summary), _every_measure(summary, summary.focus, folded=True)]
    return Section("errors", title, [*blocks, *tables])


def additions(original: RunSummary, whole: RunSummary | None) -> Section:
    """`whole` has the run's cells and those that were added after its verdict."""
    title, metric = "Added after the verdict", original.metric
    if whole is None or metric is None:
        return Section("added", title, [])

    def marked(name: str, planned: Iterable[str]) -> str:
        return name if name in planned else f"{name} (added after the verdict)"

    header = ["World", *(marked(name, original.learners) for name in whole.learners)]
    blocks: list[Block] = [
        Text("These cells were chosen once the result was known. No gate reads them.")
    ]
    for arm in whole.design.arms():
        rows: list[list[Entry]] = [
            [marked(world, original.design.worlds), *_means(whole, metric, Setting(world, *arm))]
            for world in whole.design.worlds
        ]
        caption = f"The mean {label_of(metric).text} and its standard error{under(*arm)}"
        name = slug("added", arm[0], f"{arm[1]:g}")
        blocks.append(Table(caption, header, rows, name, folded=arm != original.focus[1:]))
    return Section("added", title, blocks)


def against_target(
    summary: RunSummary, metric: str, arm: Arm, target: float, label: str
) -> Chart | None:
    """A share in each world, with the world that misses its target most at the top."""
    values = _by_world_and_learner(summary, metric, arm)
    if not values:
        return None
    leading = next(name for name in summary.learners if any(name in own for own in values.values()))
    worlds = sorted(values, key=lambda world: -abs(values[world].get(leading, target) - target))
    worlds = worlds[:_MOST_ROWS]
    series = [Series("vertical", GUIDE, [target], label=label), *_dots(summary, worlds, values)]
    axes = Axis(label_of(metric).text, percent=True), Axis("world", worlds)
    return Chart(slug(metric, *arm_slug(*arm)), _rows_title(values, arm), *axes, series)


def arm_series(design: Design) -> list[ArmSeries]:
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
            found.append(ArmSeries(name, axis, arms))
    return found


def _series_chart(
    summary: RunSummary, metric: str, sweep: ArmSeries, worlds: Sequence[str]
) -> Chart:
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


def _by_setting(design: Design, names: list[str]) -> ArmSeries | None:
    """Corruptions of one kind and level, which one numeric setting tells apart."""
    uses = [design.corruptions[name] for name in names]
    keys = [k for k, v in uses[0].settings.items() if any(u.settings.get(k) != v for u in uses)]
    sizes = [use.settings.get(keys[0]) for use in uses] if len(keys) == 1 else []
    numbers = [size for size in sizes if isinstance(size, int | float)]
    if len(numbers) != len(uses):
        return None
    arms = [(name, uses[0].levels[0]) for _, name in sorted(zip(numbers, names, strict=True))]
    label = f"{keys[0]} of {arm_name(uses[0].use, uses[0].levels[0])}"
    return ArmSeries(names[0], Axis(label, ticks=sorted(numbers)), arms)


def _against_corruption(summary: RunSummary, metric: str, found: list[ArmSeries]) -> Figure:
    worlds = list(summary.design.worlds)
    apart = len(worlds) * len(found) <= FEW_WORLDS
    groups = [[world] for world in worlds] if apart else [worlds]
    charts = [_series_chart(summary, metric, sweep, group) for sweep in found for group in groups]
    caption = "Only training and validation rows are corrupted."
    if len(charts) > 1:
        caption += " Each panel has its own scale."
    return Figure(caption, charts)


def _learned_level(summary: RunSummary, found: list[ArmSeries]) -> list[Figure]:
    """For learners that estimate the share of bad labels, as one of their facts."""
    charts: list[Chart] = []
    for metric in (metric for metric in LEVEL_ESTIMATES if metric in summary.metrics):
        if len(summary.design.worlds) > FEW_WORLDS:
            arms = summary.design.arms()
            each = (against_target(summary, metric, arm, arm[1], "the true level") for arm in arms)
            charts += filter(None, each)
            continue
        for sweep in (sweep for sweep in found if sweep.axis.percent):
            chart = _series_chart(summary, metric, sweep, [summary.focus.world])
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
            if (middle := summary.typical(metric, setting, learner)) is not None:
                series.append(Series("dots", pen, [middle], [row - 0.12]))
        axes = _error_axis(label_of(metric).text, series), Axis("learner", summary.learners)
        charts.append(Chart(slug("errors", world), f"World: {world}", *axes, series))
    each = f"Each faint dot is one seed{under(*summary.focus[1:])}"
    return Figure(f"{each}, and the solid mark is the {summary.statistic(metric)}.", charts)


def _error_axis(label: str, series: Sequence[Series], along: str = "x") -> Axis:
    values = [value for each in series for value in getattr(each, along)]
    return Axis(label, log=wide_ranging(values, _LOG_RATIO))


def _by_world_and_learner(summary: RunSummary, metric: str, arm: Arm) -> _ByWorld:
    found: _ByWorld = defaultdict(dict)
    for world, learner in product(summary.design.worlds, summary.learners):
        if (value := summary.typical(metric, Setting(world, *arm), learner)) is not None:
            found[world][learner] = value
    return dict(found)


def _rows_title(values: _ByWorld, arm: Arm) -> str:
    cut = len(values) > _MOST_ROWS
    return (f"{_MOST_ROWS} of {len(values):,} worlds" if cut else "Each world") + under(*arm)


def _dots(summary: RunSummary, worlds: Sequence[str], values: _ByWorld) -> list[Series]:
    """A row a world, and a series a learner."""
    learners = [name for name in summary.learners if any(name in own for own in values.values())]
    series = []
    for index, learner in enumerate(learners):
        own = [values[world].get(learner) for world in worlds]
        series.append(dots_by_row(summary.pen(learner), own, learner, index, len(learners)))
    return series


def _worst_first(summary: RunSummary, metric: str, arm: Arm) -> list[str]:
    """The worlds, from that where the first learner stands worst against its best rival."""
    values, (first, *rivals) = _by_world_and_learner(summary, metric, arm), summary.learners
    sign = summary.sign(metric)

    def shortfall(world: str) -> float:
        own = values.get(world, {})
        if first not in own:
            return inf
        best = min((sign * own[name] for name in rivals if name in own), default=0)
        return (sign * own[first] - best) / (abs(best) or 1)

    return sorted(summary.design.worlds, key=shortfall, reverse=True)


def _across_worlds(summary: RunSummary, metric: str) -> Figure:
    arm, label = summary.focus[1:], label_of(metric).text
    values = _by_world_and_learner(summary, metric, arm)
    worlds = [world for world in _worst_first(summary, metric, arm) if world in values][:_MOST_ROWS]
    least = {world: min(own.values()) for world, own in values.items()}
    caption, series = "One row a world.", []
    if summary.sign(metric):
        caption = f"The worst world for {named(summary.learners[0])} comes first."
    if summary.sign(metric) > 0 and summary.learners[1:] and min(least.values(), default=0) > 0:
        values = {w: {name: v / least[w] for name, v in own.items()} for w, own in values.items()}
        series.append(Series("vertical", GUIDE, [1], label="the world's best"))
        caption += " Worlds differ in scale, so each error is a multiple of the least in its world."
        label += " over the best learner's"
    series += _dots(summary, worlds, values)
    axes = _error_axis(label, series), Axis("world", worlds)
    return Figure(caption, [Chart("errors_by_world", _rows_title(values, arm), *axes, series)])


def _tables(summary: RunSummary, metric: str) -> list[Table]:
    """The table that holds the run's focus comes first. The others, and the means, are folded."""
    by_world = len(summary.design.arms()) > 1 and len(summary.design.worlds) <= FEW_WORLDS
    label, tables = label_of(metric).text, []
    for name, where, settings in _by_world(summary) if by_world else _by_arm(summary, metric):
        styles = [("table", f"{summary.statistic(metric).capitalize()} {label}", _typical)]
        if summary.design.seeds[1:]:
            styles.append(("means", f"Mean {label} \N{PLUS-MINUS SIGN} standard error", _means))
        for stem, caption, style in styles:
            lines = [style(summary, metric, setting) for setting in settings.values()]
            rows: list[list[Entry]]
            if by_world or len(settings) < len(summary.learners):
                header = ["Learner", *(each if by_world else _heading(each) for each in settings)]
                rows = [[*row] for row in zip(summary.learners, *lines, strict=True)]
            else:
                header = ["World", *summary.learners]
                rows = [[world, *line] for world, line in zip(settings, lines, strict=True)]
            folded = style is _means or summary.focus not in settings.values()
            tables.append(Table(caption + where, header, rows, slug(stem, *name), folded))
    return sorted(tables, key=lambda table: table.folded)


def _heading(world: str) -> str:
    """A bare name, such as `published`, would read as a word."""
    return f"World {named(world)}"


def _average_effects(summary: RunSummary, metric: str) -> list[Table]:
    """An estimate's error means little without its interval, and the rows that lack overlap."""
    if metric not in ("ate_error", "att_error"):
        return []
    columns = [f"{metric[:3]}_{part}" for part in ("estimate", "error", "width")]
    rows: list[list[Entry]] = []
    for setting, learner in _at_focus(summary):
        figures = [figure(summary.typical(column, setting, learner)) for column in columns]
        figures.append(percent(summary.typical("unsupported", setting, learner), 0))
        rows.append([f"{setting.world}: {learner}", *map(Number, figures)])
    header = ["World and learner", "Estimate", "Error", "Width of its 95% interval"]
    caption = "An error far inside its interval is luck as much as accuracy."
    return [Table(caption, [*header, "Rows without overlap"], rows, "average_effects")]


def _monte_carlo(summary: RunSummary) -> list[Table]:
    """What a simulation study reports."""
    if not (summary.averaged and summary.design.seeds[1:]):
        return []
    rows: list[list[Entry]] = [
        [
            f"{setting.world}: {learner}",
            *(Number(mean_and_error(summary, name, setting, learner)) for name in summary.averaged),
        ]
        for setting, learner in _at_focus(summary)
    ]
    caption = (
        f"Biases and rates{under(*summary.focus[1:])}: the mean over "
        f"{counted(len(summary.design.seeds), 'seed')} \N{PLUS-MINUS SIGN} its Monte Carlo error"
    )
    header = ["World and learner", *(label_of(name).text for name in summary.averaged)]
    gated = any(gate.metric in summary.averaged for gate in summary.design.gates)
    return [Table(caption, header, rows, "monte_carlo", folded=not gated)]


def mean_and_error(summary: RunSummary, metric: str, setting: Setting, learner: str) -> str:
    cells = metric, setting, learner
    return plus_minus(summary.mean(*cells), summary.standard_error(*cells))


def _at_focus(summary: RunSummary) -> Iterator[tuple[Setting, str]]:
    """Every world and learner, in the arm that the page is about."""
    settings = [summary.focus._replace(world=world) for world in summary.design.worlds]
    return product(settings, summary.learners)


def _every_measure(summary: RunSummary, setting: Setting, folded: bool) -> Table:
    rows: list[list[Entry]] = []
    for metric in summary.metrics:
        numbers = _typical(summary, metric, setting)
        if set(numbers) != {Number(ABSENT)}:
            rows.append(
                [label_of(metric).text + " (mean)" * (metric in summary.averaged), *numbers]
            )
    caption = f"The median of every measure in {place(setting)}"
    name = slug("measures", setting.world)
    return Table(caption, ["Measure", *summary.learners], rows, name, folded)


def _by_world(summary: RunSummary) -> Iterator[_Group]:
    for world in summary.design.worlds:
        settings = {arm_name(*arm): Setting(world, *arm) for arm in summary.design.arms()}
        yield (world,), f" in the world {named(world)}", settings


def _by_arm(summary: RunSummary, metric: str) -> Iterator[_Group]:
    arms = summary.design.arms()
    for arm in arms:
        where = under(*arm) or (" with no corruption" if arms[1:] else "")
        worlds = _worst_first(summary, metric, arm)
        yield arm_slug(*arm), where, {world: Setting(world, *arm) for world in worlds}


def _typical(summary: RunSummary, metric: str, setting: Setting) -> list[Number]:
    values = [summary.typical(metric, setting, learner) for learner in summary.learners]
    return _best_in_bold(summary, metric, values, map(figure, values))


def _means(summary: RunSummary, metric: str, setting: Setting) -> list[Number]:
    values = [summary.mean(metric, setting, learner) for learner in summary.learners]
    texts = (mean_and_error(summary, metric, setting, learner) for learner in summary.learners)
    return _best_in_bold(summary, metric, values, texts)


def _best_in_bold(
    summary: RunSummary, metric: str, values: Sequence[float | None], texts: Iterable[str]
) -> list[Number]:
    known = {value for value in values if value is not None}
    sign = summary.sign(metric)
    best = [min(known, key=lambda value: sign * value)] if sign and len(known) > 1 else []
    return [Number(text, value in best) for value, text in zip(values, texts, strict=True)]
