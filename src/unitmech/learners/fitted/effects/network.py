"""A reader for smooth structure: a small network, with a Bayesian last layer for its error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unitmech.errors import CellError
from unitmech.learners.fitted.effects.posterior import FREE, regress
from unitmech.learners.fitted.effects.sample import LinearReader, Reader, Sample
from unitmech.learners.fitted.folds import Ensemble, FoldPlan, train_folds
from unitmech.models.arms import TwoArms
from unitmech.models.base import Weights
from unitmech.rows import Array
from unitmech.training.budget import Budget
from unitmech.training.inference import infer, stack_weights

_HIDDEN = (32, 32)
_STEPS = 400
_LEAST_EPOCHS = 6
_MOST_BATCHES = 64


@dataclass(frozen=True)
class NetworkReader(LinearReader):
    model: TwoArms
    trained: dict[str, Array]
    draws: Array

    @cached_property
    def weights(self) -> Weights:
        return stack_weights([self.trained])

    def design(self, evidence: Array, treatment: Array) -> Array:
        features = self._read(evidence)[1]
        return np.hstack([features, (treatment[:, None] - 0.5) * features])

    def arms(self, evidence: Array) -> Array:
        coordinates, features = self._read(evidence)
        errors = np.stack([features @ half for half in np.split(self.draws, 2)], axis=1)
        return np.array([[1, -0.5], [1, 0.5]]) @ np.dstack([coordinates, errors])

    def _read(self, evidence: Array) -> tuple[Array, Array]:
        coordinates, features = infer(self.model.read, self.weights, {"evidence": evidence})
        return coordinates[:, 0], np.column_stack([np.ones(len(evidence)), features[:, 0]])


def fit_networks(samples: Sequence[Sample], budget: Budget, device: str) -> list[list[Reader]]:
    """A sample's list is empty if its training diverged, which leaves it the other readers."""
    ensembles = train_folds([_plan(sample, budget) for sample in samples], device)
    return [
        [] if isinstance(ensemble, CellError) else _readers(ensemble, sample)
        for ensemble, sample in zip(ensembles, samples, strict=True)
    ]


def _plan(sample: Sample, budget: Budget) -> FoldPlan[TwoArms]:
    """A long table gets larger batches and fewer epochs."""
    rows = int(np.sum(sample.fold > 0))
    batch_size = max(budget.batch_size, rows // _MOST_BATCHES)
    epochs = min(budget.epochs, max(_LEAST_EPOCHS, _STEPS * batch_size // rows))
    budget = budget.model_copy(update={"batch_size": batch_size, "epochs": epochs})
    columns = {
        "evidence": sample.evidence,
        "arm": sample.treatment - 0.5,
        "outcome": sample.outcome,
    }
    model = TwoArms(sample.evidence.shape[1], _HIDDEN, len(sample.fold))
    return FoldPlan(model, columns, sample.fold, sample.seed, budget)


def _readers(ensemble: Ensemble[TwoArms], sample: Sample) -> list[Reader]:
    groups = np.repeat([FREE, 0, FREE, 1], [1, _HIDDEN[-1]] * 2)
    readers: list[Reader] = []
    for member, (rows, rng) in zip(ensemble.members, sample.training_sets(), strict=True):
        reader = NetworkReader(ensemble.model, member.weights, np.empty(0))
        draws = regress(reader.moments(rows), groups).columns(rng)[:, 1:]
        readers.append(replace(reader, draws=draws))
    return readers
