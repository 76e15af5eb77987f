"""Donor weights from the leaves of an honest forest."""

from typing import TYPE_CHECKING

import numpy as np
from econml.grf import CausalForest, RegressionForest

from unitmech.learners.base import Prediction, Predictor
from unitmech.learners.fitted.effects.donors import donor_answer, donor_estimate
from unitmech.learners.fitted.effects.model import EffectModel
from unitmech.rows import Array, Rows

if TYPE_CHECKING:
    from unitmech.learners.forest_weights import ForestWeights


class LeafModel(Predictor):
    """A tree shares its weight equally among the leaf's rows that did not choose its splits."""

    def __init__(
        self, learner: "ForestWeights", effects: EffectModel, rows: Rows, seed: int
    ) -> None:
        self.learner, self.effects, scores = learner, effects, effects.scores
        settings = {"n_estimators": learner.trees, "random_state": seed, "n_jobs": 1}
        features = self._features(rows.evidence, scores.treatment)
        if learner.per_query:
            self.forest = RegressionForest(**settings).fit(features, scores.outcome)
        else:
            level = scores.arms[:, 0] + scores.propensity * scores.effects
            centred = scores.treatment - scores.propensity, scores.outcome - level
            self.forest = CausalForest(**settings).fit(features, *centred)
        self.leaves = self.forest.apply(features)
        self.honest = [
            drawn[tree.get_train_test_split_inds()[1]]
            for tree, drawn in zip(self.forest, self.forest.get_subsample_inds(), strict=True)
        ]

    def weights(self, evidence: Array, arm: float) -> Array:
        reached = self.forest.apply(self._features(evidence, np.full(len(evidence), arm)))
        weights = np.zeros((len(evidence), len(self.leaves)))
        for tree, donors in enumerate(self.honest):
            together = reached[:, tree, None] == self.leaves[donors, tree]
            weights[:, donors] += together / together.sum(1, keepdims=True).clip(1)
        return weights / weights.sum(1, keepdims=True)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        scores, untreated = self.effects.scores, self.weights(rows.evidence, 0)
        treated = self.weights(rows.evidence, 1) if self.learner.per_query else untreated
        value = treated @ scores.by_arm[:, 1] - untreated @ scores.by_arm[:, 0]
        squares = (untreated**2 + treated**2) / 2
        scatter = np.sum(squares * (scores.values - value[:, None]) ** 2, axis=1)
        estimate = donor_estimate(self.effects, rows.evidence, value, squares.sum(1), scatter)
        shown = np.stack([arm[: self.learner.inspected] for arm in (untreated, treated)], axis=1)
        return donor_answer(self.effects, rows, grid, estimate, shown)

    def _features(self, evidence: Array, arms: Array) -> Array:
        return np.column_stack([evidence, arms]) if self.learner.per_query else evidence
