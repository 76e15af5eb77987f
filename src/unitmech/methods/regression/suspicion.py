"""Decides which sources of bad labels to allow for, since some sound outcomes mimic them.

The rarer peak of an outcome that has two looks like mislinking. The other values of a mostly-zero
target look like errors of either kind.
"""

import numpy as np
from scipy.stats import rankdata

from unitmech.methods.regression.labels import CEILING, Labels
from unitmech.methods.regression.smoothing import HeldOut, smooth
from unitmech.methods.regression.surface import Surface
from unitmech.rows import Array

HEAP = 1 / 3
"""A value that fills this share of the rows is a heap."""
EXTREME = 0.12
"""The share of predictions, at each end, among which mislinking is looked for."""
LEAST_CORRELATION = 0.2
CHECKED_SHARE, CHECKED_SHARE_BESIDE_HEAP = 0.25, 0.03
"""A mislinked share above this has to hold up."""


def smooth_warily(features: Array, labels: Labels, seed: int) -> tuple[Labels, Surface, HeldOut]:
    """Smooth, and smooth again without mislinking if its share is high and does not hold up."""
    surface, held = smooth(features, labels, seed)
    share, heaped = held.shares[0], bool(_off_heap(labels.outcome).any())
    credulous = labels.none_mislinked()
    if share <= (CHECKED_SHARE_BESIDE_HEAP if heaped else CHECKED_SHARE):
        # A later stage, whose scale can shrink onto a heap, would find mislinking anew.
        return credulous if heaped else labels, surface, held
    other, its_held = smooth(features, credulous, seed)
    if _is_refuted(share, *_wrong_sided(labels.outcome, its_held), heaped):
        return credulous, other, its_held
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
    return labels.none_mislinked()


def _is_refuted(share: float, wrong: int, chance: int, heaped: bool) -> bool:
    """Whether the `wrong` outcomes are too few for that share of `chance`, or nearly all of it."""
    expected = share * chance
    if wrong > 0.75 * chance:
        # Where the columns foretell nothing, no label can be told from a mislinked one.
        return True
    if share >= CEILING[0]:
        # So much mislinking is the less likely reading, and needs more support.
        return wrong < 0.85 * expected
    return wrong < 0.65 * expected and (heaped or expected - wrong > 2.2 * expected**0.5)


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
