"""Bayes' rule over known types, and attribution under a declared coupling."""

import numpy as np
from pydantic import Field

from unitmech.laws import stack
from unitmech.laws.beliefs import Coupling, FiniteTypes, Sampling
from unitmech.learners.base import Prediction
from unitmech.learners.calculation import Calculation
from unitmech.rows import Array, Rows


class BayesTypes(Calculation):
    world = "finite_types"
    known_key = "likelihood"

    coupling: Coupling
    particles: int = Field(16_384, ge=2, le=100_000)

    def calculate(self, rows: Rows, grid: Array, seed: int) -> Prediction:
        known, factual, (baseline, query) = rows.known, rows.query[:, 0], grid
        belief = FiniteTypes.abduct(
            known["prior"][0],
            known["likelihood"],
            known["outcomes"][0],
            known["events"][0],
            Sampling(particles=self.particles, seed=seed),
        )
        laws, bounds = stack([*map(belief.respond, grid)]), belief.bounds(baseline, query, 0.5)
        extras = {
            "posterior": belief.weights,
            "exact_update": belief.update(factual, rows.y).weights,
            "sampled_update": belief.update_by_sampling(factual, rows.y).weights,
            "law": laws.mean(),
            "attribution": np.array(belief.attribute(baseline, query, 0.5, self.coupling)),
            "bounds": np.array(bounds),
        }
        return Prediction(belief.respond(factual), laws, extras)
