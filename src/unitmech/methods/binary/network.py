"""Regression for smooth structure: a small network, with a Bayesian last layer for its error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from torch import Tensor
from torch.nn import functional

from unitmech.errors import CellError
from unitmech.methods.binary.outcome import BOTH_ARMS, DRAWS, FeatureBlocks, OutcomeModel
from unitmech.methods.binary.study import Study
from unitmech.methods.folds import Ensemble, FoldPlan, train_folds
from unitmech.methods.gaussian import FREE, regress
from unitmech.models.base import Batch, Model, Parameter, Weights, batch_mean
from unitmech.models.layers import MLP, linear
from unitmech.rows import Array
from unitmech.training.budget import Budget
from unitmech.training.inference import infer, stack_weights

_HIDDEN = (32, 32)
_STEPS = 400
_LEAST_EPOCHS = 6
_MOST_BATCHES = 64


@dataclass(frozen=True)
class TwoArms(Model):
    """Abducts a level and an effect; the outcome is `level + arm * effect`, with `arm` = ±1/2.

    The penalties act as priors, so they fall with `rows`. One switches whole inputs off, and
    another draws the effect toward a constant.
    """

    inputs: int
    hidden: tuple[int, ...]
    rows: int

    @cached_property
    def body(self) -> MLP:
        return MLP("body", (self.inputs, *self.hidden), "silu")

    def parameters(self) -> dict[str, Parameter]:
        width = self.hidden[-1]
        head = {"head.weight": Parameter((2, width), width**-0.5), "head.bias": Parameter((2, 1))}
        return self.body.parameters() | head

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        """The level and effect, and the features that they are linear in."""
        features = functional.silu(self.body(weights, batch["evidence"]))
        return linear(weights["head.weight"], weights["head.bias"], features), features

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        level, effect = self.outputs(weights, batch)[0].chunk(2, dim=1)
        return (level + batch["arm"] * effect - batch["outcome"]) ** 2

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        first, *later, head = (part.square() for name, part in weights.items() if "weight" in name)
        inputs = (first.sum(1) + 1e-8).sqrt().sum(1)
        ridge = 3 * sum(part.sum((1, 2)) for part in (*later, head)) + 12 * head[:, 1].sum(1)
        # The logarithm profiles out the noise, so one set of penalties serves any signal strength.
        fit = (batch_mean(self.loss(weights, batch), batch) + 1e-4).log()
        return fit + 0.9 * inputs / self.rows**0.5 + ridge / self.rows


@dataclass(frozen=True)
class NetworkRegression(OutcomeModel):
    model: TwoArms
    trained: dict[str, Array]
    draws: Array

    def design(self, columns: Array, treatments: Array) -> FeatureBlocks:
        return FeatureBlocks.of_features(_forward([self], columns)[1][0], treatments)

    def predict(self, columns: Array, mix: Array, draws: bool = True) -> Array:
        return self.predict_folds([self], columns, mix, draws)[0]

    @classmethod
    def predict_folds(
        cls, models: Sequence[Self], columns: Array, mix: Array, draws: bool
    ) -> list[Array]:
        """The networks run as one stack."""
        found, outputs = [], _forward(models, columns)
        for model, (level, effect), hidden in zip(models, *outputs, strict=True):
            location = mix @ (level + (BOTH_ARMS - 0.5) * effect)
            errors = (
                [FeatureBlocks.of_features(hidden, BOTH_ARMS).project(model.draws, mix)]
                if draws
                else []
            )
            found.append(np.vstack([location, *errors]))
        return found


def _forward(models: Sequence[NetworkRegression], columns: Array) -> list[Array]:
    """The two coordinates and the hidden features, each (models, outputs, rows)."""
    weights = stack_weights([model.trained for model in models])
    outputs = infer(models[0].model.outputs, weights, {"evidence": columns.T})
    return [part.transpose(1, 2, 0) for part in outputs]


def fit_networks(studies: Sequence[Study], budget: Budget, device: str) -> list[list[OutcomeModel]]:
    """A study's list is empty if its training diverged, which leaves it the other models.

    The folds' networks share their inputs, so they take no column that is one fold's own.
    """
    studies = [replace(study, extenders=()) for study in studies]
    used = [study.take(np.flatnonzero(study.used)) for study in studies]
    ensembles = train_folds([_plan(study, budget) for study in used], device)
    return [
        [] if isinstance(ensemble, CellError) else _regressions(ensemble, study)
        for ensemble, study in zip(ensembles, studies, strict=True)
    ]


def _plan(study: Study, budget: Budget) -> FoldPlan[TwoArms]:
    """A long table gets larger batches and fewer epochs."""
    rows = int(np.sum(study.fold > 0))
    batch_size = max(budget.batch_size, rows // _MOST_BATCHES)
    epochs = min(budget.epochs, max(_LEAST_EPOCHS, _STEPS * batch_size // rows))
    budget = budget.model_copy(update={"batch_size": batch_size, "epochs": epochs})
    columns = {
        "evidence": study.columns.T,
        "arm": study.treatment - 0.5,
        "outcome": study.outcome,
    }
    model = TwoArms(len(study.columns), _HIDDEN, len(study.fold))
    return FoldPlan(model, columns, study.fold, study.seed, budget)


def _regressions(ensemble: Ensemble[TwoArms], study: Study) -> list[OutcomeModel]:
    groups = np.repeat([FREE, 0, FREE, 1], [1, _HIDDEN[-1]] * 2)
    models: list[OutcomeModel] = []
    for member, (rows, rng) in zip(ensemble.members, study.training_sets(), strict=True):
        model = NetworkRegression(ensemble.model, member.weights, np.empty(0))
        draws = regress(model.moments(rows), groups).errors(DRAWS, rng)
        models.append(replace(model, draws=draws))
    return models
