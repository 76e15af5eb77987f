"""`UnitEffect`: each unit's effect of a treatment's arms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from unitmech.errors import InputError
from unitmech.estimators.arms import as_arms
from unitmech.estimators.treatment import TreatmentEstimator
from unitmech.estimators.validation import RandomState, check_aligned
from unitmech.laws import Law
from unitmech.laws.beliefs.fitted import FittedBelief
from unitmech.learners import binary
from unitmech.learners.binary import EffectLearner
from unitmech.methods.binary.model import LevelAndEffect
from unitmech.methods.inference import Estimates
from unitmech.rows import Array
from unitmech.schema import validate


class UnitEffect(TreatmentEstimator):
    """Effects of a treatment's arms, from one belief a unit that is answered at both of a pair.

    `categories` lists the labels, the control's first. `estimand="location"` compares Huber's
    locations in place of means. `splits` is how often the cross-fitting is repeated: by default,
    more often where one split moves the average.
    """

    def __init__(
        self,
        *,
        categories: Sequence[Any] | str = "auto",
        estimand: str = "mean",
        folds: int = 5,
        splits: int | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.categories = categories
        self.estimand = estimand
        self.folds = folds
        self.splits = splits
        self.random_state = random_state

    def abduct(self, X: Any, *, T1: Any = None) -> FittedBelief[LevelAndEffect]:
        """A read-only belief. Its `respond` takes 0 for the control and 1 for the treated arm."""
        evidence = self._evidence(X)
        if self.has_controls_:
            raise InputError("a belief rests on every covariate. Fit with W's columns in X.")
        belief = self.model_.contrasts[self._treated(T1) - 1].abduct(evidence)
        return replace(belief, outcome_unit=self.outcome_unit_)

    def predict_dist(self, X: Any, T: Any) -> Law:
        """The outcome's law under the label `T`: one, or one a row of the control and one arm."""
        check_aligned(X=X, T=T)
        rows = len(self._evidence(X))
        arms = as_arms(T, self.categories_, "T", rows)
        if len(np.setdiff1d(arms, 0)) > 1:
            raise InputError("T holds several treated arms. Ask for one of them at a time.")
        return self.abduct(X, T1=self.categories_[max(1, arms.max())]).respond(1 * (arms > 0))

    def _learner(self) -> EffectLearner:
        names = "estimand", "folds", "splits"
        return validate(binary.UnitEffect, {name: getattr(self, name) for name in names})

    def _estimate(self, arm: int, evidence: Array) -> tuple[Estimates, Array]:
        return self.model_.contrasts[arm - 1].estimate(evidence)

    def _effects(self, arm: int, evidence: Array) -> tuple[Estimates, Array]:
        effects, supported = self.model_.contrasts[arm - 1].effects(evidence)
        return Estimates(effects, np.zeros(len(effects))), supported
