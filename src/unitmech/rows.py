"""What a learner may see. Sealed truth is a separate type, in `unitmech.worlds.base`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
    columns: Sequence[str] = ()
    """The names of the evidence's columns, where the world has them."""
    unit: Array | None = None
    """Where several rows may come from one unit, a number for each row's."""
    classes: Sequence[str] = ()
    """Where the outcome is a class, their names. An outcome is then a position among them."""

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
        unit = None if self.unit is None else self.unit[index]
        evidence, query = self.evidence[index], self.query[index]
        return Rows(evidence, query, outcome, known, self.columns, unit, self.classes)

    def unlabelled(self) -> "Rows":
        return replace(self, outcome=None)

    def are_classes(self, values: Array) -> bool:
        """Whether each value is the position of one of these rows' classes."""
        return bool(np.isin(values, np.arange(len(self.classes))).all())

    def join(self, other: "Rows") -> "Rows":
        """These labelled rows, then `other`'s."""
        return Rows(
            np.concatenate([self.evidence, other.evidence]),
            np.concatenate([self.query, other.query]),
            np.concatenate([self.y, other.y]),
            {name: np.concatenate([part, other.known[name]]) for name, part in self.known.items()},
            self.columns,
            None if self.unit is None else np.r_[self.unit, other.unit],
            self.classes,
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
