"""Donor weights from the beliefs of a Cauchy unit model, which has the treatment as its query."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unitmech.laws import Law, cauchy
from unitmech.methods.base import Prediction, Predictor, Task
from unitmech.methods.binary.model import EffectModel
from unitmech.methods.binary.weighting import answer_by_weights, best_bandwidth, divergence, kernel
from unitmech.methods.folds import training_rows
from unitmech.methods.networks.unit import UnitPredictor, abduct_state
from unitmech.rows import Array, Rows

_STOPPING_SHARE = 0.2


def fold_tasks(rows: Rows, fold: Array, seed: int) -> list[Task]:
    """A fold's network neither trains nor stops on the donors that it will weight."""
    tasks = []
    for others, rng in training_rows(fold, seed):
        validation, train = np.split(others, [max(1, round(_STOPPING_SHARE * len(others)))])
        tasks.append(Task(rows.take(train), rows.take(validation), int(rng.integers(2**62))))
    return tasks


class BeliefWeighted(Predictor):
    """A donor weighs `exp(-D / bandwidth)`, where D is the KL divergence between two beliefs.

    Both come from the network that held the donor out. With `constant_scale`, all of a network's
    beliefs have each coordinate's median scale, so that only their locations differ.
    """

    def __init__(
        self,
        effects: EffectModel,
        networks: Sequence[UnitPredictor],
        evidence: Array,
        constant_scale: bool,
        inspected: int,
    ) -> None:
        self.effects, self.networks, self.inspected = effects, networks, inspected
        self.members = [effects.fold == fold for fold in range(len(networks))]
        self.scales: list[Array] = []
        if constant_scale:
            self.scales = [np.median(scale, 0) for _, scale in self._beliefs(evidence)]
        pairs = zip(self._beliefs(evidence), self.members, strict=True)
        self.donors = [belief[:, own] for belief, own in pairs]
        scores = effects.scores.values()
        self.bandwidth = best_bandwidth(
            [
                (_divergences(donors, donors), np.ones(own.sum()), scores[own])
                for donors, own in zip(self.donors, self.members, strict=True)
            ]
        )

    def weights(self, evidence: Array) -> Array:
        """(units, donors). Each row sums to one."""
        gaps = np.empty((len(evidence), len(self.effects.fold)))
        folds = zip(self._beliefs(evidence), self.donors, self.members, strict=True)
        for units, donors, own in folds:
            gaps[:, own] = _divergences(units, donors)
        weights = kernel(gaps - gaps.min(1, keepdims=True), self.bandwidth)
        return weights / weights.sum(1, keepdims=True)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        """The outcome's law is the networks', with its arms moved apart to the donors' effect."""
        weights = self.weights(rows.evidence)
        answer = answer_by_weights(self.effects, rows, grid, weights, weights, self.inspected)
        arms = self._arms(rows, answer.extras["effect"][:, 0])
        return replace(
            answer,
            factual=arms[np.arange(len(rows)), rows.query[:, 0].astype(int)],
            grid=None if grid is None else arms[:, grid[:, 0].astype(int)],
            facts=answer.facts | {"bandwidth": self.bandwidth},
        )

    def _beliefs(self, evidence: Array) -> list[Array]:
        """By each fold's network, the locations and scales as (2, units, coordinates)."""
        found = [np.array(abduct_state(n.network, evidence), float)[:, :, 0] for n in self.networks]
        for belief, scale in zip(found, self.scales, strict=False):
            belief[1] = scale
        return found

    def _arms(self, rows: Rows, effect: Array) -> Law:
        laws = (network.predict(rows, np.array([[0.0], [1.0]])).grid for network in self.networks)
        location, scale = np.mean([law.arrays() for law in laws if law is not None], axis=0)
        return cauchy(location.mean(1, keepdims=True) + np.outer(effect, [-0.5, 0.5]), scale)


def _divergences(units: Array, donors: Array) -> Array:
    """(units, donors). Those of independent coordinates add up."""
    pairs = zip(np.moveaxis(units, -1, 0), np.moveaxis(donors, -1, 0), strict=True)
    return np.asarray(sum(divergence(own[..., None], other, "cauchy") for own, other in pairs))
