"""Donor weights from the leaves of an honest forest."""

import numpy as np
from econml.grf import CausalForest, RegressionForest
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from unitmech.methods.base import Prediction, Predictor
from unitmech.methods.binary.model import EffectModel
from unitmech.methods.binary.weighting import answer_by_weights
from unitmech.rows import Array, Rows


class ForestModel(Predictor):
    """A tree shares its weight equally among the leaf's rows that did not choose its splits.

    With `per_query` the arm is a feature of a regression forest, so each arm has its own weights.
    """

    def __init__(
        self,
        effects: EffectModel,
        rows: Rows,
        trees: int,
        per_query: bool,
        inspected: int,
        seed: int,
    ) -> None:
        self.effects, scores = effects, effects.scores
        self.trees, self.per_query, self.inspected = trees, per_query, inspected
        settings = {"n_estimators": trees, "random_state": seed, "n_jobs": 1}
        features = self._features(rows.evidence, scores.treatment)
        if per_query:
            self.forest = RegressionForest(**settings).fit(features, scores.outcome)
        else:
            level = np.average(scores.arms, 1, scores.propensity)
            centred = scores.treatment - scores.propensity[:, 1], scores.outcome - level
            self.forest = CausalForest(**settings).fit(features, *centred)
        self.nodes = max(tree.tree_.node_count for tree in self.forest)
        honest = np.zeros((len(features), trees))
        for place, drawn in enumerate(self.forest.get_subsample_inds()):
            honest[drawn[self.forest[place].get_train_test_split_inds()[1]], place] = 1
        self.shares = normalize(self._leaves(features, honest).T, "l1")

    def weights(self, evidence: Array, arm: float) -> Array:
        features = self._features(evidence, np.full(len(evidence), arm))
        reached = self._leaves(features, np.ones((len(features), self.trees)))
        return normalize((reached @ self.shares).toarray(), "l1")

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        untreated = self.weights(rows.evidence, 0)
        treated = self.weights(rows.evidence, 1) if self.per_query else untreated
        return answer_by_weights(self.effects, rows, grid, untreated, treated, self.inspected)

    def _leaves(self, features: Array, counted: Array) -> csr_array:
        """(rows, every tree's nodes): 1 at a row's leaf in each tree where it is `counted`."""
        rows, trees = np.nonzero(counted)
        leaves = self.forest.apply(features)[rows, trees] + trees * self.nodes
        shape = len(features), self.trees * self.nodes
        return csr_array((np.ones(len(rows)), (rows, leaves)), shape)

    def _features(self, evidence: Array, arms: Array) -> Array:
        return np.column_stack([evidence, arms]) if self.per_query else evidence
