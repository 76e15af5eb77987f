"""Mislinked outcomes, for targets with ties."""

import numpy as np

from unitmech.corruptions.base import Corruption
from unitmech.errors import InputError
from unitmech.rows import Array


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
