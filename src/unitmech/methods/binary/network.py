"""A reader for smooth structure: a small network, with a Bayesian last layer for its error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from unitmech.errors import CellError
from unitmech.methods.binary.posterior import FREE, regress
from unitmech.methods.binary.reader import BOTH_ARMS, Design, Reader
from unitmech.methods.binary.sample import Sample
from unitmech.methods.folds import Ensemble, FoldPlan, train_folds
from unitmech.models.arms import TwoArms
from unitmech.rows import Array
from unitmech.training.budget import Budget
from unitmech.training.inference import infer, stack_weights

_HIDDEN = (32, 32)
_STEPS = 400
_LEAST_EPOCHS = 6
_MOST_BATCHES = 64


@dataclass(frozen=True)
class NetworkReader(Reader):
    model: TwoArms
    trained: dict[str, Array]
    draws: Array

    def design(self, columns: Array, treatments: Array) -> Design:
        return _last_layer(_forward([self], columns)[1][0], treatments)

    def read(self, columns: Array, mix: Array, draws: bool = True) -> Array:
        return self.read_folds([self], columns, mix, draws)[0]

    @classmethod
    def read_folds(
        cls, readers: Sequence[Self], columns: Array, mix: Array, draws: bool
    ) -> list[Array]:
        """The networks run as one stack."""
        found, outputs = [], _forward(readers, columns)
        for reader, (level, effect), hidden in zip(readers, *outputs, strict=True):
            location = mix @ (level + (BOTH_ARMS - 0.5) * effect)
            errors = [_last_layer(hidden, BOTH_ARMS).project(reader.draws, mix)] if draws else []
            found.append(np.vstack([location, *errors]))
        return found


def _forward(readers: Sequence[NetworkReader], columns: Array) -> list[Array]:
    """The two coordinates and the hidden features, each (readers, outputs, rows)."""
    weights = stack_weights([reader.trained for reader in readers])
    outputs = infer(readers[0].model.read, weights, {"evidence": columns.T})
    return [part.transpose(1, 2, 0) for part in outputs]


def _last_layer(hidden: Array, treatments: Array) -> Design:
    arm, features = treatments - 0.5, np.vstack([np.ones(hidden.shape[1]), hidden])
    nothing = np.empty((0, len(arm), hidden.shape[1]))
    return Design(nothing, [(features, np.ones_like(arm)), (features, arm)])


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
        "evidence": sample.columns.T,
        "arm": sample.treatment - 0.5,
        "outcome": sample.outcome,
    }
    model = TwoArms(len(sample.columns), _HIDDEN, len(sample.fold))
    return FoldPlan(model, columns, sample.fold, sample.seed, budget)


def _readers(ensemble: Ensemble[TwoArms], sample: Sample) -> list[Reader]:
    groups = np.repeat([FREE, 0, FREE, 1], [1, _HIDDEN[-1]] * 2)
    readers: list[Reader] = []
    for member, (rows, rng) in zip(ensemble.members, sample.training_sets(), strict=True):
        reader = NetworkReader(ensemble.model, member.weights, np.empty(0))
        draws = regress(reader.moments(rows), groups).columns(rng)[:, 1:]
        readers.append(replace(reader, draws=draws))
    return readers
