"""Every learner's medians, as tables."""

from collections import defaultdict

from unitmech.evidence.gatespec import Setting
from unitmech.report.blocks import Entry, Table, slug
from unitmech.report.numbers import ranked
from unitmech.report.shown import Shown
from unitmech.report.terms import RATES, arm_name, term, under

FEW_WORLDS = 4
"""Up to this many get a table and a panel each."""


def error_tables(shown: Shown, metric: str) -> list[Table]:
    """The table that holds the run's focus comes first, and the others are folded."""
    design, label = shown.design, term(metric).label
    groups: dict[tuple[str, str], dict[str, Setting]] = defaultdict(dict)
    by_world = len(design.arms()) > 1 and len(design.worlds) <= FEW_WORLDS
    for setting in sorted(
        shown.settings(), key=lambda setting: setting.world != shown.focus.world and by_world
    ):
        arm = arm_name(*setting[1:])
        if by_world:
            groups[slug("table", setting.world), f" in {setting.world}"][arm] = setting
        else:
            name = slug("table", setting.corruption, f"{100 * setting.level:g}".replace(".", "_"))
            groups[name, under(*setting[1:]) or " with no corruption" * (len(design.arms()) > 1)][
                setting.world
            ] = setting
    tables = []
    for (name, place), settings in groups.items():
        lines = [
            ranked(
                [shown.median(metric, setting, one) for one in shown.learners],
                shown.is_error(metric),
            )
            for setting in settings.values()
        ]
        rows: list[list[Entry]]
        if by_world or len(settings) < len(shown.learners):
            header = ["Learner", *settings]
            rows = [[*row] for row in zip(shown.learners, *lines, strict=True)]
        else:
            header = ["World", *shown.learners]
            rows = [[world, *line] for world, line in zip(settings, lines, strict=True)]
        folded = shown.focus not in settings.values()
        tables.append(Table(f"Median {label}{place}", header, rows, name, folded))
    return sorted(tables, key=lambda table: table.folded)


def every_measure(shown: Shown, setting: Setting, folded: bool) -> Table:
    rows: list[list[Entry]] = []
    for metric in shown.metrics:
        typical, note = (shown.mean, " (mean)") if metric in RATES else (shown.median, "")
        values = [typical(metric, setting, learner) for learner in shown.learners]
        if any(value is not None for value in values):
            rows.append([term(metric).label + note, *ranked(values, shown.is_error(metric))])
    caption = f"The median of every measure in {setting.world}{under(*setting[1:])}"
    return Table(
        caption, ["Measure", *shown.learners], rows, slug("measures", setting.world), folded
    )
