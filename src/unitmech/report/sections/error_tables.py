"""Every learner's medians, as tables."""

from collections.abc import Iterator, Sequence

from unitmech.evidence.numbers import figure
from unitmech.evidence.protocol.gates import Setting
from unitmech.report.blocks import Entry, Number, Table, slug
from unitmech.report.shown import Shown
from unitmech.report.terms import RATES, arm_name, term, under

FEW_WORLDS = 4
"""Up to this many get a table and a panel each."""

_Group = tuple[str, str, dict[str, Setting]]
"""A table's file name, the end of its caption, and its settings by their labels."""


def error_tables(shown: Shown, metric: str) -> list[Table]:
    """The table that holds the run's focus comes first, and the others are folded."""
    by_world = len(shown.design.arms()) > 1 and len(shown.design.worlds) <= FEW_WORLDS
    tables = []
    for name, place, settings in _by_world(shown) if by_world else _by_arm(shown):
        lines = [
            _ranked(
                [shown.median(metric, at, one) for one in shown.learners], shown.is_error(metric)
            )
            for at in settings.values()
        ]
        rows: list[list[Entry]]
        if by_world or len(settings) < len(shown.learners):
            header = ["Learner", *settings]
            rows = [[*row] for row in zip(shown.learners, *lines, strict=True)]
        else:
            header = ["World", *shown.learners]
            rows = [[world, *line] for world, line in zip(settings, lines, strict=True)]
        folded = shown.focus not in settings.values()
        tables.append(Table(f"Median {term(metric).label}{place}", header, rows, name, folded))
    return sorted(tables, key=lambda table: table.folded)


def every_measure(shown: Shown, setting: Setting, folded: bool) -> Table:
    rows: list[list[Entry]] = []
    for metric in shown.metrics:
        typical, note = (shown.mean, " (mean)") if metric in RATES else (shown.median, "")
        values = [typical(metric, setting, learner) for learner in shown.learners]
        if any(value is not None for value in values):
            rows.append([term(metric).label + note, *_ranked(values, shown.is_error(metric))])
    caption = f"The median of every measure in {setting.world}{under(*setting[1:])}"
    return Table(
        caption, ["Measure", *shown.learners], rows, slug("measures", setting.world), folded
    )


def _by_world(shown: Shown) -> Iterator[_Group]:
    for world in shown.design.worlds:
        settings = {arm_name(*arm): Setting(world, *arm) for arm in shown.design.arms()}
        yield slug("table", world), f" in {world}", settings


def _by_arm(shown: Shown) -> Iterator[_Group]:
    arms = shown.design.arms()
    for corruption, level in arms:
        name = slug("table", corruption, f"{100 * level:g}".replace(".", "_"))
        place = under(corruption, level) or (" with no corruption" if arms[1:] else "")
        yield (
            name,
            place,
            {world: Setting(world, corruption, level) for world in shown.design.worlds},
        )


def _ranked(values: Sequence[float | None], lower_is_better: bool) -> list[Number]:
    known = [value for value in values if value is not None]
    best = min(known) if lower_is_better and len(set(known)) > 1 else None
    return [Number(figure(value), value is not None and value == best) for value in values]
