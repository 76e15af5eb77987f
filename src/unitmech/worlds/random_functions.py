"""Random functions of standard normal features, for worlds that draw a mechanism with each seed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from unitmech.rows import Array

RELEVANT = 5
"""Only so many of the first features matter."""

_TERMS = 3
_REFERENCE_ROWS = 2000
# Forms that suit linear models, smooth ones and trees are equally likely.
_FORMS = (
    lambda a, b: a + b,
    lambda a, b: np.tanh(a + b),
    lambda a, b: np.sin(1.5 * a),
    lambda a, b: abs(a - b / 2),
    lambda a, b: a * np.tanh(b),
    lambda a, b: 1.0 * (a > 0.3),
)


@dataclass(frozen=True)
class RandomFunctions:
    """Each is a sum of three terms in one or two features, with a mean of 0 and a variance of 1."""

    forms: Array
    columns: Array
    signs: Array
    heights: Array
    centre: Array | float = 0.0
    spread: Array | float = 1.0

    @classmethod
    def draw(cls, count: int, rng: np.random.Generator) -> Self:
        shape = count, _TERMS
        columns = rng.permuted(np.tile(np.arange(RELEVANT), (*shape, 1)), axis=-1)[..., :2]
        forms, signs = rng.integers(len(_FORMS), size=shape), rng.choice([-1, 1], (*shape, 2))
        raw = cls(forms, columns, signs, rng.normal(size=shape))
        reference = raw(rng.normal(size=(_REFERENCE_ROWS, RELEVANT)))
        return replace(raw, centre=reference.mean(0), spread=reference.std(0))

    def __call__(self, features: Array) -> Array:
        """(rows, functions)"""
        values = np.zeros((len(features), len(self.forms)))
        for place in np.ndindex(self.forms.shape):
            inputs = features[:, self.columns[place]] * self.signs[place]
            values[:, place[0]] += self.heights[place] * _FORMS[self.forms[place]](*inputs.T)
        return (values - self.centre) / self.spread
