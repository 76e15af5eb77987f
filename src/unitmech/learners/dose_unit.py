"""Unit models for a dose: a belief about each unit's curve, in a spline basis."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field, PositiveInt

from unitmech.errors import CellError
from unitmech.learners.dose import DoseLearner
from unitmech.learners.networks import Unit
from unitmech.methods.base import Effort, Fit, Prediction, Predictor, Task
from unitmech.methods.folds import deal_folds
from unitmech.rows import Array, Rows


class DoseUnit(DoseLearner):
    """The learner behind `DoseResponse`: a Gaussian process over units' spline coefficients."""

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


class SplineUnit(DoseLearner):
    """The unit model with a bilinear mechanism, whose query is a spline basis of the dose.

    A fifth of the rows serve for early stopping.
    """

    network: Unit = Unit()
    splines: int = Field(8, ge=4, le=64)

    def fit_doses(self, fits: Sequence[Fit], device: str) -> Iterator[Predictor | CellError]:
        from unitmech.methods.dose.basis import DoseBasis

        bases, tasks = [DoseBasis.fit(rows.query[:, 0], self.splines) for rows, _ in fits], []
        for (rows, seed), basis in zip(fits, bases, strict=True):
            rows = replace(rows, query=basis(rows.query[:, 0]))
            held_out = deal_folds(rows.y, 5, seed) == 0
            tasks.append(Task(rows.take(~held_out), rows.take(held_out), seed))
        for result, basis in zip(self.network.fit_many(tasks, device), bases, strict=True):
            yield result if isinstance(result, CellError) else _InBasis(result, basis)


@dataclass(frozen=True)
class _InBasis(Predictor):
    predictor: Predictor
    basis: Callable[[Array], Array]

    @property
    def effort(self) -> Effort:
        return self.predictor.effort

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        rows = replace(rows, query=self.basis(rows.query[:, 0]))
        return self.predictor.predict(rows, None if grid is None else self.basis(grid[:, 0]))
