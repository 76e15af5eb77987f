"""The base of learners that rest on a cross-fitted model of a binary treatment's effect."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field, field_validator

from unitmech.errors import CellError
from unitmech.learners.base import Predictor, StackedLearner, Task
from unitmech.training.budget import Budget

if TYPE_CHECKING:
    from unitmech.methods.binary.model import EffectModel

Kind = Literal["terms", "index", "network"]


class EffectLearner(StackedLearner, ABC):
    """Training and validation rows are pooled, since every row is held out once."""

    columns: ClassVar[tuple[str, ...]] = ("unsupported",)

    readers: tuple[Kind, ...] = ("terms", "index", "network")
    folds: int = Field(5, ge=2, le=10)
    propensity: Literal["auto", "estimated", "constant"] = "auto"
    """`auto` takes the rows' known `propensity` if they have one, and estimates it otherwise."""
    estimand: Literal["auto", "mean"] = "auto"
    """`auto` turns from means to locations if the noise is heavy-tailed on both sides."""
    budget: Budget = Budget(epochs=60, learning_rate=0.03, weight_decay=0, schedule="cosine")
    """The network reader's. Its penalties take the place of weight decay."""

    @field_validator("readers")
    @classmethod
    def _cannot_all_diverge(cls, readers: tuple[Kind, ...]) -> tuple[Kind, ...]:
        if not set(readers) - {"network"}:
            raise ValueError("name `terms` or `index`, with or without `network`.")
        return readers

    @abstractmethod
    def predictor(self, model: "EffectModel", task: Task) -> Predictor: ...

    def fit_many(
        self, tasks: Sequence[Task], device: str, names: Sequence[str] = ()
    ) -> Iterator[Predictor | CellError]:
        """`names` are those of the evidence's columns, for messages."""
        from unitmech.methods.binary.fit import fit_effects

        for task, model in zip(tasks, fit_effects(self, tasks, device, names), strict=True):
            yield model if isinstance(model, CellError) else self.predictor(model, task)
