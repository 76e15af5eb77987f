"""The unit model for a dose: a belief about each unit's curve, in a spline basis."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field, PositiveInt

from unitmech.errors import CellError
from unitmech.learners.dose import DoseLearner
from unitmech.methods.base import Fit, Predictor


class DoseUnit(DoseLearner):
    """The unit model for a dose: a belief about each unit's curve, in a spline basis."""

    former_defaults = {"estimand": ["auto"]}

    steps: PositiveInt = 120
    """Of training each member's prior. Tables past 768 rows get more."""
    landmarks: int = Field(1024, ge=32, le=8192)
    """Up to this many rows the posterior is exact. Past it, it rests on a sample of this size."""
    support: bool = True
    """Whether to estimate the dose's density too. It changes no curve."""
    estimand: Literal["mean", "location", "auto"] = "mean"
    """`location` pulls wild outcomes in. `auto` does so if they are many, and lie on both sides."""

    def fit_doses(self, fits: Sequence[Fit], device: str) -> Iterator[Predictor | CellError]:
        from unitmech.methods.dose.fit import DoseSettings, fit_curves

        settings = DoseSettings(self.steps, self.landmarks, self.support, self.estimand)
        return fit_curves(fits, settings, device)
