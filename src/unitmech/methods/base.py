"""What every method is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from unitmech.errors import CellError
from unitmech.laws import Law
from unitmech.rows import Array, Rows

Given = TypeVar("Given")
Result = TypeVar("Result")

Fit = tuple[Rows, int]
"""Labelled rows that a method splits as it likes, and a seed."""


@dataclass(frozen=True)
class Task:
    """All that one fit may know. `seed` is opaque: it says nothing of the data's seed."""

    train: Rows
    validation: Rows
    seed: int
    disclosed: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Effort:
    """How a fit went. A field that does not apply to the learner is None."""

    epochs: int | None = None
    best_epoch: int | None = None
    parameters: int | None = None


@dataclass(frozen=True)
class Prediction:
    """`factual` is shaped (units,) and `grid` (units, queries).

    `extras` holds other arrays for metrics to read, such as the bounds of an effect. `facts` are
    numbers that the learner reports about itself; each becomes a column of the cell table.
    """

    factual: Law
    grid: Law | None = None
    extras: dict[str, Array] = field(default_factory=dict)
    facts: dict[str, float] = field(default_factory=dict)


class Predictor(ABC):
    @property
    def effort(self) -> Effort:
        return Effort()

    @abstractmethod
    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        """Answer each unit's factual query, and each query of `grid` if there is one."""


def attempt(step: Callable[..., Result], *arguments: Any) -> Result | CellError:
    """A failure is returned, so that it costs no other task its fit."""
    try:
        return step(*arguments)
    except CellError as failure:
        return failure


def with_survivors(
    step: Callable[[list[Given]], Iterable[Result]], tasks: list[Given | CellError]
) -> list[Result | CellError]:
    """The tasks that have not failed take `step` together. Failures keep their places."""
    results = iter(step([task for task in tasks if not isinstance(task, CellError)]))
    return [task if isinstance(task, CellError) else next(results) for task in tasks]
