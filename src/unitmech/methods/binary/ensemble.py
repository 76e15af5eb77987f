"""Stacks the outcome regressions by their losses on rows that they did not train on."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from unitmech.methods.binary.outcome import DRAWS, EFFECT, OutcomeModel
from unitmech.methods.binary.study import Study, factual
from unitmech.methods.parallel import chunks
from unitmech.methods.stacking import stacking_weights
from unitmech.rows import Array

_BEATEN_ERRORS, _BEATEN_RATIO = 3.0, 1.1
"""A model is dropped if its loss exceeds the best by this many standard errors, and this ratio."""
_PULL = 2.0
"""Draws the effect's weights toward the level's, with the strength of this many rows."""
_TIE_BREAK = 1e-12
_JACKKNIFE = 0.75
_EVEN_SHARE = 0.25
_BINS, _ROWS_A_BIN = 10, 200
_CLUSTER_BAR = 3.0


class Predictions(NamedTuple):
    """Every model's `values`, (kinds, folds, 1 + draws, rows), and the kinds' `weights`."""

    values: Array
    weights: Array

    @property
    def by_fold(self) -> Array:
        """The blend of each fold's models, (folds, rows)."""
        return np.einsum("k,kfr->fr", self.weights, self.values[:, :, 0])

    @property
    def location(self) -> Array:
        return self.by_fold.mean(0)


@dataclass(frozen=True)
class OutcomeEnsemble:
    """`models` is indexed by kind, then fold.

    `level_weights` sum to one. `effect_weights` may sum to less, which shrinks every unit's effect
    toward the average. `offsets` is each model's mean effect on the training rows, shaped
    (kinds, folds, 1 + draws). `held_out` is each training row's two arms, out of fold.
    """

    kinds: list[str]
    models: list[list[OutcomeModel]]
    level_weights: Array
    effect_weights: Array
    offsets: Array
    held_out: Array

    @classmethod
    def fit(cls, models: dict[str, list[OutcomeModel]], study: Study, propensity: Array) -> Self:
        passes = [_out_of_fold(folds, study) for folds in models.values()]
        arms, offsets = (np.array(part) for part in zip(*passes, strict=True))
        errors = (factual(arms, study.treatment) - study.outcome)[:, study.used]
        scale = _noise_scale(errors, factual(arms, study.treatment)[:, study.used])
        errors /= scale
        kept = _contenders(errors**2)
        arms, offsets, errors = arms[kept], offsets[kept], errors[kept]
        level_weights = stacking_weights(errors.T, _TIE_BREAK)
        blend, effects = np.tensordot(level_weights, arms, 1), np.diff(arms)[..., 0]
        # Robinson's decomposition, whose loss ranks effects whatever the level's error.
        level = blend[:, 0] + propensity * (blend[:, 1] - blend[:, 0])
        departures = effects - offsets[:, study.fold, 0]
        rivals = np.vstack([departures, np.zeros(len(level))]) + (level_weights @ effects).mean()
        losses = rivals * (study.treatment - propensity) - (study.outcome - level)
        noise = np.mean((level_weights @ errors) ** 2)
        weights = stacking_weights(
            (losses[:, study.used] / scale).T,
            _PULL,
            np.append(level_weights, 0),
            noise + _TIE_BREAK,
        )
        if study.sample.groups is not None:
            parts = weights @ (losses - losses[-1]) * -losses[-1] * study.used
            weights[:-1] *= _believed(study.sample.totals(parts))
            weights[-1] = 1 - weights[:-1].sum()
        held_out = level[:, None] + (weights @ rivals)[:, None] * ([0, 1] - propensity[:, None])
        kinds = [list(models)[place] for place in kept]
        chosen = [models[kind] for kind in kinds]
        return cls(kinds, chosen, level_weights, weights[:-1], offsets, held_out)

    @property
    def variance_weights(self) -> Array:
        """A model that the data could not rule out counts even with no weight."""
        return (1 - _EVEN_SHARE) * self.level_weights + _EVEN_SHARE / len(self.kinds)

    def levels(self, columns: Array, share: float) -> Predictions:
        mix = np.array([1 - share, share])
        return Predictions(self._predict(columns, mix, True), self.level_weights)

    def departures(self, columns: Array, draws: bool = True) -> Predictions:
        """Of effects from the training rows' average."""
        values = self._predict(columns, EFFECT, draws)
        values -= self.offsets[:, :, : values.shape[2], None]
        return Predictions(values, self.effect_weights)

    def covariance(self, first: Predictions, second: Predictions) -> Array:
        """Of two predictions' locations, for each row.

        The posterior knows nothing of the search that chose its form, and the jackknife over folds
        rests on few values, so the two are averaged. Disagreement between kinds adds to both.
        """
        draws, strays, gaps = zip(self._errors(first), self._errors(second), strict=True)
        _, folds, count, _ = draws[0].shape
        posterior = self.variance_weights @ np.einsum("kfdr,kfdr->kr", *draws) / (folds * count)
        sampling = (1 - _JACKKNIFE) * posterior + _JACKKNIFE * np.einsum("fr,fr->r", *strays)
        return (1 - 1 / folds) * sampling + self.variance_weights @ np.multiply(*gaps)

    def fold_variances(self, predicted: Predictions) -> Array:
        """Of `predicted.by_fold`, each from its own fold's models alone."""
        means, draws = predicted.values[:, :, 0], predicted.values[:, :, 1:]
        posterior = np.einsum("kfdr,kfdr->kfr", draws, draws) / draws.shape[2]
        return np.tensordot(self.variance_weights, (means - predicted.by_fold) ** 2 + posterior, 1)

    def _errors(self, predicted: Predictions) -> tuple[Array, Array, Array]:
        """The draws, each fold's gap from the folds' mean, and each kind's from the blend."""
        folds = Predictions(predicted.values, self.level_weights).by_fold
        kinds = predicted.values[:, :, 0].mean(1)
        return predicted.values[:, :, 1:], folds - folds.mean(0), kinds - predicted.weights @ kinds

    def _predict(self, columns: Array, mix: Array, draws: bool) -> Array:
        return np.array([kind[0].predict_folds(kind, columns, mix, draws) for kind in self.models])


