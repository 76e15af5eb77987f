"""Beliefs about units, each joined to a mechanism: respond, update once, bound and attribute."""

from unitmech.laws.beliefs.base import Attribution, Belief, Bounds, Coupling, attribution_bounds
from unitmech.laws.beliefs.finite import FiniteTypes
from unitmech.laws.beliefs.fitted import Family, FittedBelief, Mechanism
from unitmech.laws.beliefs.importance import Sampling
from unitmech.laws.beliefs.linear import LinearBelief
from unitmech.laws.beliefs.nonlinear import NonlinearBelief

__all__ = [
    "Attribution",
    "Belief",
    "Bounds",
    "Coupling",
    "Family",
    "FiniteTypes",
    "FittedBelief",
    "LinearBelief",
    "Mechanism",
    "NonlinearBelief",
    "Sampling",
    "attribution_bounds",
]
