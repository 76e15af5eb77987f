"""What gates must know of a design's components: which way is better, and what seeds draw."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unitmech.component import Kind
from unitmech.errors import blamed
from unitmech.evidence.protocol.design import Design, Sampling, Traits
from unitmech.evidence.protocol.settings import at
from unitmech.registry import Better, Replicates
from unitmech.schema import validate

if TYPE_CHECKING:
    from unitmech.worlds.base import Draw

_PROBED_SEEDS = 12
_SHARED_ROWS = 0.05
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
    tested = [gate for gate in design.gates if gate.is_statistical and gate.unit == "seed"]
    worlds = {}
    for name, world in built("world", {s.world for g in tested for s in g.settings()}).items():
        with at(f"worlds.{name}"):
            probed = data is not None and design.worlds[name].is_plugin
            draws = _first_draws(world, design.seeds, root, data) if data and probed else []
            worlds[name] = _sampling(world, draws)
    with at("metrics"):
        traits = validate(Traits, {"directions": better, "worlds": worlds})
    return design.model_copy(update={"traits": traits})


def directions(component: Any) -> dict[str, Better]:
    """Which way each column of a metric, or each fact of a learner, is better."""
    better: Any = getattr(component, "better", {})
    return {
        column: better.get(column, "neither") if isinstance(better, Mapping) else better
        for column in getattr(component, "columns", ())
    }


def _first_draws(world: Any, seeds: list[int], root: Path, data: Path) -> list["_Rows"]:
    from unitmech.worlds.base import Folders

    folders = Folders(root, data)
    with blamed("drawing its first seeds"):
        world.prepare(folders)
        return [_Rows(world.draw(seed, folders)) for seed in seeds[:_PROBED_SEEDS]]


class _Rows:
    """Digests of a draw that ignore the order of its rows. No score is computed."""

    def __init__(self, draw: "Draw") -> None:
        import numpy as np

        public, parts = draw.public, []
        outcomes = (public.train.y, public.validation.y, draw.truth.outcome)
        for rows, y in zip((public.train, public.validation, public.test), outcomes, strict=True):
            whole = np.column_stack([rows.evidence, rows.query, y])
            parts.append(Counter(hash(row.tobytes()) for row in whole))
        self.labelled, self.test = parts[0] + parts[1], parts[2]
        self.outcomes = hash(np.sort(np.concatenate(outcomes)).tobytes())
        self.test_share = len(public.test) / sum(map(len, outcomes))

    def shares_rows(self, other: "_Rows") -> bool:
        """Features may be scaled anew for each split, and then only the outcomes recur."""
        single = [row for row, count in self.labelled.items() if count == 1]
        shared = sum(row in other.labelled or row in other.test for row in single)
        return shared > _SHARED_ROWS * self.labelled.total() or self.outcomes == other.outcomes


def _sampling(world: Any, draws: list[_Rows]) -> Sampling:
    """A world's own word counts, unless its draws show that seeds repeat one another."""
    from unitmech.worlds.base import World

    replicates: Replicates | None = world.replicates
    if replicates is None:
        has_data = type(world).sources is not World.sources
        recurring = len(draws) > 1 and draws[0].shares_rows(draws[1])
        replicates = "resplits" if has_data or recurring else "independent"
    for one, other in combinations(draws, 2):
        if one.test == other.test and (replicates == "resplits" or one.labelled == other.labelled):
            replicates = "identical"
    share = draws[0].test_share if draws else getattr(world, "test_share", _UNKNOWN_TEST_SHARE)
    found = {"replicates": replicates, "test_share": share if replicates == "resplits" else 0}
    return validate(Sampling, found)
