"""What gates must know of a design's components: which way is better, and what seeds draw."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unitmech.component import Kind, Use
from unitmech.errors import InputError, blamed
from unitmech.evidence.protocol.design import Design, Traits
from unitmech.registry import Better
from unitmech.schema import validate

if TYPE_CHECKING:
    from unitmech.worlds.base import Draw

_PROBED_SEEDS = 12
_MARKS = 200
_SHARED_ROWS = 0.05
_FEW_VALUES = 10
_UNKNOWN_TEST_SHARE = 1 / 3


def with_traits(design: Design, root: Path, data: Path | None = None) -> Design:
    """Without the folder `data`, no plug-in runs, and the traits are the built-in components'."""

    def built(kind: Kind, names: set[str]) -> dict[str, Any]:
        uses = getattr(design, f"{kind}s")
        wanted = (name for name in uses if name in names and (data or not uses[name].is_plugin))
        return {name: uses[name].build(kind, root, to_run=False) for name in wanted}

    better: dict[str, Better] = {}
    for metric in built("metric", set(design.metrics)).values():
        better |= directions(metric)
    # A gate may also read a fact that its candidate reports.
    reporting = {gate.candidate for gate in design.gates if gate.metric not in better}
    for learner in built("learner", reporting if data else set()).values():
        better = directions(learner) | better

    def counted(unit: str) -> dict[str, Any]:
        tests = (gate for gate in design.gates if gate.is_statistical and gate.unit == unit)
        return built("world", {setting.world for gate in tests for setting in gate.settings()})

    def drawn(name: str, world: Any, seeds: int) -> list[_Rows]:
        if data is None or not design.worlds[name].is_plugin:
            return []
        return _draws(name, world, design.seeds[:seeds], root, data)

    worlds = {n: _sampling(w, drawn(n, w, _PROBED_SEEDS)) for n, w in counted("seed").items()}
    suite = counted("dataset")
    origins = ((n, _origins(w, design.worlds[n], drawn(n, w, 1))) for n, w in suite.items())
    coupled = _groups(origins)
    found = {"directions": better, "worlds": worlds, "coupled": coupled}
    return design.model_copy(update={"traits": validate(Traits, found, "traits")})


def check_draws(design: Design, root: Path, data: Path) -> None:
    """A new lock takes no plug-in world that would pass one replicate off as several."""
    suites = [
        {setting.world for setting in gate.settings()}
        for gate in design.gates
        if gate.is_statistical and gate.unit == "dataset"
    ]
    earlier: dict[str, _Rows] = {}
    for name, use in ((name, use) for name, use in design.worlds.items() if use.is_plugin):
        seeds = [design.seeds[0], design.seeds[-1], design.seeds[0]]
        first, last, again = _draws(name, world := use.build("world", root), seeds, root, data)
        # Each job would start such a world's generator anew, and so draw the same rows.
        if (first.labelled, first.test) != (again.labelled, again.test):
            raise InputError(
                f"worlds.{name}: one seed gave two draws. Draw only from `seed`, with a generator "
                "that is made inside `draw`."
            )
        for other, rows in earlier.items():
            if any({name, other} <= suite for suite in suites) and last.shares_rows(rows):
                raise same_data(other, name)
        if world.replicates != "independent" and any(name in suite for suite in suites):
            earlier[name] = first


def same_data(one: str, other: str) -> InputError:
    return InputError(
        f"worlds: {one!r} and {other!r} draw on the same data, so they are one data set. Keep one "
        "of them in the gate's `worlds`."
    )


def directions(component: Any) -> dict[str, Better]:
    """Which way each column of a metric, or each fact of a learner, is better."""
    better: Any = getattr(component, "better", {})
    return {
        column: better.get(column, "neither") if isinstance(better, Mapping) else better
        for column in getattr(component, "columns", ())
    }


class _Rows:
    """Digests of a draw that ignore the order of its rows. No score is computed."""

    def __init__(self, draw: "Draw") -> None:
        import numpy as np

        public, parts = draw.public, []
        sets = (public.train, public.validation, public.test)
        outcomes = (public.train.y, public.validation.y, draw.truth.outcome)
        for rows, y in zip(sets, outcomes, strict=True):
            whole = np.column_stack([rows.evidence, rows.query, y])
            parts.append(Counter(hash(row.tobytes()) for row in whole))
        self.labelled, self.test = parts[0] + parts[1], parts[2]
        y, features = np.concatenate(outcomes), np.concatenate([rows.evidence for rows in sets])
        keys = [y]
        if features.size and (public.train.classes or len(np.unique(y)) <= _FEW_VALUES):
            # Any two draws may have a few classes in equal counts, but not in a feature's order.
            keys.append(max(features.T, key=lambda column: len(np.unique(column))))
        self.outcomes = hash(y[np.lexsort(keys)].tobytes())
        values = features.ravel()
        # Other random numbers would not give these by chance. More rows would keep some of them.
        self.marks = np.unique(values[values.round(6) != values])[:_MARKS].tolist()
        self.test_share = len(public.test) / sum(map(len, outcomes))

    def shares_rows(self, other: "_Rows") -> bool:
        """Features may be scaled anew for each split, and then only the outcomes recur."""
        single = [row for row, count in self.labelled.items() if count == 1]
        shared = sum(row in other.labelled or row in other.test for row in single)
        return shared > _SHARED_ROWS * self.labelled.total() or self.outcomes == other.outcomes


def _draws(name: str, world: Any, seeds: list[int], root: Path, data: Path) -> list[_Rows]:
    from unitmech.worlds.base import Folders

    folders = Folders(root, data)
    with blamed(f"drawing the world {name!r}"):
        world.prepare(folders)
        return [_Rows(world.draw(seed, folders)) for seed in seeds]


def _sampling(world: Any, draws: list[_Rows]) -> dict[str, object]:
    """A world's own word counts, unless its draws show that seeds repeat one another."""
    replicates = world.replicates
    # A plug-in may have a setting of that name, such as a count.
    if not isinstance(replicates, str):
        recurring = len(draws) > 1 and draws[0].shares_rows(draws[1])
        replicates = "resplits" if _reads_data(world) or recurring else "independent"
    for one, other in combinations(draws, 2):
        if one.test == other.test and (replicates == "resplits" or one.labelled == other.labelled):
            replicates = "identical"
    share = draws[0].test_share if draws else getattr(world, "test_share", _UNKNOWN_TEST_SHARE)
    return {"replicates": replicates, "test_share": share if replicates == "resplits" else 0}


def _origins(world: Any, use: Use, draws: list[_Rows]) -> set[object]:
    """Marks of a world's random numbers. A built-in simulator's depend on the seed alone."""
    if use.is_plugin:
        return {mark for rows in draws for mark in rows.marks}
    return set() if _reads_data(world) or use.use == "external" else {use.use}


def _groups(origins: Iterable[tuple[str, set[object]]]) -> list[list[str]]:
    """The worlds that have a mark in common."""
    marked = defaultdict(list)
    for name, marks in origins:
        for mark in marks:
            marked[mark].append(name)
    return sorted(map(list, {tuple(sorted(names)) for names in marked.values() if names[1:]}))


def _reads_data(world: Any) -> bool:
    from unitmech.worlds.base import World

    return type(world).sources is not World.sources
