"""Fitting the linear mixed model: its mean, its variance components and its bad events."""

from dataclasses import replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from unitmech.methods.gaussian import FREE, Moments, regress
from unitmech.methods.panel.likelihood import GAUSSIAN, Events, Posterior
from unitmech.methods.panel.linear import MixedModel, SplineBasis
from unitmech.methods.panel.outliers import BadEvents, without
from unitmech.methods.panel.settings import PanelSettings
from unitmech.methods.panel.variance import Components, fit_components, rate_limits
from unitmech.rows import Array

POLYNOMIALS = 6
SAMPLE = 20_000
"""Events enough to fit a handful of variances."""
MOST_TIED = 0.25
"""Where this share of outcomes have one value, as zeros may, all others would pass for errors."""

_ROUNDS = 6
_RUN = 25
# Heavier tails would discount the ordinary far units of a skewed population, and bias its mean.
_MEAN_FREEDOM = 30
_CHUNK_VALUES = 2_000_000


class Panel(NamedTuple):
    """Standardised. `evidence` has a row for each unit, and the rest are in a series' order."""

    evidence: Array
    unit: Array
    query: Array
    outcome: Array


class MixedFit(NamedTuple):
    model: MixedModel
    contamination: BadEvents
    series: Events
    """Before the variance components are applied."""
    held_out_mean: Array
    """Each event's, from the other folds."""
    bad: Array


def fit_mixed(
    panel: Panel, timed: bool, fold: Array, settings: PanelSettings, rng: np.random.Generator
) -> MixedFit:
    """Takes turns at the variance components, the bad events, and the mean by least squares."""
    model, plain = _first_model(panel, timed, settings), settings.linear
    commonest = np.unique_counts(panel.outcome).counts.max()
    robust = not settings.trust_labels and commonest < MOST_TIED * len(panel.outcome)
    contamination, bad = BadEvents(0.05 * robust), (abs(panel.outcome) > 4) & robust
    series = _series(model, panel)
    sample, loss = sample_events(series, rng), np.inf
    for done in range(_ROUNDS):
        parts = _moments(model, panel, without(series, bad), fold)
        model, losses = _with_components(_with_mean(model, parts, plain), panel, bad, sample)
        lines = model.lines
        if done == 1 and not plain:
            model = _curved(model, losses, panel, bad, sample, settings)
        series = _series(model, panel)
        sound = contamination.judge(model.components(series), model.components.freedom).sound
        contamination = contamination.revised(series, sound) if robust else contamination
        changed, bad = np.mean(bad != (sound < 0.5)), sound < 0.5
        before, loss = loss, losses.sum() / sample.sum()
        settled = changed < 2e-3 if robust else abs(before - loss) < 1e-6
        if done and settled and model.lines == lines:
            break
    held_out = np.empty(len(series))
    for k in range(len(parts)):
        others = _with_mean(model, parts[:k] + parts[k + 1 :], plain)
        held_out[fold == k] = _series(others, panel, fold == k).mean
    return MixedFit(model, contamination, series, held_out, bad)


def _first_model(panel: Panel, timed: bool, settings: PanelSettings) -> MixedModel:
    """The slope is in time, or with no time in the query if that is one column."""
    sloped = timed or panel.query.shape[1] == 1
    query, evidence = (
        SplineBasis.of(values, settings.linear) for values in (panel.query, panel.evidence)
    )
    freedom = GAUSSIAN if settings.trust_labels else 15
    start = Components(np.diag([0.5, 0.2][: 1 + sloped]), 0.3, 0.3, freedom=freedom)
    serial = timed and settings.serial_correlation
    model = _padded(MixedModel(timed, serial, query, evidence, np.empty(0), start))
    rate = np.sqrt(np.prod(rate_limits(_series(model, panel))))
    return replace(model, components=replace(start, rate=float(rate)))


def _series(model: MixedModel, panel: Panel, kept: Array | slice = slice(None)) -> Events:
    return model.series(model.trend(panel.evidence), *(part[kept] for part in panel[1:]))


def _with_components(
    model: MixedModel, panel: Panel, bad: Array, sample: Array
) -> tuple[MixedModel, Array]:
    """The model with its variance components fitted, and each sampled unit's loss."""
    series = without(_series(model, panel, sample), bad[sample])
    components = fit_components(series, model.components)
    losses = Posterior(components(series), components.freedom).loss()
    return replace(model, components=components), losses


