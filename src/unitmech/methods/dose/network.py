"""Trains VCNet or DRNet as one stack, and predicts from the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from unitmech.errors import CellError
from unitmech.laws import Point
from unitmech.methods.base import Effort, Fit, Prediction, Predictor
from unitmech.methods.scaling import Scaling
from unitmech.models.dose_networks import DoseNetwork, StratifiedNetwork, VaryingNetwork
from unitmech.rows import Array, Rows
from unitmech.training.inference import infer, stack_weights
from unitmech.training.member import Member, Trained
from unitmech.training.stack import train

if TYPE_CHECKING:
    from unitmech.learners.dose_baselines import DoseNetworkLearner


@dataclass(frozen=True)
class _Setup:
    """A network and its units. The training doses span [0, 1]."""

    model: DoseNetwork
    evidence: Scaling
    dose: Scaling
    outcome: Scaling

    @classmethod
    def fit(cls, learner: "DoseNetworkLearner", rows: Rows) -> "_Setup":
        sizes = rows.evidence.shape[1], learner.width, learner.penalty
        model = (
            VaryingNetwork(*sizes, learner.density, learner.targeting)
            if learner.head == "varying"
            else StratifiedNetwork(*sizes, learner.strata)
        )
        dose = Scaling(rows.query.min(), np.ptp(rows.query))
        return cls(model, Scaling.by_moments(rows.evidence), dose, Scaling.by_moments(rows.y))

    def member(self, rows: Rows, seed: int) -> Member:
        columns = {
            "evidence": self.evidence(rows.evidence),
            "dose": self.dose(rows.query),
            "outcome": self.outcome(rows.y),
        }
        return Member(self.model, columns, np.arange(len(rows)), np.arange(0), seed)


@dataclass(frozen=True)
class _Fitted(Predictor):
    setup: _Setup
    trained: Trained

    @property
    def effort(self) -> Effort:
        return Effort(self.trained.epochs, self.trained.best_epoch, self.setup.model.size)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        setup, weights = self.setup, stack_weights([self.trained.weights])
        asked = np.empty(0) if grid is None else grid[:, 0]
        doses = np.column_stack([rows.query, np.tile(asked, (len(rows), 1))])
        evidence = {"evidence": setup.evidence(rows.evidence)}
        (features,) = infer(setup.model.features, weights, evidence)
        pairs = {"features": features.repeat(doses.shape[1], 0), "dose": setup.dose(doses.ravel())}
        (means,) = infer(setup.model.respond, weights, pairs)
        law = Point(means.reshape(doses.shape)).affine(setup.outcome.centre, setup.outcome.spread)
        return Prediction(law[:, 0], None if grid is None else law[:, 1:])


def fit_dose_networks(
    learner: "DoseNetworkLearner", fits: Sequence[Fit], device: str
) -> Iterator[Predictor | CellError]:
    setups = [_Setup.fit(learner, rows) for rows, _ in fits]
    members = [setup.member(*fit) for setup, fit in zip(setups, fits, strict=True)]
    for setup, trained in zip(setups, train(members, learner.budget, device), strict=True):
        yield trained if isinstance(trained, CellError) else _Fitted(setup, trained)
