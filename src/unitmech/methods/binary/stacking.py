"""Weighs the readers by their losses on rows that they did not train on."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import nnls

from unitmech.methods.binary.posterior import DRAWS
from unitmech.methods.binary.reader import EFFECT, Reader
from unitmech.methods.binary.sample import Sample, chunks
from unitmech.rows import Array

_BEATEN_ERRORS, _BEATEN_RATIO = 3.0, 1.1
"""A reader is dropped if its loss exceeds the best by this many standard errors, and this ratio."""
_PULL = 2.0
"""Draws the effect's weights toward the level's, in units of one row's noise."""
_JACKKNIFE = 0.75
_DOUBT = 0.25


class Reading(NamedTuple):
    """Every reader's `values`, (kinds, folds, 1 + draws, rows), and the kinds' `weights`."""

    values: Array
    weights: Array

    @property
    def by_fold(self) -> Array:
        """The blend of each fold's readers, (folds, rows)."""
        return np.einsum("k,kfr->fr", self.weights, self.values[:, :, 0])

    @property
    def location(self) -> Array:
        return self.by_fold.mean(0)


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
        passes = [_out_of_fold(folds, sample) for folds in readers.values()]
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

    @property
    def doubt_weights(self) -> Array:
        """For variances. A reader that the data could not rule out counts even with no weight."""
        return (1 - _DOUBT) * self.level_weights + _DOUBT / len(self.kinds)

    def levels(self, columns: Array, share: float) -> Reading:
        return Reading(self._read(columns, np.array([1 - share, share]), True), self.level_weights)

    def departures(self, columns: Array, draws: bool = True) -> Reading:
        """Of effects from the training rows' average."""
        values = self._read(columns, EFFECT, draws)
        values -= self.offsets[:, :, : values.shape[2], None]
        return Reading(values, self.effect_weights)

    def covariance(self, first: Reading, second: Reading) -> Array:
        """Of two readings' locations, for each row.

        The posterior knows nothing of the search that chose its form, and the jackknife over folds
        rests on few values, so the two are averaged. Disagreement between kinds adds to both.
        """
        draws, strays, gaps = zip(self._errors(first), self._errors(second), strict=True)
        _, folds, count, _ = draws[0].shape
        posterior = self.doubt_weights @ np.einsum("kfdr,kfdr->kr", *draws) / (folds * count)
        sampling = (1 - _JACKKNIFE) * posterior + _JACKKNIFE * np.einsum("fr,fr->r", *strays)
        return (1 - 1 / folds) * sampling + self.doubt_weights @ np.multiply(*gaps)

    def fold_variances(self, reading: Reading) -> Array:
        """Of `reading.by_fold`, each from its own fold's readers alone."""
        means, draws = reading.values[:, :, 0], reading.values[:, :, 1:]
        posterior = np.einsum("kfdr,kfdr->kfr", draws, draws) / draws.shape[2]
        return np.tensordot(self.doubt_weights, (means - reading.by_fold) ** 2 + posterior, 1)

    def _errors(self, reading: Reading) -> tuple[Array, Array, Array]:
        """The draws, each fold's gap from the folds' mean, and each kind's from the blend."""
        folds = Reading(reading.values, self.level_weights).by_fold
        kinds = reading.values[:, :, 0].mean(1)
        return reading.values[:, :, 1:], folds - folds.mean(0), kinds - reading.weights @ kinds

    def _read(self, columns: Array, mix: Array, draws: bool) -> Array:
        return np.array([kind[0].read_folds(kind, columns, mix, draws) for kind in self.readers])


def factual(arms: Array, treatment: Array) -> Array:
    return np.where(treatment, arms[..., 1], arms[..., 0])


def _out_of_fold(readers: list[Reader], sample: Sample) -> tuple[Array, Array]:
    """Each row's arms by the reader that held it out, and each reader's mean effect on all rows."""
    arms, totals = np.empty((len(sample.fold), 2)), np.zeros((len(readers), 1 + DRAWS))
    for (fold, reader), rows in product(enumerate(readers), chunks(len(sample.fold))):
        columns, own = sample.columns[:, rows], sample.fold[rows] == fold
        effects = reader.read(columns, EFFECT)
        (untreated,) = reader.read(columns.compress(own, 1), np.array([1.0, 0.0]), draws=False)
        arms[rows][own] = np.column_stack([untreated, untreated + effects[0, own]])
        totals[fold] += effects.sum(1)
    return arms, totals / len(sample.fold)


def _contenders(losses: Array) -> Array:
    # Square roots, or the few rows on which a reader fails worst would hide its defeat.
    gaps = np.sqrt(losses) - np.sqrt(losses[losses.mean(1).argmin()])
    unproven = gaps.mean(1) <= _BEATEN_ERRORS * gaps.std(1) / np.sqrt(gaps.shape[1])
    return np.flatnonzero(unproven | (losses.mean(1) <= _BEATEN_RATIO * losses.mean(1).min()))


def _simplex(errors: Array, anchor: Array, pull: float) -> Array:
    """Weights that sum to one and minimise `|w @ errors|^2 + pull |w - anchor|^2`."""
    # On the simplex both parts are homogeneous, so non-negative least squares finds the direction.
    penalty = np.sqrt(pull) * (np.eye(len(anchor)) - anchor[:, None] * np.ones(len(anchor)))
    system = np.vstack([errors.T, penalty])
    system = np.vstack([system / np.linalg.norm(system), np.ones(len(anchor))])
    weights = nnls(system, np.append(np.zeros(len(system) - 1), 1))[0]
    return weights / weights.sum()
