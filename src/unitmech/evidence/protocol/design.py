"""A protocol resolved for one tier: every setting of a run, with defaults filled in."""

from collections.abc import Callable, Collection, Iterator
from itertools import product
from math import prod
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, JsonValue, PositiveFloat

from unitmech.component import Kind, Use
from unitmech.evidence.protocol.gates import Gate, Setting
from unitmech.files import digest
from unitmech.registry import Better, Replicates
from unitmech.schema import Schema

DeclaredTier = Literal["smoke", "development", "confirmatory"]
Tier = Literal[DeclaredTier, "added"]
"""`added` is that of cells which join a confirmatory run after its verdict."""
Multiplicity = Literal["none", "bonferroni", "holm"]

TIERS: tuple[DeclaredTier, ...] = ("smoke", "development", "confirmatory")
SECTIONS: dict[str, Kind] = {
    "worlds": "world",
    "corruptions": "corruption",
    "learners": "learner",
    "metrics": "metric",
}
ALPHA = 0.05
GATE_VERSION = 2


class Cell(NamedTuple):
    world: str
    corruption: str
    level: float
    model: str
    seed: int

    @property
    def setting(self) -> Setting:
        return Setting(self.world, self.corruption, self.level)


class CorruptionUse(Use):
    levels: list[float]


class LearnerUse(Use):
    tune: dict[str, list[JsonValue]] = {}
    """Values to try for each setting (`budget.learning_rate` reaches into a nested one)."""

    @property
    def grid_size(self) -> int:
        return prod(map(len, self.tune.values()))


class Sweep(Schema):
    """An entry that stands for several, which differ in a few settings."""

    section: Literal["worlds", "learners"]
    name: str
    points: dict[str, dict[str, JsonValue]]
    """The name of each entry that it stands for, with those settings."""


class SeedSampling(Schema):
    """What a world's seeds draw."""

    replicates: Replicates = "independent"
    test_share: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """The share of the table that each resplit tests on."""


class Traits(Schema):
    """What gates know of the components. A design stored under gate version 1 has none."""

    directions: dict[str, Better] = {}
    worlds: dict[str, SeedSampling] = {}
    """Of the worlds in which a gate counts seeds."""
    coupled: list[list[str]] = []
    """Of the worlds that a gate counts as data sets, the groups that share random numbers."""

    def better(self, column: str) -> Better:
        return self.directions.get(column, "neither")


class Tolerance(Schema):
    """How far a result may move on other code or another machine, as a share of its size."""

    gate: PositiveFloat = 0.02
    cell: PositiveFloat = 0.1


