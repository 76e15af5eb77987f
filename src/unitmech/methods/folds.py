"""Cross-validated ensembles: one member a fold, and every task's members in one stack."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Generic, TypeVar

import numpy as np

from unitmech.errors import CellError
from unitmech.files import derive_seed
from unitmech.methods.base import Effort
from unitmech.models.base import Model, Weights
from unitmech.rows import Array
from unitmech.training.budget import Budget
from unitmech.training.inference import stack_weights
from unitmech.training.member import Member, Trained
from unitmech.training.stack import train

ModelT = TypeVar("ModelT", bound=Model)


@dataclass(frozen=True)
class FoldPlan(Generic[ModelT]):
    """Member k trains on the rows whose `fold` is not k, and stops early on the others."""

    model: ModelT
    columns: dict[str, Array]
    fold: Array
    seed: int
    budget: Budget
    start: dict[str, Array] = field(default_factory=dict)

    def members(self) -> list[Member]:
        return [
            Member(
                self.model,
                self.columns,
                np.flatnonzero(self.fold != k),
                np.flatnonzero(self.fold == k),
                derive_seed(self.seed, k),
                self.start,
            )
            for k in range(self.fold.max() + 1)
        ]


@dataclass(frozen=True)
class Ensemble(Generic[ModelT]):
    model: ModelT
    members: tuple[Trained, ...]

    @cached_property
    def weights(self) -> Weights:
        """What `infer` takes."""
        return stack_weights([member.weights for member in self.members])

    @property
    def effort(self) -> Effort:
        """The longest member's epochs, and the parameters of all."""
        return Effort(
            max(member.epochs for member in self.members),
            max(member.best_epoch for member in self.members),
            self.model.size * len(self.members),
        )


def deal_folds(strata: Array, folds: int, seed: int) -> Array:
    """Each row's fold. Rows are dealt in the order of `strata`, so the folds are alike in it."""
    rng = np.random.default_rng([seed, 3])
    order = np.lexsort((rng.random(len(strata)), strata))
    rounds = np.tile(np.arange(min(folds, len(strata))), (-(-len(strata) // folds), 1))
    fold = np.empty(len(strata), int)
    fold[order] = rng.permuted(rounds, axis=1).ravel()[: len(strata)]
    return fold


def train_folds(
    plans: Sequence[FoldPlan[ModelT]], device: str = "cpu"
) -> list[Ensemble[ModelT] | CellError]:
    """One result a plan, in order. A plan fails if any of its members does."""
    results: dict[int, Ensemble[ModelT] | CellError] = {}
    for budget in dict.fromkeys(plan.budget for plan in plans):
        group = {i: plan.members() for i, plan in enumerate(plans) if plan.budget == budget}
        trained = iter(train([m for members in group.values() for m in members], budget, device))
        for i, members in group.items():
            own = list(islice(trained, len(members)))
            failures = [result for result in own if isinstance(result, CellError)]
            whole = tuple(result for result in own if isinstance(result, Trained))
            results[i] = failures[0] if failures else Ensemble(plans[i].model, whole)
    return [results[i] for i in range(len(plans))]


def out_of_fold(outputs: Array, fold: Array) -> Array:
    """From `infer`'s (rows, members, ...), each row's entry of the member that held it out."""
    return outputs[np.arange(len(fold)), fold]
