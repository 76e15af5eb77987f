"""A simulated binary treatment."""

from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat

from unitmech.laws import cauchy, gaussian
from unitmech.rows import Rows
from unitmech.worlds.base import Draw, Folders
from unitmech.worlds.two_arms import TwoArmWorld, seal


class Treatment(TwoArmWorld):
    """Standard normal evidence, of which four columns matter. Noise has a scale of one.

    level = x0 + (x1^2 - 1) / 2 + sin(1.5 x2) + x0 x3 / 2
    effect = `effect` (1 + 0.8 tanh(1.5 x0) + 0.4 x3), whose mean is `effect`
    log odds of treatment = `confounding` (0.6 x0 + 0.8 (|x1| - 0.8))
    """

    units: int = Field(1000, ge=40, le=5_000_000)
    test_units: int = Field(200, ge=2, le=5_000_000)
    evidence: int = Field(8, ge=4, le=1000)
    effect: float = 1.0
    confounding: NonNegativeFloat = 1.0
    noise: Literal["gaussian", "cauchy"] = "gaussian"
    known_propensity: bool = False
    evidence_noise: NonNegativeFloat = 0.0
    """The deviation of noise added to what is recorded. The truth stays each unit's own."""
    shift: float = 0.0
    """Moves the test units' first four columns away from the training rows'."""

    @property
    def heavy_tailed(self) -> bool:
        return self.noise == "cauchy"

    def draw(self, seed: int, folders: Folders) -> Draw:
        rng, rows = np.random.default_rng(seed), self.units + self.test_units
        state = rng.normal(size=(rows, self.evidence))
        state[self.units :, :4] += self.shift
        x0, x1, x2, x3 = state.T[:4]
        level = x0 + (x1**2 - 1) / 2 + np.sin(1.5 * x2) + x0 * x3 / 2
        effect = self.effect * (1 + 0.8 * np.tanh(1.5 * x0) + 0.4 * x3)
        chance = 1 / (1 + np.exp(-self.confounding * (0.6 * x0 + 0.8 * (abs(x1) - 0.8))))
        treated = rng.random(rows) < chance
        family = cauchy if self.heavy_tailed else gaussian
        oracle = family(level[:, None] + np.outer(effect, [-0.5, 0.5]), 1.0)
        outcome = oracle[np.arange(rows), treated.astype(int)].sample(1, rng)[0]
        recorded = state + self.evidence_noise * rng.normal(size=state.shape)
        known = {"propensity": chance} if self.known_propensity else {}
        table = Rows(recorded, treated[:, None].astype(float), outcome, known)
        return seal(table, oracle, np.arange(self.units, rows), seed, self.effect)
