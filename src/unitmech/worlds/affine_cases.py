"""Random bilinear mechanisms and beliefs, one a unit, with the exact values that they imply."""

import numpy as np
from pydantic import Field

from unitmech.laws import Stable
from unitmech.laws.propagation import Affine, bilinear_terms, propagate
from unitmech.rows import Array, PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, World

# The largest absolute second and third derivatives of tanh.
_CURVATURE, _TWIST = 4 / 3**1.5, 2.0


class AffineCases(World):
    """Every parameter is public, in `known`. What is sealed is the exact answer to each check.

    A case also has a small tanh network, and a point `step` at which to approximate it.
    """

    kind = "check"

    alpha: float = Field(1.0, ge=0.1, le=2)
    cases: int = Field(12, ge=1, le=1000)
    coordinates: int = Field(3, ge=1, le=32)
    features: int = Field(2, ge=1, le=32)

    @property
    def has_oracle(self) -> bool:
        return True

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
