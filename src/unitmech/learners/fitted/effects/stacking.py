"""Weighs the readers by their losses on rows that they did not train on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import nnls

from unitmech.learners.fitted.effects.sample import Reader, Sample, chunks
from unitmech.rows import Array

_BEATEN = 3.0
"""A reader whose loss exceeds the best by this many standard errors gets no weight."""
_PULL = 2.0
"""Draws the effect's weights toward the level's, in units of one row's noise."""
_JACKKNIFE = 0.75


@dataclass(frozen=True)
class Stack:
    """`readers` is indexed by kind, then fold.

    `level_weights` sum to one. `effect_weights` may sum to less, which shrinks every unit's effect
    toward the average. `offsets` is each reader's mean effect on the training rows, shaped
    (kinds, folds, 1 + draws). `held_out` is each training row's two arms, out of fold.
    """

    kinds: list[str]
    readers: list[list[Reader]]
    level_weights: Array
    effect_weights: Array
    offsets: Array
    held_out: Array

    @classmethod
    def fit(cls, readers: dict[str, list[Reader]], sample: Sample, propensity: Array) -> Self:
        passes = [_read(folds, sample) for folds in readers.values()]
        arms, offsets = (np.array(part) for part in zip(*passes, strict=True))
        errors = factual(arms, sample.treatment) - sample.outcome
        kept = _contenders(errors**2)
        arms, offsets, errors = arms[kept], offsets[kept], errors[kept]
        level_weights = _simplex(errors, np.zeros(len(kept)), 1e-9)
        blend, effects = np.tensordot(level_weights, arms, 1), np.diff(arms)[..., 0]
        # Robinson's decomposition, whose loss ranks effects whatever the level's error.
        level = blend[:, 0] + propensity * (blend[:, 1] - blend[:, 0])
        departures = effects - offsets[:, sample.fold, 0]
        rivals = np.vstack([departures, np.zeros(len(level))]) + (level_weights @ effects).mean()
        losses = rivals * (sample.treatment - propensity) - (sample.outcome - level)
        noise = np.mean((level_weights @ errors) ** 2)
        weights = _simplex(losses, np.append(level_weights, 0), _PULL * noise + 1e-9)
        held_out = level[:, None] + (weights @ rivals)[:, None] * ([0, 1] - propensity[:, None])
        kinds = [list(readers)[place] for place in kept]
        chosen = [readers[kind] for kind in kinds]
        return cls(kinds, chosen, level_weights, weights[:-1], offsets, held_out)

    def read(self, evidence: Array, share: float) -> tuple[Array, Array]:
        """Levels, and effects less their average, each (kinds, folds, rows, 1 + draws)."""
        arms = np.array([[reader.arms(evidence) for reader in folds] for folds in self.readers])
        effects = arms[..., 1, :] - arms[..., 0, :]
        return arms[..., 0, :] + share * effects, effects - self.offsets[:, :, None]

    def errors(self, readings: Array, location: Array) -> Array:
        """(rows, sources of error), whose squares sum to the variance of `read`'s blend.

        The posterior knows nothing of the search that chose its form, and the jackknife over folds
        rests on few values, so the two are averaged. Disagreement between kinds adds to both.
        """
        _, folds, rows, width = readings.shape
        means, roots = readings[..., 0], np.sqrt(self.level_weights)
        draws = readings[..., 1:].transpose(2, 1, 3, 0) * roots / np.sqrt(folds * (width - 1))
        blends = np.tensordot(self.level_weights, means, 1)
        sampling = (
            np.sqrt(1 - _JACKKNIFE) * draws.reshape(rows, -1),
            np.sqrt(_JACKKNIFE) * (blends - blends.mean(0)).T,
        )
        between = (means.mean(1) - location).T * roots
        return np.hstack([np.hstack(sampling) * np.sqrt(1 - 1 / folds), between])


def factual(arms: Array, treatment: Array) -> Array:
    return np.where(treatment, arms[..., 1], arms[..., 0])


def _read(readers: list[Reader], sample: Sample) -> tuple[Array, Array]:
    """The out-of-fold arms, and each fold's reader's mean effect over all rows."""
    held_out, totals = np.empty((len(sample.fold), 2)), []
    for fold, reader in enumerate(readers):
        sums = []
        for rows in chunks(len(sample.fold)):
            arms, own = reader.arms(sample.evidence[rows]), sample.fold[rows] == fold
            held_out[rows][own] = arms[own, :, 0]
            sums.append((arms[:, 1] - arms[:, 0]).sum(0))
        totals.append(np.sum(sums, axis=0))
    return held_out, np.array(totals) / len(sample.fold)


def _contenders(losses: Array) -> Array:
    # Square roots, or the few rows on which a reader fails worst would hide its defeat.
    gaps = np.sqrt(losses) - np.sqrt(losses[losses.mean(1).argmin()])
    return np.flatnonzero(gaps.mean(1) <= _BEATEN * gaps.std(1) / np.sqrt(gaps.shape[1]))


def _simplex(errors: Array, anchor: Array, pull: float) -> Array:
    """Weights that sum to one and minimise `|w @ errors|^2 + pull |w - anchor|^2`."""
    # On the simplex both parts are homogeneous, so non-negative least squares finds the direction.
    penalty = np.sqrt(pull) * (np.eye(len(anchor)) - anchor[:, None] * np.ones(len(anchor)))
    system = np.vstack([errors.T, penalty])
    system = np.vstack([system / np.linalg.norm(system), np.ones(len(anchor))])
    weights = nnls(system, np.append(np.zeros(len(system) - 1), 1))[0]
    return weights / weights.sum()