class Design(Schema):
    paper: str
    experiment: str
    tier: Tier
    worlds: dict[str, Use]
    corruptions: dict[str, CorruptionUse]
    learners: dict[str, LearnerUse]
    metrics: dict[str, Use]
    seeds: list[int]
    matched_size: list[tuple[str, str]] = []
    """Pairs of learners whose parameter counts must differ by under 1%."""
    title: str = ""
    gates: list[Gate] = []
    multiplicity: Multiplicity = "none"
    deviations: list[str] = []
    previously_seen: bool = False
    tolerance: Tolerance = Tolerance()
    tuning_metric: str | None = None
    """The column that chooses among a grid's points, on validation rows."""
    sweeps: list[Sweep] = []
    traits: Traits = Traits()
    adds_to: str | None = None
    """In the tier `added`, the id of the finished run."""

    @property
    def name(self) -> str:
        return f"{self.paper}/{self.experiment}"

    @property
    def is_imported(self) -> bool:
        """Whether another tool runs it, and `unitmech record` takes in its scores."""
        return any(use.use == "external" for use in self.uses())

    def entries(self) -> Iterator[tuple[Kind, str, Use]]:
        """Every component, with its kind and its name in the protocol."""
        for section, kind in SECTIONS.items():
            yield from ((kind, name, use) for name, use in getattr(self, section).items())

    def uses(self) -> list[Use]:
        return [use for _, _, use in self.entries()]

    def with_uses(self, change: Callable[[str, str, Use], Use]) -> "Design":
        """`change` is given each entry's section, name and use."""
        sections = {
            section: {n: change(section, n, use) for n, use in getattr(self, section).items()}
            for section in SECTIONS
        }
        return self.model_copy(update=sections)

    def arms(self) -> list[tuple[str, float]]:
        return [(name, level) for name, use in self.corruptions.items() for level in use.levels]

    def settings(self) -> list[Setting]:
        return [Setting(world, *arm) for world, arm in product(self.worlds, self.arms())]

    def cells(self) -> list[Cell]:
        axes = product(self.settings(), self.learners, self.seeds)
        return [Cell(*setting, model, seed) for setting, model, seed in axes]

    def size(self) -> int:
        """The number of cells, without listing them."""
        return len(self.worlds) * len(self.arms()) * len(self.learners) * len(self.seeds)

    def part(
        self, settings: Collection[Setting], models: Collection[str], seeds: list[int]
    ) -> "Design":
        """The smallest design, with no gates, that holds those learners in those settings."""
        worlds, arms = {s.world for s in settings}, {(s.corruption, s.level) for s in settings}
        corruptions = {
            name: use.model_copy(update={"levels": levels})
            for name, use in self.corruptions.items()
            if (levels := [level for level in use.levels if (name, level) in arms])
        }
        return self.model_copy(
            update={
                "worlds": {name: use for name, use in self.worlds.items() if name in worlds},
                "corruptions": corruptions,
                "learners": {name: use for name, use in self.learners.items() if name in models},
                "seeds": seeds,
                "matched_size": [],
                "gates": [],
                "sweeps": [],
            }
        )

    def focus(self) -> tuple[str, str, float]:
        """The world, corruption and level that the run's example comes from."""
        if self.gates:
            return self.gates[0].settings()[0]
        return next(iter(self.worlds)), *self.arms()[-1]

    def tested_claims(self, version: int = GATE_VERSION) -> set[str]:
        """Claims with a significance test. A claim's gates must all hold, so it counts once."""
        tests = (gate for gate in self.gates if gate.is_statistical)
        return {gate.claim for gate in tests if version > 1 or gate.kind != "check"}

    def alpha(self, version: int = GATE_VERSION) -> float:
        """The level of each test after the declared correction. Holm's starts from it."""
        if self.multiplicity == "none":
            return ALPHA
        return ALPHA / max(1, len(self.tested_claims(version)))

    def sampling(self, gate: Gate) -> SeedSampling:
        """That of the gate's world whose seeds say least."""
        own = (self.traits.worlds.get(setting.world, SeedSampling()) for setting in gate.settings())
        return max(own, key=lambda found: (found.replicates == "identical", found.test_share))

    def is_coupled(self, gate: Gate) -> bool:
        """Whether one lucky seed would be lucky in several of the gate's data sets."""
        worlds = {setting.world for setting in gate.settings()} if gate.unit == "dataset" else set()
        return any(len(worlds.intersection(group)) > 1 for group in self.traits.coupled)

    def lacks_direction(self, gate: Gate) -> str:
        """Why the gate cannot compare learners on its metric, or nothing if it can."""
        compares = gate.rivals() and gate.basis != "exact"
        if not compares or self.traits.better(gate.metric) != "neither":
            return ""
        return (
            f"{gate.metric} does not say whether lower or higher is better, so learners cannot be "
            f'compared on it. In a plug-in, add `better = {{"{gate.metric}": "higher"}}` (or '
            '"lower") beside `columns`; for an external metric, `better: higher` (or `lower`). '
            "If it has a target, as coverage has, check it between `low` and `high`"
        )

    def substance(self) -> dict[str, Any]:
        """All that the protocol says but its title and `about` texts, which may be reworded."""
        prose: dict[str, Any] = {section: {"__all__": {"about"}} for section in SECTIONS}
        return self.model_dump(mode="json", exclude={"title": True, "traits": True, **prose})

    def digest(self) -> str:
        return digest(self.substance())
