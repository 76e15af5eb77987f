"""Checks that a design's worlds, learners, metrics and gates suit one another."""

from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Any

from unitmech.code import check_imports
from unitmech.component import Kind, Use, merged
from unitmech.errors import InputError
from unitmech.evidence.protocol.design import Design, LearnerUse
from unitmech.evidence.protocol.gates import Gate
from unitmech.evidence.protocol.settings import at, is_builtin, nested, require

MAX_GRID = 1_000


def check_design(design: Design, root: Path, plugins: bool = False) -> None:
    """With `plugins`, the user's files are run, and checked as built-in components are."""

    def built(kind: Kind, uses: Mapping[str, Use]) -> dict[str, Any]:
        components = {}
        for name, use in uses.items():
            if plugins or is_builtin(use.use, kind):
                with at(f"{kind}s.{name}"):
                    if kind == "learner" and plugins:
                        check_imports(use, root)
                    components[name] = use.build(kind, root, to_run=plugins)
        return components

    worlds, metrics = built("world", design.worlds), built("metric", design.metrics)
    learners = built("learner", design.learners)
    built("corruption", design.corruptions)
    _check_budgets(learners, design)
    for name, use in design.learners.items():
        with at(f"learners.{name}.tune"):
            _check_grid(use, root, name in learners)
    _check_oracles(worlds, metrics)
    _check_columns(metrics)
    for index, gate in enumerate(design.gates):
        with at(f"gates.{index}"):
            _check_equal_tuning(gate, design)
            _check_stable(gate, worlds, metrics)
            unread = design.learners[gate.candidate].is_plugin and not plugins
            if len(metrics) == len(design.metrics) and not unread:
                # A learner lists in `columns` the facts about itself that a gate may use.
                parts = [*metrics.values(), learners.get(gate.candidate)]
                columns = {column for part in parts for column in getattr(part, "columns", ())}
                require([gate.metric], columns, "metric", "measured column")


def _grid_size(use: LearnerUse) -> int:
    return prod(map(len, use.tune.values()))


def _check_grid(use: LearnerUse, root: Path, can_build: bool) -> None:
    if _grid_size(use) > MAX_GRID:
        raise InputError(f"the grid is over the limit of {MAX_GRID:,} points.")
    for path, values in use.tune.items() if can_build else ():
        for value in values:
            point = Use(use=use.use, settings=merged(use.settings, nested(path, value)))
            point.build("learner", root, to_run=False)


def _check_budgets(learners: dict[str, Any], design: Design) -> None:
    for name, learner in learners.items():
        if (
            "budget" in type(learner).model_fields
            and "budget" not in design.learners[name].settings
        ):
            raise InputError(
                f"learners.{name}: add `budget: {{}}`, so that it takes the protocol's budget."
            )


def _check_oracles(worlds: dict[str, Any], metrics: dict[str, Any]) -> None:
    blind = [name for name, world in worlds.items() if not world.has_oracle]
    for name, metric in metrics.items():
        if metric.needs_oracle and blind:
            raise InputError(
                f"metrics.{name}: it needs an oracle, and world {blind[0]!r} has none. "
                "Remove the metric, or give that world an experiment of its own."
            )


def _check_columns(metrics: dict[str, Any]) -> None:
    """The later metric would win, and a lock does not hold the order of entries."""
    owners: dict[str, str] = {}
    for name, metric in metrics.items():
        for column in metric.columns:
            if owners.setdefault(column, name) != name:
                raise InputError(
                    f"metrics.{name}: {owners[column]!r} has a column {column!r} too. "
                    "Remove one metric, or rename its column."
                )


def _check_equal_tuning(gate: Gate, design: Design) -> None:
    own = _grid_size(design.learners[gate.candidate])
    for rival in gate.rivals():
        if (size := _grid_size(design.learners[rival])) != own:
            raise InputError(
                f"{gate.candidate!r} is tuned over {own} settings and {rival!r} over {size}. "
                "Give them `tune` grids of one size."
            )


def _check_stable(gate: Gate, worlds: dict[str, Any], metrics: dict[str, Any]) -> None:
    if not any(gate.metric in metric.unstable for metric in metrics.values()):
        return
    for setting in gate.settings():
        if setting.world in worlds and worlds[setting.world].heavy_tailed:
            raise InputError(
                f"metric: {gate.metric!r} has no expectation in the heavy-tailed world "
                f"{setting.world!r}. Gate on an error against the oracle, a median or a log score."
            )
