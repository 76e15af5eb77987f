"""Probabilities of causation. An outcome above the threshold is a success."""

from typing import Literal, NamedTuple, cast, get_args

import numpy as np
from numpy.typing import ArrayLike

from unitmech.errors import InputError, suggest
from unitmech.laws.base import Law
from unitmech.rows import Array

Coupling = Literal["shared", "independent", "rank_preserving"]
"""How one unit's event noise at two queries is joined: the same draw, two draws, or one rank."""


class Attribution(NamedTuple):
    """One value a unit. A probability that is conditional on an impossible event is NaN."""

    benefit: Array
    """Failure at the baseline, and success at the query."""
    necessity: Array
    """Failure at the baseline, given success at the query."""
    sufficiency: Array
    """Success at the query, given failure at the baseline."""

    @classmethod
    def of(cls, benefit: Array, before: Array, after: Array) -> "Attribution":
        """`before` and `after` are the chances of success at the baseline and at the query."""
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = [np.where(given > 0, benefit / given, np.nan) for given in (after, 1 - before)]
        return cls(benefit, *ratios)


class Bounds(NamedTuple):
    low: Attribution
    high: Attribution

    def clip(self, found: Attribution) -> Attribution:
        return Attribution(*map(np.clip, found, self.low, self.high))


def attribution_bounds(baseline: Law, query: Law, threshold: ArrayLike) -> Bounds:
    """The Fréchet bounds: all that the outcome's laws at two queries say of their joint law."""
    before, after = success(baseline, threshold), success(query, threshold)
    ends = np.maximum(after - before, 0), np.minimum(after, 1 - before)
    return Bounds(*(Attribution.of(benefit, before, after) for benefit in ends))


def success(law: Law, threshold: ArrayLike) -> Array:
    return (1 - law.cdf(threshold)).clip(0, 1)


def coupled_benefit(before: Array, after: Array, coupling: Coupling) -> Array:
    """The chance of benefit in one known state, whose outcomes rise with the event noise.

    There, to share the noise is to preserve the rank.
    """
    return (1 - before) * after if coupling == "independent" else np.maximum(after - before, 0)


def declared(coupling: str | None) -> Coupling:
    choices = get_args(Coupling)
    if coupling is None:
        raise InputError(
            "the laws at two queries do not determine an attribution. Declare a coupling of the "
            f"event noise (coupling={', '.join(map(repr, choices))}), or ask for `bounds`."
        )
    if coupling not in choices:
        raise InputError(f"unknown coupling {coupling!r}. {suggest(str(coupling), choices)}")
    return cast(Coupling, coupling)
