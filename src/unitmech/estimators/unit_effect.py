"""`UnitEffect`."""

from collections.abc import Sequence
from typing import Any

from unitmech.estimators.arms import as_arms
from unitmech.estimators.inputs import RandomState
from unitmech.estimators.treatment import TreatmentEstimator
from unitmech.laws import Law
from unitmech.learners import binary
from unitmech.learners.binary import EffectLearner
from unitmech.methods.binary.belief import EffectBelief
from unitmech.methods.binary.model import EffectModel
from unitmech.methods.binary.scores import Estimate
from unitmech.rows import Array
from unitmech.schema import validate


class UnitEffect(TreatmentEstimator):
    """Effects of a binary treatment, from one belief a unit that is answered at both arms.

    `categories` is (control, treated). `estimand="mean"` keeps to means even under noise that is
    heavy-tailed on both sides, where `"auto"` turns to locations.
    """

    def __init__(
        self,
        *,
        categories: Sequence[Any] | str = "auto",
        estimand: str = "auto",
        folds: int = 5,
        random_state: RandomState = None,
    ) -> None:
        self.categories = categories
        self.estimand = estimand
        self.folds = folds
        self.random_state = random_state

    def abduct(self, X: Any) -> EffectBelief:
        """A read-only belief. Its `respond` takes 0 for the control and 1 for the treated."""
        evidence = self._encode(X)
        return self.model_.abduct(evidence)

    def predict_dist(self, X: Any, T: Any) -> Law:
        """The outcome's law under the treatment label `T`: one, or one a row."""
        belief = self.abduct(X)
        return belief.respond(as_arms(T, self.categories_, "T", len(belief.location)))

    def _learner(self) -> EffectLearner:
        return validate(binary.UnitEffect, {"estimand": self.estimand, "folds": self.folds})

    def _keep(self, predictor: EffectModel) -> None:
        self.model_ = predictor

    def _estimate(self, evidence: Array) -> tuple[Estimate, Array]:
        return self.model_.estimate(evidence)

    def _effects(self, evidence: Array) -> tuple[Array, Array]:
        return self.model_.effects(evidence)
