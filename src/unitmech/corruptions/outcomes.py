"""The built-in corruptions."""

import numpy as np
from pydantic import PositiveFloat

from unitmech.corruptions.base import Corruption
from unitmech.errors import InputError
from unitmech.rows import Array


class Clean(Corruption):
    """The arm that changes nothing."""

    def corrupt(
        self, outcome: Array, count: int, spread: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        if count:
            raise InputError("`clean` changes no row, so its only level is 0.")
        return np.empty(0, int), np.empty(0)


class Shuffle(Corruption):
    """A uniformly random derangement of the chosen rows: none keeps its own outcome."""

    def corrupt(
        self, outcome: Array, count: int, spread: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        if count == 1:
            raise InputError("one row cannot be shuffled. Raise the level, or use more rows.")
        chosen = rng.choice(len(outcome), count, replace=False)
        sources = rng.permutation(chosen)
        while np.any(sources == chosen):
            sources = rng.permutation(chosen)
        return chosen, outcome[sources]


class ValueShuffle(Corruption):
    """Permutes the chosen rows' outcomes so that every one of them changes value.

    That is possible only if no value fills over half of the chosen rows, so rows are taken in
    random order and one whose value has reached half is passed over.
    """

    def corrupt(
        self, outcome: Array, count: int, spread: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        order = rng.permutation(len(outcome))
        chosen = order[_rank_among_equals(outcome[order]) < count // 2][:count]
        if len(chosen) < count:
            raise InputError(
                f"{count} of {len(outcome)} rows cannot all change value: there are too few, or "
                "too many outcomes tie. Change the level, or use `shuffle`."
            )
        own = outcome[chosen]
        values = rng.permutation(own)
        for row in np.flatnonzero(values == own):
            # A swap with a row that neither has nor holds this value mends both.
            while values[row] == own[row]:
                other = rng.integers(count)
                if own[other] != own[row] and values[other] != own[row]:
                    values[[row, other]] = values[[other, row]]
        return chosen, values


def _rank_among_equals(values: Array) -> Array:
    """How many earlier entries equal each one."""
    order = np.argsort(values, kind="stable")
    ranks = np.empty(len(values), int)
    ranks[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return ranks


class Outliers(Corruption):
    """Moves half of the chosen outcomes up, and half down, by `size` clean standard deviations."""

    size: PositiveFloat = 5.0

    def corrupt(
        self, outcome: Array, count: int, spread: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        chosen = rng.choice(len(outcome), count, replace=False)
        signs = rng.choice([-1, 1]) * (-1) ** np.arange(count)
        return chosen, outcome[chosen] + signs * self.size * spread


class Flip(Corruption):
    """Gives each chosen row another class, each as likely as the next.

    The classes are those that occur among the rows.
    """

    needs_classes = True

    def corrupt(
        self, outcome: Array, count: int, spread: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        classes, own = np.unique(outcome, return_inverse=True)
        if count and len(classes) < 2:
            raise InputError(f"all {len(outcome)} rows have one class, so none can flip. Use more.")
        chosen = rng.choice(len(outcome), count, replace=False)
        steps = rng.integers(1, len(classes), count)
        return chosen, classes[(own[chosen] + steps) % len(classes)]
