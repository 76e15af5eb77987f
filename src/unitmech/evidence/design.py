"""A protocol resolved for one tier: every setting of a run, with defaults filled in."""

from itertools import product
from typing import Literal, NamedTuple

from pydantic import JsonValue

from unitmech.component import Use
from unitmech.schema import Schema

Tier = Literal["smoke", "development", "confirmatory"]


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

    def arms(self) -> list[tuple[str, float]]:
        return [(name, level) for name, use in self.corruptions.items() for level in use.levels]

    def cells(self) -> list[Cell]:
        axes = product(self.worlds, self.arms(), self.learners, self.seeds)
        return [Cell(world, *arm, model, seed) for world, arm, model, seed in axes]

    def focus(self) -> tuple[str, str, float]:
        """The world, corruption and level that the run's example comes from."""
        return next(iter(self.worlds)), *self.arms()[-1]
