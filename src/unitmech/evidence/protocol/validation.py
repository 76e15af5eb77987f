"""Checks that a design's worlds, learners, metrics and gates suit one another."""

from collections.abc import Mapping
from math import ceil, log2
from pathlib import Path
from typing import Any

from unitmech.code import check_imports
from unitmech.component import Kind, Use, builtin, merged, nested
from unitmech.errors import InputError, at
from unitmech.evidence.protocol.design import Cell, Design, LearnerUse
from unitmech.evidence.protocol.gates import CheckGate, Gate
from unitmech.evidence.protocol.settings import is_builtin, require
from unitmech.evidence.protocol.traits import check_draws, directions, same_data, with_traits
from unitmech.registry import Better

MAX_GRID = 1_000
LEAST_FOR_A_MEAN = 3


def ready_to_freeze(design: Design, root: Path, data: Path) -> Design:
    """The design with its traits, after every check. This runs plug-ins, and draws data."""
    check_design(design, root, plugins=True)
    design = with_traits(design, root, data)
    check_gates(design)
    check_draws(design, root, data)
    return design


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

    if design.is_imported:
        _check_imported(design)
    worlds, metrics = built("world", design.worlds), built("metric", design.metrics)
    learners = built("learner", design.learners)
    built("corruption", design.corruptions)
    _check_budgets(learners, design)
    for name, use in design.learners.items():
        with at(f"learners.{name}.tune"):
            _check_grid(use, root, name in learners)
    if design.tuning_metric:
        tuning_direction(design.tuning_metric)
    _check_oracles(worlds, metrics)
    _check_columns(metrics)
    for index, gate in enumerate(design.gates):
        with at(f"gates.{index}"):
            _check_stable(gate, worlds, metrics)
            unread = design.learners[gate.candidate].is_plugin and not plugins
            if len(metrics) == len(design.metrics) and not unread:
                # A learner lists in `columns` the facts about itself that a gate may use.
                parts = [*metrics.values(), learners.get(gate.candidate)]
                columns = {column for part in parts for column in getattr(part, "columns", ())}
                require([gate.metric], columns, "metric", "measured column")


def tuning_direction(column: str) -> Better:
    """Only scores against outcomes serve. Other metrics may know what training must not."""
    known = {
        name: better
        for use in ("point", "law", "classes")
        for name, better in directions(builtin("metric", use)).items()
        if better != "neither"
    }
    if column not in known:
        raise InputError(
            f"tuning_metric: {column!r} cannot be used. Tuning runs inside the firewall, on one of "
            f"the built-in {', '.join(known)}."
        )
    return known[column]


def _check_imported(design: Design) -> None:
    for kind, name, use in design.entries():
        if kind != "corruption" and use.use != "external":
            raise InputError(
                f"{kind}s.{name}: another tool runs this experiment, so every world, learner and "
                "metric must be {use: external}. A metric also says `better: lower` or `higher`."
            )
    if taken := design.metrics.keys() & {*Cell._fields, "status"}:
        name = min(taken)
        raise InputError(f"metrics.{name}: a file of scores has that column already. Rename it.")


def _check_grid(use: LearnerUse, root: Path, can_build: bool) -> None:
    if use.grid_size > MAX_GRID:
        raise InputError(f"the grid is over the limit of {MAX_GRID:,} points.")
    if not can_build:
        return
    for path, values in use.tune.items():
        for value in values:
            point = Use(use=use.use, settings=merged(use.settings, nested(path, value)))
            point.build("learner", root, to_run=False)


def _check_budgets(learners: dict[str, Any], design: Design) -> None:
    for name, learner in learners.items():
        given = design.learners[name].settings
        if "budget" in type(learner).model_fields and "budget" not in given:
            raise InputError(
                f"learners.{name}: add `budget: {{}}`, so that it takes the protocol's budget."
            )


