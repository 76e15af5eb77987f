"""What `UnitRegressor.abduct` returns, and what it becomes once it has seen an outcome."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unitmech.errors import InputError
from unitmech.estimators.inputs import as_query, as_vector
from unitmech.laws import Law
from unitmech.laws.beliefs import Attribution, Bounds, Sampling, StateBelief, attribution_bounds
from unitmech.methods.regression import belief
from unitmech.methods.regression.state_belief import state_belief
from unitmech.rows import Array
from unitmech.tables.encoding import Encoder


class _Answers(ABC):
    """Each query is one row a unit, or one row for all."""

    encoder: Encoder

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def respond(self, X_query: Any) -> Law:
        """The law of each unit's outcome in a new event at the query."""

    @abstractmethod
    def _states(self, event_share: float | None, sampling: Sampling | None) -> StateBelief: ...

    def update(
        self,
        X_query: Any,
        y: ArrayLike,
        *,
        event_share: float | None = None,
        sampling: Sampling | None = None,
    ) -> "Posterior":
        """The belief once each unit has shown its one factual outcome `y` at `X_query`.

        It takes `y` as correctly recorded. `event_share` declares the share of the variance (for
        a Cauchy belief, of the scale) that is event noise. Left out, it is the fitted share, which
        one row a unit does not identify.
        """
        outcome = as_vector(y, "y", len(self))
        return Posterior(
            self._states(event_share, sampling).update(self._encode(X_query), outcome), self.encoder
        )

    def bounds(self, X_baseline: Any, X_query: Any, threshold: ArrayLike) -> Bounds:
        """Benefit, necessity and sufficiency under any coupling. Success is above `threshold`."""
        laws = self.respond(X_baseline), self.respond(X_query)
        shared = np.ndim(threshold) == 0
        each = as_vector([threshold] * len(self) if shared else threshold, "threshold", len(self))
        return attribution_bounds(*laws, each)

    def attribute(
        self,
        X_baseline: Any,
        X_query: Any,
        threshold: ArrayLike,
        coupling: str | None = None,
        *,
        event_share: float | None = None,
        sampling: Sampling | None = None,
    ) -> Attribution:
        """Those three under a `coupling` of event noise: shared, independent or rank_preserving."""
        queries = self._encode(X_baseline), self._encode(X_query)
        found = self._states(event_share, sampling).attribute(*queries, threshold, coupling)
        return self.bounds(X_baseline, X_query, threshold).clip(found)

    def _encode(self, X_query: Any) -> Array:
        query = self.encoder.transform(as_query(X_query, len(self.encoder.columns)))
        if len(query) not in (1, len(self)):
            raise InputError(
                f"there are {len(query)} queries for {len(self)} units. Give one a unit, or one "
                "for all."
            )
        return np.broadcast_to(query, (len(self), query.shape[1]))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(units={len(self)})"


@dataclass(frozen=True, repr=False)
class Belief(_Answers):
    """Read-only beliefs about some units. It holds no evidence, so it cannot abduct again."""

    state: belief.Belief
    encoder: Encoder
    """Of queries."""

    def __len__(self) -> int:
        return len(self.state.offset)

    @property
    def location(self) -> Array:
        """(units, members, coordinates). Coordinates of different members do not compare."""
        return self.state.coordinates["location"]

    @property
    def scale(self) -> Array | None:
        """The stable scale of each coordinate, or None for a point belief."""
        return self.state.coordinates.get("scale")

    @property
    def slopes(self) -> Array:
        """(units, encoded query columns): how the location changes with each."""
        return self.state.slopes()

    def respond(self, X_query: Any) -> Law:
        return self.state.respond(self._encode(X_query))

    def _states(self, event_share: float | None, sampling: Sampling | None) -> StateBelief:
        return state_belief(self.state, sampling or Sampling(), event_share)


@dataclass(frozen=True, repr=False)
class Posterior(_Answers):
    """Beliefs that have seen their units' factual outcomes, and refuse another."""

    state: StateBelief
    encoder: Encoder

    def __len__(self) -> int:
        return len(self.state)

    @property
    def effective_size(self) -> Array | None:
        """Each unit's effective sample size, or None if the update was exact."""
        return self.state.effective_size

    def respond(self, X_query: Any) -> Law:
        return self.state.respond(self._encode(X_query))

    def _states(self, event_share: float | None, sampling: Sampling | None) -> StateBelief:
        if event_share is not None or sampling is not None:
            raise InputError(
                "an updated belief keeps the `event_share` and `sampling` of `update`."
            )
        return self.state
