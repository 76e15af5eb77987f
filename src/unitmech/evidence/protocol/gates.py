"""Gates as a protocol declares them, before any run."""

from abc import abstractmethod
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, PositiveFloat, field_validator, model_validator

from unitmech.schema import Schema, each_once

Level = Annotated[float, Field(ge=0, le=1)]
Aggregate = Literal["mean", "median", "geometric_mean", "min", "max"]
Basis = Literal["statistical", "exact", "point_estimate"]


class Setting(NamedTuple):
    """Where learners are compared."""

    world: str
    corruption: str
    level: float


class _Gate(Schema):
    claim: str
    metric: str
    candidate: str
    corruption: str
    level: Level

    @abstractmethod
    def rivals(self) -> list[str]: ...

    def learners(self) -> list[str]:
        return [self.candidate, *self.rivals()]

    @property
    def basis(self) -> Basis:
        return "statistical"

    @property
    def is_statistical(self) -> bool:
        return self.basis == "statistical"

    @property
    def takes_logs(self) -> bool:
        return False


class _Margin(Schema):
    margin: PositiveFloat | None = None
    """How much worse the candidate may be. With it, the gate tests non-inferiority."""
    equivalence: bool = False
    """Whether it must also be no more than the margin better."""

    @model_validator(mode="after")
    def _has_margin(self) -> Self:
        if self.equivalence and self.margin is None:
            raise ValueError("equivalence: it needs a `margin`.")
        return self


class Control(Schema):
    """Where the candidate should have no advantage. What is left out is as in the gate."""

    world: str | None = None
    level: Level | None = None
    ceiling: Annotated[float, Field(gt=0, lt=1)] = 0.1


class Reference(Schema):
    """Where a second effect is measured. What is left out is as in the gate."""

    world: str | None = None
    corruption: str | None = None
    level: Level | None = None


class LogEffectGate(_Margin, _Gate):
    kind: Literal["log_effect"] = "log_effect"
    unit: Literal["seed"] = "seed"
    baseline: str | Annotated[list[str], Field(min_length=1), AfterValidator(each_once)]
    world: str
    control: Control | None = None
    relative_to: Reference | None = None
    """The gate then tests its own effect less the effect there."""

    @model_validator(mode="after")
    def _places_differ(self) -> Self:
        own, *others = self.settings()
        if self.control and others[0] == own:
            raise ValueError("control: name a world or a level other than the gate's own.")
        if self.relative_to and others[-1] == own:
            raise ValueError(
                "relative_to: name a world, corruption or level other than the gate's own."
            )
        return self

    @property
    def takes_logs(self) -> bool:
        return True

    def rivals(self) -> list[str]:
        return [self.baseline] if isinstance(self.baseline, str) else self.baseline

    def settings(self) -> list[Setting]:
        """The gate's own setting, then its control's, then its reference's."""
        own = Setting(self.world, self.corruption, self.level)
        others = (place for place in (self.control, self.relative_to) if place)
        changes = (place.model_dump(exclude={"ceiling"}, exclude_none=True) for place in others)
        return [own, *(own._replace(**change) for change in changes)]


class _GateOverWorlds(_Gate):
    worlds: Annotated[list[str], Field(min_length=1), AfterValidator(each_once)]

    def settings(self) -> list[Setting]:
        return [Setting(world, self.corruption, self.level) for world in self.worlds]


class DatasetGate(_Margin, _GateOverWorlds):
    kind: Literal["dataset"] = "dataset"
    unit: Literal["dataset"] = "dataset"
    baseline: list[str] = Field(min_length=1)
    contrasts: Annotated[list[Literal["gap", "degradation"]], Field(min_length=1)] = ["gap"]
    clean: str = "clean"
    """The corruption whose level 0 the degradation is measured from."""

    @field_validator("baseline", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _can_degrade(self) -> Self:
        if "degradation" in self.contrasts and self.level == 0:
            raise ValueError("contrasts: nothing degrades at level 0. Keep only `gap`.")
        return self

    def rivals(self) -> list[str]:
        return self.baseline

    def settings(self) -> list[Setting]:
        clean = self.worlds if "degradation" in self.contrasts else []
        return [*super().settings(), *(Setting(world, self.clean, 0.0) for world in clean)]


class CheckGate(_GateOverWorlds):
    kind: Literal["check"] = "check"
    unit: Literal["seed", "dataset"] = "seed"
    aggregate: Aggregate = "mean"
    within_world: Aggregate | None = None
    """Taken over each world's seeds first, which makes the data set the unit of analysis."""
    against: list[str] = []
    """The value becomes a ratio, which must hold against each of these learners."""
    low: float | None = None
    high: float | None = None
    exact: bool = False
    """An identity or a contract, which every cell must meet. It has no sampling error."""

    @model_validator(mode="before")
    @classmethod
    def _unit_follows(cls, raw: object) -> object:
        if isinstance(raw, dict) and raw.get("within_world"):
            return {"unit": "dataset", **raw}
        return raw

    @model_validator(mode="after")
    def _is_a_test(self) -> Self:
        if self.low is None and self.high is None:
            raise ValueError("a check needs `low`, `high` or both.")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError("`low` is above `high`, so the gate cannot pass.")
        if (self.unit == "dataset") != (self.within_world is not None):
            raise ValueError("unit: it is `dataset` exactly when `within_world` is set.")
        return self

    @property
    def basis(self) -> Basis:
        """An extreme has no confidence bound, so no new lock takes one unless it is exact."""
        if self.exact:
            return "exact"
        extreme = {self.aggregate, self.within_world} & {"min", "max"}
        return "point_estimate" if extreme else "statistical"

    @property
    def takes_logs(self) -> bool:
        return "geometric_mean" in (self.aggregate, self.within_world)

    def rivals(self) -> list[str]:
        return self.against


Gate = Annotated[LogEffectGate | DatasetGate | CheckGate, Field(discriminator="kind")]