def _check_oracles(worlds: dict[str, Any], metrics: dict[str, Any]) -> None:
    blind = [name for name, world in worlds.items() if not world.has_oracle]
    for name, metric in metrics.items():
        if metric.needs_oracle and blind:
            raise InputError(
                f"metrics.{name}: it needs true responses, which world {blind[0]!r} does not know. "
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


def _check_stable(gate: Gate, worlds: dict[str, Any], metrics: dict[str, Any]) -> None:
    if not any(gate.metric in metric.unstable for metric in metrics.values()):
        return
    for setting in gate.settings():
        if setting.world in worlds and worlds[setting.world].heavy_tailed:
            raise InputError(
                f"metric: {gate.metric!r} has no expectation in the heavy-tailed world "
                f"{setting.world!r}. Test `median_error`, `nll` or `curve_error` instead."
            )


def check_gates(design: Design) -> None:
    """A new lock takes no gate that cannot pass, or whose passing would not mean what it says."""
    for index, gate in enumerate(design.gates):
        with at(f"gates.{index}"):
            if lack := design.lacks_direction(gate):
                raise InputError(f"metric: {lack}.")
            if gate.kind == "check":
                _check_bounds(gate, design)
            if gate.is_statistical:
                _check_units(gate, design)


def least_units(gate: Gate, alpha: float) -> int:
    """The fewest seeds, or data sets, at which a gate can pass and keeps its level."""
    by_signs = gate.kind != "check" or gate.aggregate == "median"
    return ceil(-log2(alpha)) if by_signs else LEAST_FOR_A_MEAN


def _check_bounds(gate: CheckGate, design: Design) -> None:
    if gate.basis == "point_estimate":
        raise InputError(
            "a `min` or `max` has no confidence bound. For an identity or a contract that every "
            "cell must meet, add `exact: true`. Otherwise check a mean or a median."
        )
    if not gate.against or None not in (gate.low, gate.high):
        return
    if gate.exact:
        raise InputError(
            "exact: which of two learners is better has sampling error, so remove `exact`. "
            "An identity between them needs both `low` and `high`."
        )
    better = design.traits.better(gate.metric)
    needed, given = ("high", "low") if better == "lower" else ("low", "high")
    if getattr(gate, needed) is None:
        raise InputError(
            f"{given}: {better} {gate.metric} is better, so this bound would confirm the worse "
            f"learner. Give `{needed}`, or swap `candidate` and `against`."
        )


def _check_units(gate: Gate, design: Design) -> None:
    worlds = list(dict.fromkeys(setting.world for setting in gate.settings()))
    count, units, advice = len(design.seeds), "seeds", ""
    if gate.unit == "dataset":
        _check_unrelated(worlds, design)
        needed = 2 if gate.kind == "dataset" else least_units(gate, design.alpha())
        if design.is_coupled(gate) and count < needed:
            raise InputError(
                "it cannot pass. Its worlds share random numbers, so it must hold over seeds too. "
                f"Use at least {needed} seeds."
            )
        count, units = len(worlds), "data sets"
        advice = " With fewer, give the claim one `log_effect` or `check` gate in each."
    elif design.sampling(gate).replicates == "identical":
        name = next(w for w in worlds if design.traits.worlds.get(w) == design.sampling(gate))
        raise InputError(
            f"it cannot pass. Different seeds give the world {name!r} the same test rows, so they "
            "are one replicate. Draw, or split, the rows with the seed."
        )
    if count < (needed := least_units(gate, design.alpha())):
        raise InputError(
            f"it cannot pass: a test at the level {design.alpha():.3g} needs more than its "
            f"{count}. Use at least {needed} {units}.{advice}"
        )


def _check_unrelated(worlds: list[str], design: Design) -> None:
    """Views of one table, or points of one sweep, are not several data sets."""
    swept = {p: s.name for s in design.sweeps if s.section == "worlds" for p in s.points}
    owners: dict[str, str] = {}
    for name in worlds:
        use = design.worlds[name]
        table = [use.settings.get(key) for key in ("dataset", "path", "sheet")]
        origin = repr(table) if any(table) and not use.is_plugin else swept.get(name, name)
        if owners.setdefault(origin, name) != name:
            raise same_data(owners[origin], name)
