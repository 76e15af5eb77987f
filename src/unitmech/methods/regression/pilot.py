"""The pilot fit, by the Gaussian process alone. It chooses features, scale and sources of error.

Some sound outcomes mimic bad labels. The rarer peak of an outcome that has two looks like
mislinking, and the other values of a mostly-zero target look like errors of either kind.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import rankdata

from unitmech.methods.regression.gaussian_process import GaussianProcess
from unitmech.methods.regression.labels import CEILING, ErrorSources, Labels
from unitmech.methods.regression.preprocessing import (
    DistinctRows,
    Features,
    Warp,
    side_by_side,
    standardise,
)
from unitmech.methods.regression.smoothing import HeldOut, smooth
from unitmech.methods.regression.thresholds import find_change_points, find_subgroups
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows

FARTHEST = 1e4
"""Outcomes are clipped at this many spreads, so that their squares fit in single precision."""
WARP_MARGIN = 0.97
"""The warped process is kept if its squared error is under this part of the plain one's."""

ATOM = 1 / 3
"""A value that fills this share of the rows is an atom."""
EXTREME = 0.12
"""The share of predictions, at each end, among which mislinking is looked for."""
LEAST_CORRELATION = 0.2
CHECKED_SHARE, CHECKED_SHARE_BESIDE_ATOM = 0.25, 0.03
"""A mislinked share above this has to hold up."""


@dataclass(frozen=True)
class Pilot:
    """Where the query is separate, `process` spans the evidence's features and then the query's."""

    evidence: Features
    query: Features
    outcome: Scaling
    labels: Labels
    process: GaussianProcess
    held: HeldOut


def fit_pilot(distinct: DistinctRows, trusting: bool, seed: int) -> Pilot:
    pilot, matrix = _first_fit(distinct, trusting, seed), distinct.rows.evidence
    residual = (pilot.labels.outcome - pilot.held.location) / np.sqrt(pilot.held.variance)
    if len(thresholds := find_change_points(matrix, residual, seed)):
        pilot = _with_thresholds(pilot, distinct.rows, thresholds, seed)
    # After the change points, or the rows beside a blurred step would pass for a subgroup.
    subgroups = find_subgroups(matrix, pilot.labels.outcome - pilot.held.location, pilot.held.trust)
    if subgroups.trusted.any():
        pilot = replace(pilot, labels=replace(pilot.labels, trusted=subgroups.trusted))
        thresholds = np.unique(np.r_[thresholds, subgroups.splits], axis=0)
        pilot = _with_thresholds(pilot, distinct.rows, thresholds, seed)
    return _try_warp(pilot, distinct.rows, seed)


def _first_fit(distinct: DistinctRows, trusting: bool, seed: int) -> Pilot:
    rows = distinct.rows
    evidence = Features.fit(rows.evidence)
    query = Features.fit(rows.query) if rows.query.shape[1] else evidence
    features, outcome = _features(rows, evidence, query), standardise(rows.y)
    if not trusting:
        labels = Labels.of(outcome(rows.y).clip(-FARTHEST, FARTHEST), distinct.weight)
        labels, process, held = _smooth_and_check(features, labels, seed)
        if not _rejects_signal(labels, held):
            return Pilot(evidence, query, outcome, labels, process, held)
    spread = outcome.spread * (outcome(rows.y).std() or 1)
    outcome = Scaling(np.asarray(rows.y.mean()), np.asarray(spread))
    labels = Labels.of(outcome(rows.y), distinct.weight, ErrorSources(mislinked=False, gross=False))
    return Pilot(evidence, query, outcome, labels, *smooth(features, labels, seed))


def _with_thresholds(pilot: Pilot, rows: Rows, thresholds: Array, seed: int) -> Pilot:
    evidence = replace(pilot.evidence, thresholds=thresholds)
    process, held = smooth(_features(rows, evidence, pilot.query), pilot.labels, seed)
    return replace(pilot, evidence=evidence, process=process, held=held)


