"""A protocol resolved for one tier: every setting of a run, with defaults filled in."""

from itertools import product
from typing import Any, Literal, NamedTuple

from pydantic import JsonValue, PositiveFloat

from unitmech.component import Kind, Use
from unitmech.evidence.protocol.gates import Gate
from unitmech.files import digest
from unitmech.schema import Schema

Tier = Literal["smoke", "development", "confirmatory"]
Multiplicity = Literal["none", "bonferroni"]

TIERS: tuple[Tier, ...] = ("smoke", "development", "confirmatory")
SECTIONS: dict[str, Kind] = {
    "worlds": "world",
    "corruptions": "corruption",
    "learners": "learner",
    "metrics": "metric",
}
ALPHA = 0.05


class Cell(NamedTuple):
    world: str
    corruption: str
    level: float
    model: str
    seed: int


class CorruptionUse(Use):
    levels: list[float]


class LearnerUse(Use):
    tune: dict[str, list[JsonValue]] = {}
    """Values to try for each setting (`budget.learning_rate` reaches into a nested one)."""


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

    @property
    def name(self) -> str:
        return f"{self.paper}/{self.experiment}"

    def uses(self) -> list[Use]:
        return [use for section in SECTIONS for use in getattr(self, section).values()]

    def arms(self) -> list[tuple[str, float]]:
        return [(name, level) for name, use in self.corruptions.items() for level in use.levels]

    def cells(self) -> list[Cell]:
        axes = product(self.worlds, self.arms(), self.learners, self.seeds)
        return [Cell(world, *arm, model, seed) for world, arm, model, seed in axes]

    def size(self) -> int:
        """The number of cells, without listing them."""
        return len(self.worlds) * len(self.arms()) * len(self.learners) * len(self.seeds)

    def focus(self) -> tuple[str, str, float]:
        """The world, corruption and level that the run's example comes from."""
        if self.gates:
            return self.gates[0].settings()[0]
        return next(iter(self.worlds)), *self.arms()[-1]

    def tested_claims(self) -> set[str]:
        """Claims with a significance test. A claim's gates must all hold, so it counts once."""
        return {gate.claim for gate in self.gates if gate.kind != "check"}

    def alpha(self) -> float:
        """The significance level of each test, after the declared correction."""
        if self.multiplicity == "none":
            return ALPHA
        return ALPHA / max(1, len(self.tested_claims()))

    def substance(self) -> dict[str, Any]:
        """Everything but the title and the `about` texts, which may be reworded freely."""
        prose: dict[str, Any] = {section: {"__all__": {"about"}} for section in SECTIONS}
        return self.model_dump(mode="json", exclude={"title": True, **prose})

    def digest(self) -> str:
        return digest(self.substance())
