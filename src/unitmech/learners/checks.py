"""Learners that train nothing: a check world publishes its parameters to them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, cast

import numpy as np
from pydantic import Field

from unitmech.errors import InputError
from unitmech.laws import Stable, stack
from unitmech.laws.beliefs import Coupling, FiniteTypes, LinearBelief, NonlinearBelief, Sampling
from unitmech.laws.propagation import bilinear_terms
from unitmech.learners.base import Learner
from unitmech.methods.base import Prediction, Predictor, Task
from unitmech.rows import Array, Rows


class Calculation(Learner, ABC):
    world: ClassVar[str]
    """The world that it reads."""
    known_key: ClassVar[str]
    """A key of `known` that only that world gives."""

    @abstractmethod
    def calculate(self, rows: Rows, grid: Array, seed: int) -> Prediction:
        """The quantities under check go in the prediction's `extras`."""

    def fit(self, task: Task) -> Predictor:
        if self.known_key not in task.train.known:
            raise InputError(
                f"it reads the parameters that `{self.world}` publishes. Use that world."
            )
        return _Calculator(self, task.seed)


@dataclass(frozen=True)
class _Calculator(Predictor):
    calculation: Calculation
    seed: int

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        if grid is None:
            raise InputError("a calculation has nothing to tune. Remove `tune`.")
        return self.calculation.calculate(rows, grid, self.seed)


class BayesTypes(Calculation):
    """Bayes' rule over known types, and attribution under a declared coupling."""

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
            "exact_update": cast(FiniteTypes, belief.update(factual, rows.y)).weights,
            "sampled_update": belief.update_by_sampling(factual, rows.y).weights,
            "law": laws.mean(),
            "attribution": np.array(belief.attribute(baseline, query, 0.5, self.coupling)),
            "bounds": np.array(bounds),
        }
        return Prediction(belief.respond(factual), laws, extras)


def known_belief(rows: Rows) -> LinearBelief:
    """The belief that the rows of an `affine_cases` world publish."""
    known = rows.known
    state = Stable(known["location"], known["scale"], known["alpha"][0])
    return LinearBelief(state, partial(bilinear_terms, known["matrix"], known["noise"]))


class SampledAffine(Calculation):
    """Answers by sampling what a known bilinear model also gives in closed form.

    Quartiles of drawn outcomes and, for a Gaussian belief, the update by both routes.
    """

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


class Identities(Calculation):
    """Works each of the model's identities through the networks and losses that training uses.

    Training knows only the stable indices 1 and 2, so at any other it calculates nothing.
    """

    world = "affine_cases"
    known_key = "matrix"

    def calculate(self, rows: Rows, grid: Array, seed: int) -> Prediction:
        from unitmech.methods.networks.identities import work_identities

        belief = known_belief(rows)
        law = cast(Stable, belief.respond(rows.query))
        extras = work_identities(rows, law, seed) if law.alpha in (1, 2) else {}
        return Prediction(law, belief.respond(grid)[:, None], extras)
