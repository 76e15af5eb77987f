"""The values that an outcome can take: its bounds, its lattice if it has one, and its atoms."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from unitmech.rows import Array

ATOM_SHARE, ATOM_ROWS = 0.03, 3
"""A value that fills this much of the rows has a probability of its own."""
FEW_VALUES = 8
LATTICE_POINTS = 1000
CEILINGS = (1.0, 100.0)
"""Of shares and percentages. One is a bound if the outcomes come within a tenth of it."""
KNOT_LEVELS = ndtr(np.linspace(-3.2, 3.2, 65))
BENDS = np.array([-1.5, -0.75, 0.0, 0.75, 1.5])
"""The normal scores at which the latent scale's log slope may bend."""


@dataclass(frozen=True)
class OutcomeSupport:
    """The knots of a rising curve from a latent scale to the outcome.

    `values` are the outcomes at the knots, and one that repeats is an atom. The piece between two
    knots has the latent length `widths * exp(terms @ coefficients)`, so that coefficients of zero
    leave the outcome as it is. `deviations` are those of the coefficients' priors.
    """

    values: Array
    widths: Array
    terms: Array
    deviations: Array
    bounds: tuple[float, float]
    heaps: Array
    """The values that fill ATOM_SHARE of the rows."""

    @classmethod
    def of(cls, outcome: Array, weight: Array, codes: bool = False) -> "OutcomeSupport":
        """There must be two different outcomes. With `codes`, a heap far beyond all other values
        may stand for a missing one, as 999 does, and so gets no probability of its own."""
        seen, which = np.unique(outcome, return_inverse=True)
        mass, rows = np.bincount(which, weight), np.bincount(which)
        heavy = (mass >= ATOM_SHARE * mass.sum()) & (rows >= ATOM_ROWS)
        if codes and len(seen) > FEW_VALUES:
            heavy[[0, -1]] &= ~_isolated(seen)
        bounds, reach = _bounds(seen, heavy), seen[-1] - seen[0]
        atoms = _lattice(seen, len(outcome))
        if len(atoms):
            points = atoms = atoms[(atoms >= bounds[0]) & (atoms <= bounds[1])]
        else:
            atoms = seen[heavy]
            marks = seen[mass.cumsum().searchsorted(KNOT_LEVELS * mass.sum())]
            ends = np.clip([seen[0] - reach, seen[-1] + reach], *bounds)
            points = np.unique(np.r_[ends, seen[[0, -1]], marks, atoms])
        values, widths = _pieces(points, atoms, seen)
        # An atom at a bound says nothing of the shape of the rest.
        inner = np.where(np.isin(seen, bounds), mass.clip(max=mass.min()), mass)
        scores = ndtri((inner.cumsum() - inner / 2) / inner.sum())
        score = np.interp(values[1:] / 2 + values[:-1] / 2, seen, scores)[:, None]
        outward = (np.where(BENDS < 0, -1, 1) * (score - BENDS)).clip(0)
        own = (values[1:, None] == seen[heavy]) & (values[:-1, None] == seen[heavy])
        terms = np.hstack([np.ones_like(score), score, outward, own])
        # A handful of rows could be fitted exactly, so their latent scale is held near its start.
        deviations = np.r_[
            len(outcome) / 10, 0.5, np.full(len(BENDS), 0.5), np.full(heavy.sum(), 2)
        ]
        return cls(values, widths, terms, deviations, bounds, seen[heavy])

    def latent(self, coefficients: Array) -> Array:
        """(knots, terms): the gradient of each knot's latent value. Its first column is also that
        value, since the first term is constant."""
        lengths = self.widths * np.exp((self.terms @ coefficients).clip(-40, 40))
        return np.vstack([0 * coefficients, (lengths[:, None] * self.terms).cumsum(0)])


def _isolated(seen: Array) -> Array:
    """Whether the least and the greatest value lie further from the rest than those range."""
    ends, gaps = seen[[0, -1]], np.diff(seen)[[0, -1]]
    return (gaps > seen[-2] - seen[1]) & (ends != 0)


def _bounds(seen: Array, heavy: Array) -> tuple[float, float]:
    """An extreme value that is an atom is a bound, and so is zero if no outcome crosses it."""
    least, greatest = float(seen[0]), float(seen[-1])
    low, high = 0.0 if least >= 0 else -np.inf, 0.0 if greatest <= 0 else np.inf
    for ceiling in CEILINGS:
        if least >= 0 and 0.9 * ceiling <= greatest <= ceiling:
            high = ceiling
    return least if heavy[0] else low, greatest if heavy[-1] else high


def _lattice(seen: Array, rows: int) -> Array:
    """The evenly spaced values on which tied outcomes lie, as counts do, and as many each side."""
    steps = (seen - seen[0]) / np.diff(seen).min()
    whole, count = steps.round(), round(min(steps[-1], LATTICE_POINTS))
    if len(seen) > rows / 2 or count == LATTICE_POINTS or abs(steps - whole).max() > 1e-6:
        return np.empty(0)
    step = (seen[-1] - seen[0]) / count
    points = seen[0] + step * np.arange(-2 * count, 3 * count + 1)
    # A user's 0.3 is not three times 0.1.
    decimals = 6 - int(np.log10(step))
    points = np.array([round(point, decimals) for point in points.tolist()])
    points[2 * count + whole.astype(int)] = seen
    return points


def _pieces(points: Array, atoms: Array, seen: Array) -> tuple[Array, Array]:
    """The knots' values, each atom's twice, and the lengths between them."""
    is_atom = np.isin(points, atoms)
    values = points.repeat(1 + is_atom)
    widths = np.diff(values)
    flat = widths == 0
    between = seen.searchsorted(values[1:]) - seen.searchsorted(values[:-1], "right")
    widths[np.isin(values[1:], atoms) & np.isin(values[:-1], atoms) & (between <= 0)] = 0
    widths[flat] = np.gradient(points)[is_atom]
    return values, widths