def _try_warp(pilot: Pilot, rows: Rows, seed: int) -> Pilot:
    """Skewed outcomes are smoothed again on a warped scale. The less held-out error decides."""
    labels, held = pilot.labels, pilot.held
    warp = Warp.for_skew(labels.outcome, labels.weighed(held.trust))
    if warp is None:
        return pilot
    warped = Labels.of(warp(labels.outcome), labels.weight, labels.sources)
    features = _features(rows, pilot.evidence, pilot.query)
    rival, own = smooth(features, replace(warped, trusted=labels.trusted), seed)
    warp = warp.unbiased(own.location, labels.outcome, labels.weighed(own.trust))
    location, variance = warp.back(own.location), own.variance * warp.stretch(own.location) ** 2
    weight = labels.weighed(np.minimum(held.trust, own.trust))
    warped_error, error = (labels.outcome - [location, held.location]) ** 2 @ weight
    if warped_error >= WARP_MARGIN * error:
        return pilot
    held = replace(own, location=location, variance=variance)
    return replace(pilot, process=replace(rival, warp=warp), held=held)


def _features(rows: Rows, evidence: Features, query: Features) -> Array:
    features = evidence(rows.evidence)
    return side_by_side(features, query(rows.query)) if rows.query.shape[1] else features


def _smooth_and_check(
    features: Array, labels: Labels, seed: int
) -> tuple[Labels, GaussianProcess, HeldOut]:
    """Smooth, and smooth again without mislinking if its share is high and does not hold up."""
    process, held = smooth(features, labels, seed)
    share, has_atom = held.shares[0], bool(_off_atom(labels.outcome).any())
    linked = labels.none_mislinked()
    if share <= (CHECKED_SHARE_BESIDE_ATOM if has_atom else CHECKED_SHARE):
        # A later stage, whose scale can shrink onto an atom, would find mislinking anew.
        return linked if has_atom else labels, process, held
    other, its_held = smooth(features, linked, seed)
    if _is_refuted(share, *_wrong_sided(labels.outcome, its_held), has_atom):
        return linked, other, its_held
    return labels, process, held


def _rejects_signal(labels: Labels, held: HeldOut) -> bool:
    """Whether the outcomes have an atom, and the rest were mostly judged bad or not foreseen."""
    others = _off_atom(labels.outcome)
    if not others.any():
        return False
    usual = np.median(labels.outcome[~others])
    away = rankdata(abs(held.location - usual)) / len(others)
    # This is the area under the ROC curve of telling the two sets apart, less a half.
    foresight = away[others].mean() - away[~others].mean()
    return bool(held.trust[others].mean() < 0.5 or (others.mean() < 0.45 and foresight < 0.2))


def identifiable(labels: Labels, location: Array) -> Labels:
    """`labels`, no longer suspected of mislinking if `location` says too little to show it."""
    ranks = rankdata([labels.outcome, location], axis=1) / len(location)
    first, second = ranks - ranks.mean(1, keepdims=True)
    if 12 * np.mean(first * second) >= LEAST_CORRELATION:
        return labels
    return labels.none_mislinked()


def _is_refuted(share: float, wrong: int, chance: int, has_atom: bool) -> bool:
    """Whether the `wrong` outcomes are too few for that share of `chance`, or nearly all of it."""
    expected = share * chance
    if wrong > 0.75 * chance:
        # Where the columns foretell nothing, no label can be told from a mislinked one.
        return True
    if share >= CEILING[0]:
        # So much mislinking is the less likely reading, and needs more support.
        return wrong < 0.85 * expected
    return wrong < 0.65 * expected and (has_atom or expected - wrong > 2.2 * expected**0.5)


def _off_atom(outcome: Array) -> Array:
    """The rows that differ from the atom. Without one, none."""
    values, counts = np.unique(outcome, return_counts=True)
    return (outcome != values[counts.argmax()]) & (counts.max() >= ATOM * len(outcome))


def _wrong_sided(outcome: Array, held: HeldOut) -> tuple[int, int]:
    """Mislinking strikes all rows alike, so it must show among the most extreme predictions too.

    Gives how many outcomes there lie across the median, and how many would by chance.
    """
    order = np.argsort(held.location, kind="stable")
    outcome = outcome[order[held.trust[order] >= np.median(held.trust) / 2]]
    middle, count = np.median(outcome), int(np.ceil(EXTREME * len(outcome)))
    high = outcome > middle if middle < outcome.max() else outcome >= middle
    return int(high[:count].sum() + (~high[-count:]).sum()), count
