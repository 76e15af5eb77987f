"""The first look at a table, by kernel alone: its features, its bad labels and a surface."""

from dataclasses import dataclass, replace

import numpy as np

from unitmech.methods.regression.features import Features, side_by_side
from unitmech.methods.regression.jumps import find_jumps
from unitmech.methods.regression.labels import Labels, Suspected, standardise
from unitmech.methods.regression.pockets import find_pockets
from unitmech.methods.regression.sample import Sample
from unitmech.methods.regression.smoothing import HeldOut, smooth
from unitmech.methods.regression.surface import Surface
from unitmech.methods.regression.suspicion import condemns_signal, smooth_warily
from unitmech.methods.regression.warp import Warp
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows

FARTHEST = 1e4
"""Outcomes are clipped at this many spreads, so that their squares fit in single precision."""
WARP_MARGIN = 0.97
"""The warped surface is kept if its squared error is under this part of the plain one's."""


@dataclass(frozen=True)
class Survey:
    """Where the query is separate, `surface` spans the evidence's features and then the query's."""

    evidence: Features
    query: Features
    outcome: Scaling
    labels: Labels
    surface: Surface
    held: HeldOut


def survey(sample: Sample, trusting: bool, seed: int) -> Survey:
    found, matrix = _first_look(sample, trusting, seed), sample.rows.evidence
    residual = (found.labels.outcome - found.held.location) / np.sqrt(found.held.variance)
    if len(jumps := find_jumps(matrix, residual, seed)):
        found = _with_jumps(found, sample.rows, jumps, seed)
    # After the jumps, or the rows beside a blurred step would pass for a subgroup.
    pockets = find_pockets(matrix, found.labels.outcome - found.held.location, found.held.trust)
    if pockets.vouched.any():
        found = replace(found, labels=replace(found.labels, vouched=pockets.vouched))
        found = _with_jumps(
            found, sample.rows, np.unique(np.r_[jumps, pockets.walls], axis=0), seed
        )
    return _try_warp(found, sample.rows, seed)


def _first_look(sample: Sample, trusting: bool, seed: int) -> Survey:
    rows = sample.rows
    evidence = Features.fit(rows.evidence)
    query = Features.fit(rows.query) if rows.query.shape[1] else evidence
    features, outcome = _features(rows, evidence, query), standardise(rows.y)
    if not trusting:
        labels = Labels.of(outcome(rows.y).clip(-FARTHEST, FARTHEST), sample.weight)
        labels, surface, held = smooth_warily(features, labels, seed)
        if not condemns_signal(labels, held):
            return Survey(evidence, query, outcome, labels, surface, held)
    spread = outcome.spread * (outcome(rows.y).std() or 1)
    outcome = Scaling(np.asarray(rows.y.mean()), np.asarray(spread))
    labels = Labels.of(outcome(rows.y), sample.weight, Suspected(mislinked=False, gross=False))
    return Survey(evidence, query, outcome, labels, *smooth(features, labels, seed))


def _with_jumps(found: Survey, rows: Rows, jumps: Array, seed: int) -> Survey:
    evidence = replace(found.evidence, jumps=jumps)
    surface, held = smooth(_features(rows, evidence, found.query), found.labels, seed)
    return replace(found, evidence=evidence, surface=surface, held=held)


def _try_warp(found: Survey, rows: Rows, seed: int) -> Survey:
    """Skewed outcomes are smoothed again on a warped scale. The less held-out error decides."""
    labels, held = found.labels, found.held
    warp = Warp.for_skew(labels.outcome, labels.weighed(held.trust))
    if warp is None:
        return found
    warped = Labels.of(warp(labels.outcome), labels.weight, labels.suspected)
    features = _features(rows, found.evidence, found.query)
    rival, own = smooth(features, replace(warped, vouched=labels.vouched), seed)
    warp = warp.unbiased(own.location, labels.outcome, labels.weighed(own.trust))
    location, variance = warp.back(own.location), own.variance * warp.stretch(own.location) ** 2
    weight = labels.weighed(np.minimum(held.trust, own.trust))
    warped_error, error = (labels.outcome - [location, held.location]) ** 2 @ weight
    if warped_error >= WARP_MARGIN * error:
        return found
    held = replace(own, location=location, variance=variance)
    return replace(found, surface=replace(rival, warp=warp), held=held)


def _features(rows: Rows, evidence: Features, query: Features) -> Array:
    features = evidence(rows.evidence)
    return side_by_side(features, query(rows.query)) if rows.query.shape[1] else features
