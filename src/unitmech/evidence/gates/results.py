"""What a gate found. A figure that the cells cannot give is None."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from unitmech.evidence.measurements import Measurements
from unitmech.evidence.protocol.gates import Basis
from unitmech.registry import Better, Replicates
from unitmech.schema import Schema

Verdict = Literal["confirmed", "not_confirmed", "incomplete", "invalid"]

# A claim needs all of its gates, so it takes the first of these that any has.
_PRECEDENCE: tuple[Verdict, ...] = ("invalid", "not_confirmed", "incomplete", "confirmed")


class AgainstRival(Schema):
    """A gate's figures against one of several rivals."""

    held: bool
    mean: float | None
    ci_low: float | None
    ci_high: float | None


class _Result(Schema):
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
    basis: Basis = "statistical"
    alpha: float = 0.05
    ci_low: float | None = None
    ci_high: float | None = None
    better: Better | None = None
    """None under gate version 1, which took lower to be better."""
    replicates: Replicates | None = None
    """What the test took the seeds to be. None where they are not its units, and in version 1."""
    test_share: float | None = None
    """The share of a table that each of its resplits tests on."""
    repeats: int = 0
    """Units that only repeat another. `n` leaves them out."""
    best: str | None = None
    """The rival that the figures are against: of several, the hardest."""
    comparisons: dict[str, AgainstRival] = {}
    """Filled where there are several."""


class _TestResult(_Result):
    wins: int = 0
    ties: int = 0
    sign_p: float | None = None


class LogEffectResult(_TestResult):
    """Effects are logs of the two learners' ratio, one a seed. Positive favours the candidate."""

    kind: Literal["log_effect"] = "log_effect"
    effects: list[float] = []
    bound_low: float | None = None
    bound_high: float | None = None
    """One-sided bounds for the mean, which allow for skewness."""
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


class CheckResult(_Result):
    """`mean` is the checked value: the candidate's aggregate, or its ratio to that of `best`.

    `ci_low` and `ci_high` are its one-sided confidence bounds, or an exact check's extreme cells.
    """

    kind: Literal["check"] = "check"
    basis: Basis = "point_estimate"
    aggregates: dict[str, float] = {}


GateResult = Annotated[LogEffectResult | DatasetResult | CheckResult, Field(discriminator="kind")]


def claim_verdict(results: Iterable[GateResult]) -> Verdict:
    """The one verdict of a claim's gates."""
    return min((result.verdict for result in results), key=_PRECEDENCE.index)


class Power(Schema):
    """The chances of one gate, with all of its conditions. `note` says what is not known."""

    claim: str
    power: float | None = None
    """Its chance to confirm, were the development run's effects the true ones."""
    false_rate: float | None = None
    """Its chance to confirm with no true effect."""
    seeds_needed: int | None = None
    """Seeds that give 80% power, if any number up to the limit does."""
    assurance: float | None = None
    """Its chance to confirm, averaged over what the development run leaves uncertain."""
    seeds_assured: int | None = None
    """Seeds that give 80% assurance."""
    effect_low: float | None = None
    effect_high: float | None = None
    effect: float | None = None
    spread: float | None = None
    run: str | None = None
    """The development run that gave the effect and the spread."""
    note: str = ""


class Judged(Schema):
    """`gates` holds one result for each of the design's gates, in order."""

    measurements: Measurements
    gates: list[GateResult]
