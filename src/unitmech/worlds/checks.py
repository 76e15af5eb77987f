"""Worlds whose parameters are public, and whose sealed truth is the exact answer to each check."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from unitmech.laws import Mixture, Point, Stable
from unitmech.laws.beliefs import Coupling
from unitmech.laws.propagation import Affine, bilinear_terms, propagate
from unitmech.rows import Array, PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, World

Chance = Annotated[float, Field(gt=0, lt=1)]
Outcomes = tuple[Literal[0, 1], ...]


class FiniteTypesWorld(World):
    """A worked example: a few types of unit, one marker, one binary action and a binary outcome.

    `outcomes` gives each type's outcome without and with the action, in equally likely events.

    All but `coupling` is public, and the rows do not depend on it. The sealed values come from
    summing the joint table of type, marker and both outcomes, with none of the beliefs' code.
    """

    kind = "check"
    has_oracle = True

    coupling: Coupling = "shared"
    prior: tuple[Chance, ...] = (0.3, 0.5, 0.2)
    marker: tuple[Chance, ...] = (0.8, 0.3, 0.5)
    """Each type's chance of showing the marker."""
    outcomes: tuple[tuple[Outcomes, Outcomes], ...] = (
        ((0, 0, 0, 1), (1, 1, 1, 0)),
        ((0, 0, 1, 1), (0, 1, 0, 1)),
        ((1, 1, 1, 0), (1, 1, 1, 1)),
    )
    units: int = Field(64, ge=1, le=10_000)

    @model_validator(mode="after")
    def _one_table(self) -> Self:
        lengths = {len(row) for pair in self.outcomes for row in pair}
        if not len(self.prior) == len(self.marker) == len(self.outcomes) or len(lengths) != 1:
            raise ValueError("give `prior`, `marker` and equally long `outcomes` for each type.")
        if 0 in lengths or abs(sum(self.prior) - 1) > 1e-9:
            raise ValueError("`prior` must sum to 1, and `outcomes` needs an event.")
        return self

    def draw(self, seed: int, folders: Folders) -> Draw:
        rng, table = np.random.default_rng(seed), np.array(self.outcomes)
        events = table.shape[-1]
        kind = rng.choice(len(table), self.units, p=self.prior)
        marked = (rng.random(self.units) < np.take(self.marker, kind)).astype(int)
        action = rng.integers(2, size=self.units)
        outcome = table[kind, action, rng.integers(events, size=self.units)]

        shared = {
            "prior": np.array(self.prior),
            "outcomes": table,
            "events": np.full(events, 1 / events),
        }
        known = {name: np.stack([part] * self.units) for name, part in shared.items()}
        known["likelihood"] = self._likelihood()[marked]
        rows = Rows(marked[:, None] * 1.0, action[:, None] * 1.0, outcome * 1.0, known)
        truth = self._truth(self._joint()[marked], action, outcome)
        return Draw(PublicRows(rows, rows, rows, np.array([[0.0], [1.0]])), truth)

    def _likelihood(self) -> Array:
        return np.array([np.subtract(1, self.marker), self.marker])

    def _joint(self) -> Array:
        """Probabilities of (marker, type, outcome without the action, outcome with it)."""
        table = np.array(self.outcomes)
        if self.coupling == "rank_preserving":
            table = np.sort(table)
        events = table.shape[-1]
        apart = self.coupling == "independent"
        pairs = np.ones((events, events)) / events**2 if apart else np.eye(events) / events
        before, after = np.eye(2)[table.swapaxes(0, 1)]
        return np.einsum(
            "t,mt,ef,tea,tfb->mtab", self.prior, self._likelihood(), pairs, before, after
        )

    def _truth(self, joint: Array, action: Array, outcome: Array) -> SealedTruth:
        joint = joint / joint.sum((1, 2, 3), keepdims=True)
        by_action = np.stack([joint.sum(3), joint.sum(2)], axis=1)
        seen = by_action[np.arange(len(joint)), action, :, outcome]
        pair, laws = joint.sum(1), by_action.sum(2)
        benefit, updated = pair[:, 0, 1], seen / seen.sum(1, keepdims=True)
        extras = {
            "posterior": joint.sum((2, 3)),
            "exact_update": updated,
            "sampled_update": updated,
            "law": laws[..., 1],
            "attribution": benefit / np.array([pair.sum((1, 2)), laws[:, 1, 1], laws[:, 0, 0]]),
        }
        grid = Mixture(Point(np.broadcast_to([0.0, 1.0], laws.shape)), laws)
        return SealedTruth(outcome * 1.0, grid, extras=extras)


# The largest absolute second and third derivatives of tanh.
_CURVATURE, _TWIST = 4 / 3**1.5, 2.0


