"""Beliefs about units' states, each joined to a mechanism: respond, update once, attribute."""

from unitmech.laws.beliefs.attribution import Attribution, Bounds, Coupling, attribution_bounds
from unitmech.laws.beliefs.base import StateBelief
from unitmech.laws.beliefs.finite import FiniteTypes
from unitmech.laws.beliefs.importance import Sampling
from unitmech.laws.beliefs.linear import LinearBelief
from unitmech.laws.beliefs.nonlinear import NonlinearBelief

__all__ = [
    "Attribution",
    "Bounds",
    "Coupling",
    "FiniteTypes",
    "LinearBelief",
    "NonlinearBelief",
    "Sampling",
    "StateBelief",
    "attribution_bounds",
]
