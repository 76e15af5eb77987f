"""What `UnitRegressor.abduct` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from unitmech.errors import InputError
from unitmech.estimators.inputs import as_query
from unitmech.laws import Law
from unitmech.learners.fitted.regressor import belief
from unitmech.rows import Array
from unitmech.tables.encoding import Encoder


@dataclass(frozen=True, repr=False)
class Belief:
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
        """The outcome's law for each unit, given one query a unit or one for all."""
        return self.state.respond(self._encode(X_query))

    def _encode(self, X_query: Any) -> Array:
        query = self.encoder.transform(as_query(X_query, len(self.encoder.columns)))
        if len(query) not in (1, len(self)):
            raise InputError(
                f"there are {len(query)} queries for {len(self)} units. Give one a unit, or one "
                "for all."
            )
        return np.broadcast_to(query, (len(self), query.shape[1]))

    def __repr__(self) -> str:
        return f"Belief(units={len(self)})"
