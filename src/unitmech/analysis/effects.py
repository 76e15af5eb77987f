"""What the analyses of arms and of doses share: their options, their estimates and their lines."""

import math
from typing import Any, NamedTuple, Self

from unitmech import __version__
from unitmech.analysis.variables import Variables
from unitmech.methods.inference import Estimates, TwoMeans
from unitmech.schema import Schema

_TITLE = 32
_SHOWN_SUBGROUPS = 6


class Options(NamedTuple):
    """`file` is the table's name. `control` and `treated` are labels, as the user typed them."""

    file: str
    seed: int = 0
    estimand: str = "mean"
    splits: int | None = None
    control: str | None = None
    treated: str | None = None


class Effect(Schema):
    """`low` and `high` end a 95% interval."""

    estimate: float
    standard_error: float
    low: float
    high: float

    @classmethod
    def of(cls, estimate: Estimates | TwoMeans, unit: float = 1.0, **more: object) -> Self:
        value, low, high = estimate.bounds().ravel() * unit
        error = estimate.error.item() * unit
        return cls(estimate=value, standard_error=error, low=low, high=high, **more)


class Level(Schema):
    """`effect` is None where an arm has too few rows."""

    label: str
    rows: int
    effect: Effect | None


class Breakdown(Schema):
    """The average effect at each level of a column. `p_value` tests that they are all equal."""

    column: str
    levels: list[Level]
    p_value: float | None = None


class Analysis(Schema):
    file: str
    seed: int
    version: str
    treatment: str
    outcome: str
    estimand: str
    """`mean`, `probability` or `location`."""
    event: str | None
    """For an outcome of two words, the one whose probability is meant."""
    covariates: list[str]
    cluster: str | None
    clusters: int | None
    weights: str | None
    notes: list[str]
    warnings: list[str]

    @staticmethod
    def about(variables: Variables, options: Options) -> dict[str, Any]:
        """The fields that do not depend on the fit."""
        cluster, weights = variables.cluster, variables.weights
        return {
            "file": options.file,
            "seed": options.seed,
            "version": __version__,
            "treatment": variables.treatment.name,
            "outcome": variables.outcome.name,
            "covariates": variables.covariates,
            "cluster": None if cluster is None else cluster.name,
            "clusters": None if cluster is None else cluster.nunique(),
            "weights": None if weights is None else weights.name,
            "notes": [*variables.notes, variables.adjustment],
        }

    @property
    def quantity(self) -> str:
        event = f" being {self.event!r}" if self.event else ""
        name = "location (Huber's)" if self.estimand == "location" else self.estimand
        return f"the {name} of {self.outcome!r}{event}"

    @property
    def design(self) -> str:
        """A clause for the end of a sentence."""
        weights = f", weighted by {self.weights!r}" if self.weights else ""
        return weights + (
            f", in {self.clusters:,} clusters of {self.cluster!r}" if self.cluster else ""
        )

    @property
    def headline(self) -> str:
        return "Effect on the location" if self.estimand == "location" else "Average effect"


def line(title: str, value: str, error: str = "", interval: str = "") -> str:
    return f"  {title:{_TITLE}} {value:>11} {error:>11}   {interval}".rstrip()


def heading(title: str) -> str:
    return f"{title:{_TITLE + 2}}{'Estimate':>12}{'Std. error':>12}   95% interval"


def effect_line(title: str, effect: Effect) -> str:
    figures = effect.estimate, effect.standard_error, effect.low, effect.high
    value, error, low, high = (rounded(figure, effect) for figure in figures)
    return line(title, value, error, f"[{low}, {high}]")


def breakdown_lines(breakdown: Breakdown) -> list[str]:
    """The largest levels, so that the summary keeps to a screen."""
    shown = sorted(breakdown.levels, key=lambda level: -level.rows)[:_SHOWN_SUBGROUPS]
    test = "" if breakdown.p_value is None else f" (all equal: {p_text(breakdown.p_value)})"
    lines = [f"  By {breakdown.column!r}{test}:"]
    for level in (level for level in breakdown.levels if level in shown):
        title = f"  {level.label} ({level.rows:,} rows)"
        lines.append(effect_line(title, level.effect) if level.effect else line(title, "too few"))
    hidden = len(breakdown.levels) - len(shown)
    return lines + [f"    --json and --report give {hidden} more."] * (hidden > 0)


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def rounded(value: float, effect: Effect) -> str:
    """To three digits of the interval's width."""
    width = effect.high - effect.low
    decimals = min(12, max(0, 2 - math.floor(math.log10(width)))) if width > 0 else 3
    if not 1e-9 < max(abs(effect.low), abs(effect.high)) < 1e15:
        return f"{value:.4g}"
    return f"{value:,.{decimals}f}"
