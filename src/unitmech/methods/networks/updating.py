"""Predictors that may read a test unit's factual outcome before they answer other queries."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import cast

import numpy as np

from unitmech.errors import InputError
from unitmech.laws import Law, Mixture, Stable, stack
from unitmech.laws.beliefs import Belief, LinearBelief, NonlinearBelief, Sampling
from unitmech.laws.beliefs.nonlinear import condense
from unitmech.methods.base import Prediction
from unitmech.methods.networks.network import Network, NetworkPredictor
from unitmech.methods.networks.unit import NetworkMechanism, abduct_state
from unitmech.models.unit import SampledUnitModel, UnitModel
from unitmech.rows import Array, Rows
from unitmech.training.inference import infer

JOINT_DRAWS = 32


def factual_outcome(rows: Rows) -> Array:
    if rows.outcome is None:
        raise InputError(
            "it reads each test unit's factual outcome, and this world seals those. "
            "Use a world that makes them public, such as `same_unit`."
        )
    return rows.outcome


class ResidualPredictor(NetworkPredictor):
    """In its joint draws, a unit keeps one rank at every query."""

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        plain = super().predict(rows, grid)
        if plain.grid is None:
            return plain
        residual = factual_outcome(rows) - plain.factual.location
        ranks = np.random.default_rng(0).random((JOINT_DRAWS, len(rows), 1))
        extras = {"joint_draws": plain.grid.quantile(ranks).astype(np.float32)}
        return Prediction(plain.factual, plain.grid.affine(residual[:, None], 1), extras)


class BeliefPredictor(NetworkPredictor, ABC):
    """Its factual law is the one before the update, so that no outcome predicts itself.

    So are its joint draws, in which a unit keeps one state and event noise is drawn at each query.
    """

    def __init__(self, network: Network, sampling: Sampling, updates: bool) -> None:
        super().__init__(network)
        self.sampling, self.updates = sampling, updates

    @abstractmethod
    def abduct(self, evidence: Array) -> Belief: ...

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        def asked(query: Array) -> Array:
            query = np.broadcast_to(query, rows.query.shape)
            return self.network.scaling.query_of(rows.evidence, query)

        belief = self.abduct(rows.evidence)
        factual = condense(belief.respond(asked(rows.query)))
        if grid is None:
            return Prediction(factual)
        extras = {"joint_draws": self._joint_draws(belief, [*map(asked, grid)])}
        if self.updates:
            belief = belief.update(asked(rows.query), factual_outcome(rows))
        answers = stack([condense(belief.respond(asked(query))) for query in grid])
        return Prediction(factual, answers, extras, self._facts(belief.effective_size))

    def _joint_draws(self, belief: Belief, queries: list[Array]) -> Array:
        """(draws, units, queries). Each unit picks its own among the states, which all share."""
        few, rng = Sampling(particles=2 * JOINT_DRAWS), np.random.default_rng(0)
        units = np.arange(len(belief))
        picks = rng.integers(few.particles, size=(JOINT_DRAWS, len(units)))
        states = map(replace(belief, sampling=few).by_state, queries)
        draws = [law.components[units, picks].sample(1, rng)[0] for law in states]
        return np.stack(draws, axis=-1, dtype=np.float32)

    def _facts(self, effective: Array | None) -> dict[str, float]:
        if effective is None:
            return {}
        short = np.mean(effective < self.sampling.least_effective)
        return {"effective_size": float(np.median(effective)), "short_share": float(short)}

    def _state(self, evidence: Array, alpha: int) -> Stable:
        location, scale = abduct_state(self.network, evidence)
        return Stable(location[:, 0], 0 if scale is None else scale[:, 0], alpha)


class LinearPredictor(BeliefPredictor):
    def abduct(self, evidence: Array) -> LinearBelief:
        alpha = cast(UnitModel, self.network.model).mechanism.alpha
        terms = NetworkMechanism(self.network).terms
        return LinearBelief(self._state(evidence, alpha), terms, sampling=self.sampling)


class SampledPredictor(BeliefPredictor):
    def abduct(self, evidence: Array) -> NonlinearBelief:
        return NonlinearBelief(self._state(evidence, 2), self._mechanism, sampling=self.sampling)

    def _mechanism(self, states: Array, query: Array) -> Law:
        network, (units, draws, width) = self.network, states.shape
        mechanism = cast(SampledUnitModel, network.model).mechanism
        queries = network.scaling.query(query).repeat(draws, axis=0)
        outputs = infer(
            lambda weights, batch: mechanism(weights, batch["state"], batch["query"]),
            network.weights,
            {"state": states.reshape(-1, width), "query": queries},
        )
        law = network.law([part.reshape(units, draws) for part in outputs], (units,))
        return cast(Mixture, law).components
