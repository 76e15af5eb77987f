"""The first look at a table, by kernel alone: its features, its bad labels and a surface."""

from dataclasses import dataclass, replace

import numpy as np

from unitmech.learners.fitted.regressor.features import Features, side_by_side
from unitmech.learners.fitted.regressor.jumps import find_jumps
from unitmech.learners.fitted.regressor.labels import Labels, standardise
from unitmech.learners.fitted.regressor.pockets import find_pockets
from unitmech.learners.fitted.regressor.sample import Sample
from unitmech.learners.fitted.regressor.smoothing import HeldOut, smooth
from unitmech.learners.fitted.regressor.surface import Surface
from unitmech.learners.fitted.regressor.suspicion import condemns_signal, smooth_warily
from unitmech.learners.fitted.regressor.warp import Warp
from unitmech.learners.scaling import Scaling
from unitmech.rows import Array, Rows

FARTHEST = 1e4
"""Outcomes are clipped at this many spreads, so that their squares fit in single precision."""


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
    rows = sample.rows
    evidence = Features.fit(rows.evidence)
    query = Features.fit(rows.query) if rows.query.shape[1] else evidence
    features = _features(rows, evidence, query)
    outcome = standardise(rows.y)
    if not trusting:
        labels = Labels.of(outcome(rows.y).clip(-FARTHEST, FARTHEST), sample.weight)
        labels, surface, held = smooth_warily(features, labels, seed)
        trusting = condemns_signal(labels, held)
    if trusting:
        spread = outcome.spread * (outcome(rows.y).std() or 1)
        outcome = Scaling(np.asarray(rows.y.mean()), np.asarray(spread))
        labels = replace(Labels.of(outcome(rows.y), sample.weight), suspected=(False, False))
        surface, held = smooth(features, labels, seed)

    residual = (labels.outcome - held.location) / np.sqrt(held.variance)
    if len(jumps := find_jumps(rows.evidence, residual, seed)):
        evidence = replace(evidence, jumps=jumps)
        surface, held = smooth(_features(rows, evidence, query), labels, seed)
    # After the jumps, or the rows beside a blurred step would pass for a subgroup.
    pockets = find_pockets(rows.evidence, labels.outcome - held.location, held.trust)
    if pockets.vouched.any():
        labels = replace(labels, vouched=pockets.vouched)
        evidence = replace(evidence, jumps=np.unique(np.r_[jumps, pockets.walls], axis=0))
        surface, held = smooth(_features(rows, evidence, query), labels, seed)
    if len(evidence.jumps):
        features = _features(rows, evidence, query)
    surface, held = _try_warp(features, labels, surface, held, seed)
    return Survey(evidence, query, outcome, labels, surface, held)


def _try_warp(
    features: Array, labels: Labels, surface: Surface, held: HeldOut, seed: int
) -> tuple[Surface, HeldOut]:
    """Skewed outcomes are smoothed again on a warped scale. The less held-out error decides."""
    warp = Warp.for_skew(labels.outcome, labels.weight * held.trust + 1e-30)
    if warp is None:
        return surface, held
    warped = Labels.of(warp(labels.outcome), labels.weight)
    warped = replace(warped, suspected=labels.suspected, vouched=labels.vouched)
    rival, own = smooth(features, warped, seed)
    weight = labels.weight * np.minimum(held.trust, own.trust) + 1e-30
    warp = warp.unbiased(own.location, labels.outcome, labels.weight * own.trust + 1e-30)
    location, variance = warp.back(own.location), own.variance * warp.stretch(own.location) ** 2
    warped_error, error = (labels.outcome - [location, held.location]) ** 2 @ weight
    if warped_error >= 0.97 * error:
        return surface, held
    return replace(rival, warp=warp), replace(own, location=location, variance=variance)


def _features(rows: Rows, evidence: Features, query: Features) -> Array:
    features = evidence(rows.evidence)
    return side_by_side(features, query(rows.query)) if rows.query.shape[1] else features
