"""The unit regressor's belief as one bilinear belief, which can be updated and can attribute.

The members' coordinates stand side by side. The members give only the share of the spread that
each coordinate and the noise hold at a query; the centre and the size are the calibrated law's.
"""

from dataclasses import dataclass, replace
from functools import partial
from numbers import Real

import numpy as np

from unitmech.errors import InputError
from unitmech.laws import Law, Mixture, Stable, StudentT
from unitmech.laws.beliefs import LinearBelief, Sampling, StateBelief
from unitmech.laws.beliefs.student import StudentBelief
from unitmech.laws.propagation import Affine
from unitmech.methods.regression.belief import Belief
from unitmech.rows import Array
from unitmech.training.inference import infer


def state_belief(belief: Belief, sampling: Sampling, event_share: float | None) -> StateBelief:
    """`event_share` replaces the fitted share of scale ** alpha that is event noise."""
    mechanism, scale = belief.mechanism, belief.coordinates.get("scale")
    if event_share is not None:
        if not isinstance(event_share, Real) or not 0 < event_share <= 1:
            raise InputError(f"event_share must be above 0 and at most 1, not {event_share!r}.")
        if scale is None and event_share < 1:
            raise InputError("a point belief's spread is all event noise. Use another `abduction`.")
    if scale is None or not mechanism.outcome.spread:
        return _Settled(belief, sampling=sampling)
    alpha = mechanism.ensemble.model.core.mechanism.alpha
    standard = Stable(np.zeros(scale.shape).reshape(len(scale), -1), 1, alpha)
    linear = LinearBelief(standard, partial(_terms, belief, event_share), sampling=sampling)
    if alpha == 1:
        return linear
    return StudentBelief(linear, mechanism.calibration.freedom, sampling=sampling)


def _terms(belief: Belief, event_share: float | None, query: Array) -> Affine:
    ensemble, law = belief.mechanism.ensemble, belief.respond(query)
    bilinear = ensemble.model.core.mechanism
    (loadings,) = infer(
        lambda weights, batch: bilinear.coefficients(weights, batch["query"])[1:],
        ensemble.weights,
        {"query": belief.mechanism.query.linear(query)},
    )
    spread = (loadings * belief.coordinates["scale"]).reshape(len(query), -1).astype(float)
    alpha = bilinear.alpha
    own = (abs(spread) ** alpha).sum(1) + np.finfo(float).tiny
    noise = (bilinear.noise(ensemble.weights).numpy() ** alpha).sum()
    share = noise / (own + noise) if event_share is None else event_share
    assert isinstance(law, StudentT)
    # A Cauchy law cannot be the calibrated Student-t, so it takes that law's quartiles.
    size = law.scale / np.sqrt(2) if alpha == 2 else law.quantile(0.75) - law.location
    factor = size * ((1 - share) / own) ** (1 / alpha)
    return Affine(law.location, spread * factor[:, None], size * share ** (1 / alpha))


@dataclass(frozen=True, eq=False)
class _Settled(StateBelief):
    """A belief with no spread of its own, which no outcome can move."""

    belief: Belief

    def __len__(self) -> int:
        return len(self.belief.offset)

    def respond(self, query: Array) -> Law:
        return self.belief.respond(query)

    def by_state(self, query: Array) -> Mixture:
        return Mixture(self.respond(query)[:, None], 1)

    def _condition(self, query: Array, outcome: Array) -> StateBelief:
        return replace(self, updated=True)
