"""Decides which sources of bad labels to allow for, since some sound outcomes mimic them.

The rarer peak of an outcome that has two looks like mislinking. The other values of a mostly-zero
target look like errors of either kind.
"""

from dataclasses import replace

import numpy as np

from unitmech.learners.fitted.regressor.labels import Labels
from unitmech.learners.fitted.regressor.smoothing import HeldOut, smooth
from unitmech.learners.fitted.regressor.surface import Surface
from unitmech.rows import Array

HEAP = 1 / 3
"""A value that fills this share of the rows is a heap."""
EXTREME = 0.12


def smooth_warily(features: Array, labels: Labels, seed: int) -> tuple[Labels, Surface, HeldOut]:
    """Smooth, and smooth again without mislinking if its share is high and does not hold up."""
    surface, held = smooth(features, labels, seed)
    heaped = _off_heap(labels.outcome).any()
    if labels.suspected[0] and held.shares[0] > (0.03 if heaped else 0.25):
        credulous = replace(labels, suspected=(False, True))
        other = smooth(features, credulous, seed)
        if _refutes(labels.outcome, other[1], held.shares[0], margin=0 if heaped else 2.2):
            return credulous, *other
    return labels, surface, held


def condemns_signal(labels: Labels, held: HeldOut) -> bool:
    """Whether the outcomes have a heap, and most of the rest were judged bad."""
    others = _off_heap(labels.outcome)
    return bool(others.any() and held.trust[others].mean() < 0.5)


def _off_heap(outcome: Array) -> Array:
    """The rows that differ from the heap. Without a heap, none."""
    values, counts = np.unique(outcome, return_counts=True)
    return (outcome != values[counts.argmax()]) & (counts.max() >= HEAP * len(outcome))


def _refutes(outcome: Array, held: HeldOut, share: float, margin: float) -> bool:
    """Mislinking strikes all rows alike, so it must show among the most extreme predictions too.

    Too few outcomes on the wrong side there, by `margin` standard errors, refute `share`.
    """
    order = np.argsort(held.location, kind="stable")
    outcome = outcome[order[held.trust[order] >= np.median(held.trust) / 2]]
    middle, count = np.median(outcome), int(np.ceil(EXTREME * len(outcome)))
    high = outcome > middle if middle < outcome.max() else outcome >= middle
    wrong, expected = high[:count].sum() + (~high[-count:]).sum(), share * count
    return bool(wrong < min(0.65 * expected, expected - margin * np.sqrt(expected)))
