"""Learners that rest on a cross-fitted model of a binary treatment's effect."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from unitmech.errors import CellError
from unitmech.learners.base import StackedLearner
from unitmech.methods.base import Predictor, Task
from unitmech.training.budget import Budget

if TYPE_CHECKING:
    from unitmech.methods.binary.model import EffectModel

Kind = Literal["terms", "index", "network"]


class EffectLearner(StackedLearner, ABC):
    """Training and validation rows are pooled, since every row is held out once."""

    columns: ClassVar[tuple[str, ...]] = ("unsupported",)
    renamed_settings = {"readers": "regressions"}

    regressions: tuple[Kind, ...] = ("terms", "index", "network")
    """Those of the outcome that are stacked: stepwise, single-index and a network."""
    folds: int = Field(5, ge=2, le=10)
    propensity: Literal["auto", "estimated", "constant"] = "auto"
    """`auto` takes the rows' known `propensity` if they have one, and estimates it otherwise."""
    estimand: Literal["auto", "mean"] = "auto"
    """`auto` turns from means to locations if the noise is heavy-tailed on both sides."""
    budget: Budget = Budget(epochs=60, learning_rate=0.03, weight_decay=0, schedule="cosine")
    """The network's. Its penalties take the place of weight decay."""

    @field_validator("regressions")
    @classmethod
    def _cannot_all_diverge(cls, regressions: tuple[Kind, ...]) -> tuple[Kind, ...]:
        if not set(regressions) - {"network"}:
            raise ValueError("name `terms` or `index`, with or without `network`.")
        return regressions

    @abstractmethod
    def predictor(self, model: "EffectModel", task: Task) -> Predictor: ...

    def fit_many(
        self, tasks: Sequence[Task], device: str, names: Sequence[str] = ()
    ) -> Iterator[Predictor | CellError]:
        """`names` are those of the evidence's columns, for messages."""
        from unitmech.methods.binary.fit import Settings, fit_effects

        settings = Settings(
            self.regressions, self.folds, self.propensity, self.estimand, self.budget
        )
        for task, model in zip(tasks, fit_effects(tasks, settings, device, names), strict=True):
            yield model if isinstance(model, CellError) else self.predictor(model, task)


class UnitEffect(EffectLearner):
    """One belief about a unit's level and effect, answered at both arms."""

    def predictor(self, model: "EffectModel", task: Task) -> Predictor:
        return model


class DiscoCate(EffectLearner):
    """Belief-weighted, cross-fitted AIPW."""

    columns = (*EffectLearner.columns, "effective_size", "bandwidth", "log10_condition")

    route: Literal["neighbours", "inversion"] = "neighbours"
    abduction: Literal["gaussian", "cauchy"] = "gaussian"
    bandwidth: PositiveFloat | None = None
    """None chooses it by how well donors predict each other's scores."""
    inspected: PositiveInt = 16
    """How many test units' donor weights a prediction carries."""

    def predictor(self, model: "EffectModel", task: Task) -> Predictor:
        from unitmech.methods.binary.weighting import DonorModel, fit_route

        evidence = task.train.join(task.validation).evidence
        route = fit_route(model, evidence, self.route, self.abduction, self.bandwidth)
        return DonorModel(model, route, self.inspected)


class ForestWeights(EffectLearner):
    """DiscoCATE with a forest's weights over the training rows in place of a learned belief.

    It has DiscoCATE's nuisances and scores, so the two differ only in their weights.
    """

    needs = {"econml": "peers"}

    trees: int = Field(100, gt=0, multiple_of=4)
    per_query: bool = False
    """Feeds the arm to a regression forest, which breaks the rule to abduct once."""
    inspected: PositiveInt = 16

    def predictor(self, model: "EffectModel", task: Task) -> Predictor:
        from unitmech.methods.binary.forest import ForestModel

        rows, seed = task.train.join(task.validation), task.seed % 2**31
        return ForestModel(model, rows, self.trees, self.per_query, self.inspected, seed)
