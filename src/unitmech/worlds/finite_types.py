"""A worked example: a few types of unit, one marker, one binary action and a binary outcome."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from unitmech.laws import Mixture, Point
from unitmech.laws.beliefs import Coupling
from unitmech.rows import Array, PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, World

Chance = Annotated[float, Field(gt=0, lt=1)]
Outcomes = tuple[Literal[0, 1], ...]


class FiniteTypesWorld(World):
    """`outcomes` gives each type's outcome without and with the action, in equally likely events.

    All but `coupling` is public, and the rows do not depend on it. The sealed values come from
    summing the joint table of type, marker and both outcomes, with none of the beliefs' code.
    """

    kind = "check"

    coupling: Coupling = "shared"
    prior: tuple[Chance, ...] = (0.3, 0.5, 0.2)
    marker: tuple[Chance, ...] = (0.8, 0.3, 0.5)
    """Each type's chance of showing the marker."""
    outcomes: tuple[tuple[Outcomes, Outcomes], ...] = (
        ((0, 0, 0, 1), (1, 1, 1, 0)),
        ((0, 0, 1, 1), (0, 1, 0, 1)),
        ((1, 1, 1, 0), (1, 1, 1, 1)),
    )
    units: int = Field(64, ge=1, le=10_000)

    @model_validator(mode="after")
    def _one_table(self) -> Self:
        lengths = {len(row) for pair in self.outcomes for row in pair}
        if not len(self.prior) == len(self.marker) == len(self.outcomes) or len(lengths) != 1:
            raise ValueError("give `prior`, `marker` and equally long `outcomes` for each type.")
        if 0 in lengths or abs(sum(self.prior) - 1) > 1e-9:
            raise ValueError("`prior` must sum to 1, and `outcomes` needs an event.")
        return self

    @property
    def has_oracle(self) -> bool:
        return True

    def draw(self, seed: int, folders: Folders) -> Draw:
        rng, table = np.random.default_rng(seed), np.array(self.outcomes)
        events = table.shape[-1]
        kind = rng.choice(len(table), self.units, p=self.prior)
        marked = (rng.random(self.units) < np.take(self.marker, kind)).astype(int)
        action = rng.integers(2, size=self.units)
        outcome = table[kind, action, rng.integers(events, size=self.units)]

        shared = {
            "prior": np.array(self.prior),
            "outcomes": table,
            "events": np.full(events, 1 / events),
        }
        known = {name: np.stack([part] * self.units) for name, part in shared.items()}
        known["likelihood"] = self._likelihood()[marked]
        rows = Rows(marked[:, None] * 1.0, action[:, None] * 1.0, outcome * 1.0, known)
        truth = self._truth(self._joint()[marked], action, outcome)
        return Draw(PublicRows(rows, rows, rows, np.array([[0.0], [1.0]])), truth)

    def _likelihood(self) -> Array:
        return np.array([np.subtract(1, self.marker), self.marker])

    def _joint(self) -> Array:
        """Probabilities of (marker, type, outcome without the action, outcome with it)."""
        table = np.array(self.outcomes)
        if self.coupling == "rank_preserving":
            table = np.sort(table)
        events = table.shape[-1]
        apart = self.coupling == "independent"
        pairs = np.ones((events, events)) / events**2 if apart else np.eye(events) / events
        before, after = np.eye(2)[table.swapaxes(0, 1)]
        return np.einsum(
            "t,mt,ef,tea,tfb->mtab", self.prior, self._likelihood(), pairs, before, after
        )

    def _truth(self, joint: Array, action: Array, outcome: Array) -> SealedTruth:
        joint = joint / joint.sum((1, 2, 3), keepdims=True)
        by_action = np.stack([joint.sum(3), joint.sum(2)], axis=1)
        seen = by_action[np.arange(len(joint)), action, :, outcome]
        pair, laws = joint.sum(1), by_action.sum(2)
        benefit, updated = pair[:, 0, 1], seen / seen.sum(1, keepdims=True)
        extras = {
            "posterior": joint.sum((2, 3)),
            "exact_update": updated,
            "sampled_update": updated,
            "law": laws[..., 1],
            "attribution": benefit / np.array([pair.sum((1, 2)), laws[:, 1, 1], laws[:, 0, 0]]),
        }
        grid = Mixture(Point(np.broadcast_to([0.0, 1.0], laws.shape)), laws)
        return SealedTruth(outcome * 1.0, grid, extras=extras)