def _out_of_fold(models: list[OutcomeModel], study: Study) -> tuple[Array, Array]:
    """Each row's arms by the model that held it out, and each model's mean effect on all rows."""
    arms, totals = np.empty((len(study.fold), 2)), np.zeros((len(models), 1 + DRAWS))
    for (fold, model), rows in product(enumerate(models), chunks(len(study.fold))):
        columns, own = study.columns[:, rows], study.fold[rows] == fold
        effects = model.predict(columns, EFFECT)
        (untreated,) = model.predict(columns.compress(own, 1), np.array([1.0, 0.0]), draws=False)
        arms[rows][own] = np.column_stack([untreated, untreated + effects[0, own]])
        totals[fold] += effects.sum(1)
    return arms, totals / len(study.fold)


def _noise_scale(errors: Array, fitted: Array) -> Array:
    """Each row's relative noise, from the rows with a like fitted outcome.

    Where noise grows with the level, as with money, a few rows would otherwise decide the stack.
    """
    size, level = np.median(abs(errors), 0), np.median(fitted, 0)
    bins = np.argsort(np.argsort(level)) * np.clip(len(size) // _ROWS_A_BIN, 1, _BINS) // len(size)
    scale = (np.bincount(bins, size) / np.bincount(bins))[bins] + size.mean() / 4 + _TIE_BREAK
    return scale / scale.mean()


def _believed(gains: Array) -> float:
    """James and Stein's factor for departures that gain this much in each cluster.

    The regressions take rows as independent, so they mistake a few clusters' own effects for
    differences in the treatment's.
    """
    return max(0.0, 1 - _CLUSTER_BAR * (gains @ gains) / (gains.sum().clip(0) ** 2 + 1e-300))


def _contenders(losses: Array) -> Array:
    # Square roots, or the few rows on which a model fails worst would hide its defeat.
    gaps = np.sqrt(losses) - np.sqrt(losses[losses.mean(1).argmin()])
    unproven = gaps.mean(1) <= _BEATEN_ERRORS * gaps.std(1) / np.sqrt(gaps.shape[1])
    return np.flatnonzero(unproven | (losses.mean(1) <= _BEATEN_RATIO * losses.mean(1).min()))