def _curved(
    model: MixedModel,
    losses: Array,
    panel: Panel,
    bad: Array,
    sample: Array,
    settings: PanelSettings,
) -> MixedModel:
    """With more random effects, if AIC prefers them. Else smooth curves would pass for noise."""
    straight, effects = model.components, min(settings.coordinates, POLYNOMIALS)
    if model.lines == 1 or effects == 2:
        return model
    mixing = np.eye(effects, POLYNOMIALS) * np.hypot(straight.serial, straight.noise) / 2
    mixing[:2, :2] = straight.mixing
    start = replace(straight, mixing=mixing, serial=straight.serial / 2)
    curved, own = _with_components(_padded(replace(model, components=start)), panel, bad, sample)
    events = int(sample.sum()) if settings.small_sample_correction else np.inf
    added = _penalty(start, events) - _penalty(straight, events)
    return curved if (losses - own).sum() > added else model


def _penalty(components: Components, events: float) -> float:
    """Half of AICc's. Where the events are few, many random effects could fit them exactly."""
    count = len(components.vector())
    return count + count * (count + 1) / max(events - count - 1, 1e-9)


def sample_events(series: Events, rng: np.random.Generator) -> Array:
    """Marks about `SAMPLE` events, of random units. A very long series gives evenly spaced runs."""
    if len(series) <= SAMPLE:
        return np.ones(len(series), bool)
    stride = -(-series.counts // (SAMPLE // min(len(series.starts), 100)))
    kept = series.position // _RUN % series.each(stride) == 0
    order = rng.permutation(len(series.starts))
    # Units with one event say nothing of how the variance divides, so they come last.
    order = order[np.argsort(series.counts[order] == 1, kind="stable")]
    chosen = np.zeros(len(order), bool)
    chosen[order] = series.total(kept)[order].cumsum() <= SAMPLE
    return series.each(chosen) & kept


def _groups(model: MixedModel) -> Array:
    groups = model.query_basis.groups
    groups[: min(model.lines, 2)] = FREE
    for _ in range(model.lines):
        groups = np.r_[groups, groups.max() + 1 + model.evidence_basis.groups[1:]]
    return groups


def _with_mean(model: MixedModel, parts: list[Moments], plain: bool) -> MixedModel:
    moments, groups = reduce(add, parts), _groups(model)
    groups = np.full(len(groups), FREE) if plain else groups
    return replace(model, weights=regress(replace(moments, rows=moments.rows or 1), groups).mean)


def _padded(model: MixedModel) -> MixedModel:
    """With a weight of zero for each term that has none yet."""
    missing = len(_groups(model)) - len(model.weights)
    return replace(model, weights=np.pad(model.weights, (0, missing)))


def _moments(model: MixedModel, panel: Panel, series: Events, fold: Array) -> list[Moments]:
    """For each fold, those of generalised least squares."""
    series, freedom = model.components(series), max(model.components.freedom, _MEAN_FREEDOM)
    size = _CHUNK_VALUES // len(model.query_basis.groups)
    parts = []
    for k in range(fold.max() + 1):
        events = np.flatnonzero(fold == k)
        firsts = np.flatnonzero(np.diff(series.unit[events], prepend=-1))
        cuts = firsts[1:][np.diff(firsts // size) > 0]
        pieces = (
            _piece(model, panel.evidence, panel.query[part], Posterior(series.take(part), freedom))
            for part in np.split(events, cuts)
        )
        parts.append(reduce(add, pieces))
    return parts


def _piece(model: MixedModel, evidence: Array, query: Array, posterior: Posterior) -> Moments:
    """The evidence's terms are constant in a unit, so they multiply sums over its events."""
    series = posterior.series
    terms = model.evidence_basis(evidence[series.unit[series.starts]])[:, 1:]
    lines = model.polynomials(query)[: model.lines]
    columns = np.vstack([np.nan_to_num(series.outcome), model.query_basis(query).T])
    solved = posterior.covariance.solve(np.vstack([lines, columns])) * series.each(posterior.weight)
    sums, count = [series.total(line * solved) for line in lines], len(lines)
    between = np.block([[(terms.T * row) @ terms for row in own[:count]] for own in sums])
    mixed = np.hstack([own[count:] @ terms for own in sums])
    whole = np.block([[solved[count:] @ columns.T, mixed], [mixed.T, between]])
    return Moments(whole[1:, 1:], whole[0, 1:], whole[0, 0], int(series.known.sum()))