class AffineCases(World):
    """Random bilinear mechanisms and beliefs, one a unit, with the exact values that they imply.

    Every parameter is public, in `known`. What is sealed is the exact answer to each check.

    A case also has a small tanh network, and a point `step` at which to approximate it.
    """

    kind = "check"
    has_oracle = True

    alpha: float = Field(1.0, ge=0.1, le=2)
    cases: int = Field(12, ge=1, le=1000)
    coordinates: int = Field(3, ge=1, le=32)
    features: int = Field(2, ge=1, le=32)

    @property
    def heavy_tailed(self) -> bool:
        return self.alpha <= 1

    def draw(self, seed: int, folders: Folders) -> Draw:
        rng = np.random.default_rng(seed)
        known = self._parameters(rng)
        query, grid = np.split(rng.normal(size=(self.cases + 1, self.features)), [self.cases])
        state = Stable(known["location"], known["scale"], self.alpha)
        factual, other = (bilinear_terms(known["matrix"], known["noise"], x) for x in (query, grid))
        law = propagate(state, factual)
        # Central outcomes only: a sampled update refuses what its belief can hardly explain.
        outcome = law.location + law.scale * rng.uniform(-3, 3, self.cases)

        extras = _identities(known, query, law)
        if self.alpha == 2:
            moments = _conditioned(state, factual, other, outcome)
            for name in ("exact_update", "sampled_update"):
                extras |= {name: moments, f"{name}_unit": moments[1]}
        rows = Rows(known["location"], query, outcome, known)
        truth = SealedTruth(outcome, propagate(state, other)[:, None], extras=extras)
        return Draw(PublicRows(rows, rows, rows, grid), truth)

    def _parameters(self, rng: np.random.Generator) -> dict[str, Array]:
        cases, inputs, ridges = self.cases, self.coordinates + self.features, 2
        return {
            "alpha": np.full(cases, self.alpha),
            "location": rng.normal(size=(cases, self.coordinates)),
            "scale": rng.uniform(0.2, 1, (cases, self.coordinates)),
            "matrix": rng.normal(size=(cases, 1 + self.coordinates, 1 + self.features)),
            "noise": rng.uniform(0.3, 1, cases),
            "directions": rng.normal(size=(cases, ridges, inputs)),
            "offsets": rng.normal(size=(cases, ridges)),
            "heights": rng.normal(size=(cases, ridges)),
            "step": rng.normal(size=(cases, inputs)) * np.geomspace(0.01, 1, cases)[:, None],
        }


def _identities(known: dict[str, Array], query: Array, law: Stable) -> dict[str, Array]:
    # The intercept and the slopes in the query, each affine in the state.
    matrix = known["matrix"]
    varying = matrix[:, 0] + np.einsum("uc,ucf->uf", known["location"], matrix[:, 1:])
    at_query = varying[:, 0] + (varying[:, 1:] * query).sum(1)
    parameters = np.array(law.arrays())
    return {
        "quartiles": law.quantile([[0.25], [0.5], [0.75]]),
        "quartiles_unit": law.scale,
        "closed_form": parameters,
        "bilinear_form": at_query,
        "recoded": parameters,
        "varying_coefficients": np.column_stack([varying, at_query]),
        "largest_score": np.ones(len(query)),
        "best_parameters": parameters,
        "best_parameters_unit": law.scale,
        "remainder_bound": _remainder_bound(known),
    }


def _remainder_bound(known: dict[str, Array]) -> Array:
    """Taylor's bound on dropping all but the constant, linear and state-by-query terms."""
    moves = known["directions"] * known["step"][:, None]
    state, query = (abs(part.sum(-1)) for part in np.split(moves, [known["scale"].shape[1]], -1))
    each = _CURVATURE * (state**2 + query**2) + _TWIST * state * query * (state + query)
    return (abs(known["heights"]) * each).sum(1) / 2


def _conditioned(state: Stable, factual: Affine, other: Affine, outcome: Array) -> Array:
    """The mean and deviation of a new response, from the state's posterior precision matrix."""
    precision, seen = 1 / state.variance(), factual.loadings
    noise = 2 * np.asarray(factual.noise) ** 2
    gained = np.einsum("ui,uj,u->uij", seen, seen, 1 / noise)
    covariance = np.linalg.inv(precision[..., None] * np.eye(seen.shape[1]) + gained)
    pull = precision * state.location + seen * ((outcome - factual.intercept) / noise)[:, None]
    variance = np.einsum("ui,uij,uj->u", other.loadings, covariance, other.loadings) + noise
    return np.array([other.centre(np.einsum("uij,uj->ui", covariance, pull)), np.sqrt(variance)])
