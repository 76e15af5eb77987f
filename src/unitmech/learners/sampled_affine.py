"""Answers by sampling what a known bilinear model also gives in closed form."""

from functools import partial

import numpy as np
from pydantic import Field

from unitmech.laws import Stable
from unitmech.laws.beliefs import LinearBelief, NonlinearBelief, Sampling
from unitmech.laws.propagation import bilinear_terms
from unitmech.learners.base import Prediction
from unitmech.learners.calculation import Calculation
from unitmech.rows import Array, Rows


def known_belief(rows: Rows) -> LinearBelief:
    """The belief that the rows of an `affine_cases` world publish."""
    known = rows.known
    state = Stable(known["location"], known["scale"], known["alpha"][0])
    return LinearBelief(state, partial(bilinear_terms, known["matrix"], known["noise"]))


class SampledAffine(Calculation):
    """Quartiles of drawn outcomes and, for a Gaussian belief, the update by both routes."""

    world = "affine_cases"
    known_key = "matrix"

    draws: int = Field(400_000, ge=4, le=10_000_000)
    particles: int = Field(32_768, ge=2, le=100_000)

    def calculate(self, rows: Rows, grid: Array, seed: int) -> Prediction:
        belief = known_belief(rows)
        width, alpha = 1 + belief.state.shape[1], belief.state.alpha
        standard = Stable(np.zeros(width), 1, alpha).sample(self.draws, seed)
        # Each case has a mechanism of its own, where a belief's units share one.
        cases = [rows.take(slice(unit, unit + 1)) for unit in range(len(rows))]
        found = [{"quartiles": _quartiles(case, standard)} for case in cases]
        if alpha == 2:
            for case, entry in zip(cases, found, strict=True):
                entry |= self._updates(case, grid, seed)
        extras = {name: np.column_stack([entry[name] for entry in found]) for name in found[0]}
        return Prediction(belief.respond(rows.query), belief.respond(grid)[:, None], extras)

    def _updates(self, case: Rows, query: Array, seed: int) -> dict[str, Array]:
        """The mean and the deviation of the response to `query` after each kind of update."""
        exact, sampling = known_belief(case), Sampling(particles=self.particles, seed=seed)
        sampled = NonlinearBelief(exact.state, exact.mechanism, sampling=sampling)
        laws = {
            name: prior.update(case.query, case.y).respond(query)
            for name, prior in (("exact_update", exact), ("sampled_update", sampled))
        }
        return {name: np.append(law.mean(), np.sqrt(law.variance())) for name, law in laws.items()}


def _quartiles(case: Rows, standard: Array) -> Array:
    belief = known_belief(case)
    terms = belief.terms(case.query)
    states = belief.state.location + belief.state.scale * standard[:, 1:]
    return np.quantile(terms.centre(states) + terms.noise * standard[:, 0], [0.25, 0.5, 0.75])
