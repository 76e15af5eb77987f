"""Cross-fitting: the folds, and ensembles of one member a fold that all train in one stack.

The trainer is imported where it is used, since dealing folds must not cost an import of torch.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

from unitmech.errors import CellError
from unitmech.files import derive_seed
from unitmech.methods.base import Effort
from unitmech.rows import Array
from unitmech.training.budget import Budget

if TYPE_CHECKING:
    from unitmech.models.base import Model, Weights
    from unitmech.training.member import Member, Trained

ModelT = TypeVar("ModelT", bound="Model")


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
        from unitmech.training.member import Member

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
        from unitmech.training.inference import stack_weights

        return stack_weights([member.weights for member in self.members])

    @property
    def effort(self) -> Effort:
        """The longest member's epochs, and the parameters of all."""
        return Effort(
            max(member.epochs for member in self.members),
            max(member.best_epoch for member in self.members),
            self.model.size * len(self.members),
        )


def deal_folds(strata: Array, folds: int, seed: int, groups: Array | None = None) -> Array:
    """Each row's fold. Rows are dealt in the order of `strata`, so the folds are alike in it.

    Rows with the same label in `groups` share a fold. Groups are dealt by their mean stratum.
    """
    if groups is not None:
        group = np.unique(groups, return_inverse=True)[1]
        return deal_folds(np.bincount(group, strata) / np.bincount(group), folds, seed)[group]
    rng = np.random.default_rng([seed, 3])
    order = np.lexsort((rng.random(len(strata)), strata))
    rounds = np.tile(np.arange(min(folds, len(strata))), (-(-len(strata) // folds), 1))
    fold = np.empty(len(strata), int)
    fold[order] = rng.permuted(rounds, axis=1).ravel()[: len(strata)]
    return fold


def training_rows(fold: Array, seed: int) -> Iterator[tuple[Array, np.random.Generator]]:
    """For each fold, the rows outside it in random order, and a random stream of its own."""
    for held_out in range(fold.max() + 1):
        rng = np.random.default_rng([seed, 4, held_out])
        yield rng.permutation(np.flatnonzero(fold != held_out)), rng


def train_each(jobs: Sequence[tuple[Member, Budget]], device: str) -> list[Trained | CellError]:
    """One result a member, in order. Those that have the same budget train together."""
    from unitmech.training.stack import train

    results: dict[int, Trained | CellError] = {}
    for budget in dict.fromkeys(budget for _, budget in jobs):
        group = {place: member for place, (member, own) in enumerate(jobs) if own == budget}
        results.update(zip(group, train([*group.values()], budget, device), strict=True))
    return [results[place] for place in range(len(jobs))]


def train_folds(
    plans: Sequence[FoldPlan[ModelT]], device: str = "cpu"
) -> list[Ensemble[ModelT] | CellError]:
    """One result a plan, in order. A plan fails if any of its members does."""
    jobs = [[(member, plan.budget) for member in plan.members()] for plan in plans]
    trained = iter(train_each([*chain(*jobs)], device))
    results: list[Ensemble[ModelT] | CellError] = []
    for plan, members in zip(plans, jobs, strict=True):
        own = list(islice(trained, len(members)))
        failures = [result for result in own if isinstance(result, CellError)]
        whole = tuple(result for result in own if not isinstance(result, CellError))
        results.append(failures[0] if failures else Ensemble(plan.model, whole))
    return results


def out_of_fold(outputs: Array, fold: Array) -> Array:
    """From `infer`'s (rows, members, ...), each row's entry of the member that held it out."""
    return outputs[np.arange(len(fold)), fold]
