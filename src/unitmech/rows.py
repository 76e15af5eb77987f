"""What a learner may see. Sealed truth is a separate type, in `unitmech.worlds.base`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

LEAST_DENSITY = 0.1
"""A dose is supported where its density is at least this share of an even spread's."""


@dataclass(frozen=True)
class Rows:
    """One row per unit.

    `evidence` is (units, features) and `query` is (units, query features). In plain regression
    `query` has no columns, and the evidence serves as both. `outcome` is (units,); on test rows
    it is None unless the world makes the factual outcome public. `known` holds facts of the
    design, one value a unit, such as a known propensity.
    """

    evidence: Array
    query: Array
    outcome: Array | None = None
    known: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.evidence)

    @property
    def y(self) -> Array:
        """The outcomes of rows that have them."""
        if self.outcome is None:
            raise PermissionError("the outcomes of these rows are sealed")
        return self.outcome

    def take(self, index: Array | slice) -> "Rows":
        outcome = None if self.outcome is None else self.outcome[index]
        known = {name: values[index] for name, values in self.known.items()}
        return Rows(self.evidence[index], self.query[index], outcome, known)

    def join(self, other: "Rows") -> "Rows":
        """These labelled rows, then `other`'s."""
        return Rows(
            np.concatenate([self.evidence, other.evidence]),
            np.concatenate([self.query, other.query]),
            np.concatenate([self.y, other.y]),
            {name: np.concatenate([part, other.known[name]]) for name, part in self.known.items()},
        )


@dataclass(frozen=True)
class PublicRows:
    """A world's public side.

    `grid` is (queries, query features): what is asked of every test unit beside its factual query.
    `disclosed` holds numbers that the world hands over as a declared exception to the firewall.
    """

    train: Rows
    validation: Rows
    test: Rows
    grid: Array | None = None
    disclosed: dict[str, float] = field(default_factory=dict)
