"""A simulated world whose outcome is a class."""

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from unitmech.rows import PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, World


class Clusters(World):
    """Equally likely classes, each a standard normal cloud about a centre of its own.

    The centres lie in random directions, at `separation` from the origin. `coefficient_seed` fixes
    them, and a run's seeds redraw only the units, which split 60/20/20.
    """

    units: int = Field(1000, ge=50, le=5_000_000)
    evidence: PositiveInt = 8
    classes: int = Field(3, ge=2, le=100)
    separation: NonNegativeFloat = 2.0
    coefficient_seed: int = Field(0, ge=0)

    def draw(self, seed: int, folders: Folders) -> Draw:
        fixed, rng = np.random.default_rng([self.coefficient_seed, 1]), np.random.default_rng(seed)
        centres = fixed.normal(size=(self.classes, self.evidence))
        centres *= self.separation / np.linalg.norm(centres, axis=1, keepdims=True)
        labels = rng.integers(self.classes, size=self.units)
        evidence = centres[labels] + rng.normal(size=(self.units, self.evidence))
        names = [str(label) for label in range(self.classes)]
        rows = Rows(evidence, np.zeros((self.units, 0)), labels.astype(float), classes=names)
        ends = [self.units * 3 // 5, self.units * 4 // 5]
        train, validation, test = map(rows.take, np.split(np.arange(self.units), ends))
        return Draw(PublicRows(train, validation, test.unlabelled()), SealedTruth(test.y))
