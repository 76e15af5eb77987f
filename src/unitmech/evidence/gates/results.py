"""What a gate found. A figure that the cells cannot give is None."""

from typing import Annotated, Literal

from pydantic import Field

from unitmech.evidence.measurements import Measurements
from unitmech.schema import Schema

Verdict = Literal["confirmed", "not_confirmed", "incomplete", "invalid"]


class Result(Schema):
    claim: str
    verdict: Verdict
    diagnostic: bool
    """True below the confirmatory tier, where no verdict supports a claim."""
    unit: Literal["seed", "dataset"]
    reason: str = ""
    """Why the verdict is `incomplete` or `invalid`."""
    conditions: dict[str, bool] = {}
    n: int = 0
    """The number of units of analysis."""
    mean: float | None = None
    """The gate's headline figure, which a reproduction must match."""
    scale: float = 1.0
    """The size of which a reproduction's tolerance is a share."""


class _TestResult(Result):
    alpha: float = 0.05
    ci_low: float | None = None
    ci_high: float | None = None
    wins: int = 0
    ties: int = 0
    sign_p: float | None = None


class LogEffectResult(_TestResult):
    """Effects are log(baseline's error / candidate's), one a seed, in the design's order."""

    kind: Literal["log_effect"] = "log_effect"
    effects: list[float] = []
    largest_effect: float | None = None
    """The largest share of the baseline's error saved that the interval still allows."""
    control_effects: list[float] = []
    control_upper: float | None = None
    """The same share in the control, which the ceiling bounds."""


class Contrast(Schema):
    """Candidate minus baseline: the median over data sets of each one's median over seeds."""

    median: float
    ci_low: float
    ci_high: float
    by_world: dict[str, float]


class DatasetResult(_TestResult):
    """`mean` and the interval are those of the gate's first contrast."""

    kind: Literal["dataset"] = "dataset"
    contrasts: dict[str, Contrast] = {}
    pair_wins: int = 0
    pairs: int = 0


class CheckResult(Result):
    """`mean` is the checked value: the candidate's aggregate, or its ratio to that of `best`."""

    kind: Literal["check"] = "check"
    aggregates: dict[str, float] = {}
    best: str | None = None


GateResult = Annotated[LogEffectResult | DatasetResult | CheckResult, Field(discriminator="kind")]


class Power(Schema):
    """The chances of one gate, with all of its conditions. `note` says what is not known."""

    claim: str
    power: float | None = None
    """Its chance to confirm, were the development run's effects the true ones."""
    false_rate: float | None = None
    """Its chance to confirm with no true effect."""
    seeds_needed: int | None = None
    """The fewest seeds, up to 50, that give 80% power."""
    effect: float | None = None
    spread: float | None = None
    run: str | None = None
    """The development run that gave the effect and the spread."""
    note: str = ""


class Judged(Schema):
    """`gates` holds one result for each of the design's gates, in order."""

    measurements: Measurements
    gates: list[GateResult]
