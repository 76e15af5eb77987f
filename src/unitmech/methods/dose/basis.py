"""The spline basis in which a unit's curve has its coordinates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import BSpline

from unitmech.rows import Array

# Beyond the doses seen, a curve levels off over about this many of the nearest knot intervals.
_REACH = 2


def _spread_edges(doses: Array, count: int) -> Array:
    """Points from the least dose to the greatest, closer together where doses are dense."""
    distinct = np.unique(doses)
    along = (distinct - distinct[0]) / np.ptp(distinct)
    mass = 0.6 * along + 0.4 * np.linspace(0, 1, len(distinct))
    return np.interp(np.linspace(0, mass[-1], count), mass, distinct)


@dataclass(frozen=True)
class DoseBasis:
    """Cubic B-splines, which sum to one at every dose and have a continuous slope everywhere."""

    edges: Array

    @classmethod
    def fit(cls, doses: Array, splines: int) -> "DoseBasis":
        return cls(_spread_edges(doses, splines - 2))

    @property
    def size(self) -> int:
        return len(self.edges) + 2

    def __call__(self, doses: Array) -> Array:
        """Shaped (*doses.shape, splines)."""
        inside, beyond, reach = self._split(doses)
        values, out = self._splines(inside), beyond != 0
        values[out] += (reach * np.tanh(beyond))[out, None] * self._splines(inside[out], 1)
        return values

    def slope(self, doses: Array) -> Array:
        inside, beyond, _ = self._split(doses)
        fading = (1 - np.tanh(beyond) ** 2) / np.ptp(self.edges)
        return self._splines(inside, 1) * fading[..., None]

    def place(self, doses: Array) -> Array:
        """From -1 at the first edge to 1 at the last, even in the edges."""
        return np.interp(doses, self.edges, np.linspace(-1, 1, len(self.edges)))

    def _split(self, doses: Array) -> tuple[Array, Array, Array]:
        """The nearest place in [0, 1], how many reaches the dose lies past it, and the reach."""
        span, steps = np.ptp(self.edges), np.diff(self.edges)
        along = (doses - self.edges[0]) / span
        inside, reach = along.clip(0, 1), _REACH * np.where(along < 0, steps[0], steps[-1]) / span
        return inside, (along - inside) / reach, reach

    @cached_property
    def _splines(self) -> BSpline:
        """Of a place in [0, 1], and optionally the order of a derivative."""
        inner, steps = (self.edges - self.edges[0]) / np.ptp(self.edges), np.arange(1, 4)
        knots = np.r_[-inner[1] * steps[::-1], inner, 1 + (1 - inner[-2]) * steps]
        return BSpline(knots, np.eye(self.size), 3)
