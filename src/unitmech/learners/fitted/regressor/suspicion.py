"""Decides which sources of bad labels to allow for, since some sound outcomes mimic them.

The rarer peak of an outcome that has two looks like mislinking. The other values of a mostly-zero
target look like errors of either kind.
"""

from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from unitmech.learners.fitted.regressor.labels import CEILING, Labels
from unitmech.learners.fitted.regressor.smoothing import HeldOut, smooth
from unitmech.learners.fitted.regressor.surface import Surface
from unitmech.rows import Array

HEAP = 1 / 3
"""A value that fills this share of the rows is a heap."""
EXTREME = 0.12
LEAST_CORRELATION = 0.2


def smooth_warily(features: Array, labels: Labels, seed: int) -> tuple[Labels, Surface, HeldOut]:
    """Smooth, and smooth again without mislinking if its share is high and does not hold up."""
    surface, held = smooth(features, labels, seed)
    heaped = _off_heap(labels.outcome).any()
    if held.shares[0] > (0.03 if heaped else 0.25):
        credulous = replace(labels, suspected=(False, True))
        other = smooth(features, credulous, seed)
        wrong, count = _wrong_sided(labels.outcome, other[1])
        expected = held.shares[0] * count
        if held.shares[0] >= CEILING[0]:
            # So much mislinking is the less likely reading, and needs more support.
            refuted = wrong < 0.85 * expected
        else:
            refuted = wrong < 0.65 * expected and (heaped or expected - wrong > 2.2 * expected**0.5)
        # Where the columns foretell nothing, no label can be told from a mislinked one.
        if refuted or wrong > 0.75 * count:
            return credulous, *other
    elif heaped:
        # Else a later stage, whose scale can shrink onto the heap, would find mislinking anew.
        labels = replace(labels, suspected=(False, True))
    return labels, surface, held


def condemns_signal(labels: Labels, held: HeldOut) -> bool:
    """Whether the outcomes have a heap, and the rest were mostly judged bad or not foreseen."""
    others = _off_heap(labels.outcome)
    if not others.any():
        return False
    usual = np.median(labels.outcome[~others])
    away = rankdata(abs(held.location - usual)) / len(others)
    # This is the area under the ROC curve of telling the two sets apart, less a half.
    foresight = away[others].mean() - away[~others].mean()
    return bool(held.trust[others].mean() < 0.5 or (others.mean() < 0.45 and foresight < 0.2))


def foretold(labels: Labels, location: Array) -> Labels:
    """`labels`, no longer suspected of mislinking if `location` says too little to show it."""
    ranks = rankdata([labels.outcome, location], axis=1) / len(location)
    first, second = ranks - ranks.mean(1, keepdims=True)
    if 12 * np.mean(first * second) >= LEAST_CORRELATION:
        return labels
    return replace(labels, suspected=(False, labels.suspected[1]))


def _off_heap(outcome: Array) -> Array:
    """The rows that differ from the heap. Without a heap, none."""
    values, counts = np.unique(outcome, return_counts=True)
    return (outcome != values[counts.argmax()]) & (counts.max() >= HEAP * len(outcome))


def _wrong_sided(outcome: Array, held: HeldOut) -> tuple[int, int]:
    """Mislinking strikes all rows alike, so it must show among the most extreme predictions too.

    Gives how many outcomes there lie across the median, and how many would by chance.
    """
    order = np.argsort(held.location, kind="stable")
    outcome = outcome[order[held.trust[order] >= np.median(held.trust) / 2]]
    middle, count = np.median(outcome), int(np.ceil(EXTREME * len(outcome)))
    high = outcome > middle if middle < outcome.max() else outcome >= middle
    return int(high[:count].sum() + (~high[-count:]).sum()), count
