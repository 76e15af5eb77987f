"""Learners that rest on a cross-fitted model of a binary treatment's effect."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, cast

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from unitmech.errors import CellError
from unitmech.learners.base import StackedLearner
from unitmech.learners.networks import Unit
from unitmech.methods.base import Predictor, Task, attempt
from unitmech.training.budget import Budget

if TYPE_CHECKING:
    from unitmech.methods.binary.averages import TreatmentModel
    from unitmech.methods.binary.model import EffectModel

Kind = Literal["terms", "index", "features", "network"]


class EffectLearner(StackedLearner, ABC):
    """Training and validation rows are pooled, since every row is held out once."""

    columns: ClassVar[tuple[str, ...]] = ("unsupported",)
    renamed_settings = {"readers": "regressions"}
    former_defaults = {
        "regressions": [["terms", "index", "network"]],
        "splits": [1],
        "estimand": ["auto"],
    }

    regressions: tuple[Kind, ...] = ("terms", "index", "features")
    """Those of the outcome that are stacked: stepwise, single-index, random features, a network."""
    folds: int = Field(5, ge=2, le=10)
    splits: int | None = Field(None, ge=1, le=100)
    """How many dealings of the folds are pooled. None pools more where one moves the average."""
    propensity: Literal["auto", "estimated", "constant"] = "auto"
    """`auto` takes the rows' known `propensity` if they have one, and estimates it otherwise."""
    estimand: Literal["mean", "location", "auto"] = "mean"
    """`location` is Huber's. `auto` turns to it if the noise is heavy-tailed on both sides."""
    budget: Budget = Budget(epochs=60, learning_rate=0.03, weight_decay=0, schedule="cosine")
    """The network's. Its penalties take the place of weight decay."""

    @field_validator("regressions")
    @classmethod
    def _cannot_all_diverge(cls, regressions: tuple[Kind, ...]) -> tuple[Kind, ...]:
        if not set(regressions) - {"network"}:
            raise ValueError("name another regression beside `network`.")
        return regressions

    @abstractmethod
    def predictor(self, model: "EffectModel", task: Task) -> Predictor: ...

    def fit_arms(
        self, tasks: Sequence[Task], device: str, names: Sequence[str] = ()
    ) -> Iterator["TreatmentModel | CellError"]:
        """For any number of arms. `names` are those of the covariates, for messages."""
        from unitmech.methods.binary.fit import EffectSettings, fit_effects

        settings = EffectSettings(*(getattr(self, name) for name in EffectSettings._fields))
        return fit_effects(tasks, settings, device, names)

    def fit_many(self, tasks: Sequence[Task], device: str) -> Iterator[Predictor | CellError]:
        for task, model in zip(tasks, self.fit_arms(tasks, device), strict=True):
            if isinstance(model, CellError):
                yield model
            elif len(model.contrasts) > 1:
                yield CellError("this learner needs a treatment that is 0 or 1 in every row.")
            else:
                yield attempt(self.predictor, model.contrasts[0], task)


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


class UnitBeliefWeights(EffectLearner):
    """DiscoCATE with the beliefs of a Cauchy unit model, as its authors describe it.

    It has DiscoCATE's nuisances and scores, so the two differ only in their weights.
    """

    columns = (*EffectLearner.columns, "effective_size", "bandwidth")

    network: Unit = Unit()
    constant_scale: bool = False
    """Gives all beliefs one scale, so that only their locations set the weights."""
    inspected: PositiveInt = 16

    @field_validator("network")
    @classmethod
    def _is_cauchy(cls, network: Unit) -> Unit:
        if (network.abduction, network.query, network.linkage_aware) != ("cauchy", "world", False):
            raise ValueError("leave its `abduction`, `query` and `linkage_aware` out.")
        return network

    def predictor(self, model: "EffectModel", task: Task) -> Predictor:
        from unitmech.methods.binary.unit_beliefs import BeliefWeighted, fold_tasks
        from unitmech.methods.networks.unit import UnitPredictor

        rows, networks = task.train.join(task.validation), []
        for result in self.network.fit_many(fold_tasks(rows, model.fold, task.seed), "cpu"):
            if isinstance(result, CellError):
                raise result
            networks.append(cast(UnitPredictor, result))
        return BeliefWeighted(model, networks, rows.evidence, self.constant_scale, self.inspected)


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
