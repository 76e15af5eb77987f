"""The unit regressor's fit. A round takes three steps, each judged on rows that it left out.

1. A Gaussian process and boosted trees predict the outcome, and are stacked.
2. Unit networks, one a fold, learn how the residuals spread. With a separate query they predict.
3. The outcome's law is fitted to those predictions, and the labels are judged under it.

The first round trusts every label. If some then look bad, further rounds weigh each label by its
probability of being sound, as in the EM algorithm.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch

from unitmech.errors import CellError
from unitmech.methods.folds import Ensemble, FoldPlan, deal_folds, out_of_fold, train_folds
from unitmech.methods.parallel import across_cores
from unitmech.methods.regression.boosting import BoostedTrees, boost, folds_for
from unitmech.methods.regression.calibration import HeldOut, calibrate, typical
from unitmech.methods.regression.gaussian_process import GaussianProcess
from unitmech.methods.regression.labels import Verdict, judge
from unitmech.methods.regression.model import (
    RegressionMechanism,
    Regressor,
    Stack,
    factual_query,
    member_laws,
)
from unitmech.methods.regression.outcome_law import Summary
from unitmech.methods.regression.preprocessing import DistinctRows, Features, Warp, standardise
from unitmech.methods.regression.settings import SHORT, RegressorSettings
from unitmech.methods.regression.smoothing import smooth
from unitmech.methods.scaling import Scaling
from unitmech.methods.stacking import stacking_weights
from unitmech.models.tabular import TabularUnit
from unitmech.models.unit import Abduction, Bilinear
from unitmech.rows import Array, Rows
from unitmech.training.runtime import isolated

ROUNDS = 6
SETTLED = 0.05
"""Rounds stop once the labels' changes of weight hold under this part of the squared error."""
FARTHEST = 1e4
"""Outcomes are clipped at this many spreads, so that their squares fit in single precision."""
WIDE = 30
"""Where clipped outcomes prove real, the spread is set so that they lie so many spreads out."""
RAW_MARGIN = 0.8
"""A skewed outcome is smoothed as it is only if that leaves under this part of the error."""
EVEN_PULL = 50.0
"""In rows: how strongly the stack is drawn to equal parts."""
LEAST_SHARE = 0.03
"""Trees with less of the stack are dropped."""
RESIDUAL_FREEDOM, OUTCOME_FREEDOM = 5.0, 30.0
"""Of the members' Student-t loss. A location that is to be a mean needs light tails."""

Progress = Callable[[str], None]


@dataclass(frozen=True)
class _Round:
    """`summary` is held out, and `error` holds each row's squared error as the models saw it."""

    stack: Stack | None
    ensemble: Ensemble[TabularUnit]
    summary: Summary
    error: Array


@dataclass(frozen=True)
class _Training:
    """What all rounds share. `weight` has a mean of one."""

    settings: RegressorSettings
    rows: Rows
    weight: Array
    seed: int
    evidence: Features
    query: Features
    units: Scaling

    @cached_property
    def features(self) -> Array:
        return self.evidence(self.rows.evidence)

    @cached_property
    def outcome(self) -> Array:
        reach = FARTHEST * self.units.spread
        return self.rows.y.clip(self.units.centre - reach, self.units.centre + reach)

    def held_out(self, summary: Summary) -> HeldOut:
        return HeldOut(self.outcome, self.weight, *summary)


def fit_regressor(
    settings: RegressorSettings,
    rows: Rows,
    weight: Array,
    seed: int,
    progress: Progress | None = None,
) -> Regressor:
    """`weight` is positive. `progress` is told of each step as it starts."""
    distinct, progress = DistinctRows.of(rows, weight), progress or (lambda step: None)
    training = _prepare(settings, distinct, seed)
    trust, law = np.ones(len(training.rows)), None
    fitted = _fit_round(training, trust, progress)
    if wider := _wider_units(training, fitted):
        training = replace(training, units=wider)
        fitted = _fit_round(training, trust, progress)
    units = training.units
    if np.ptp(training.outcome):
        if not settings.trust_labels:
            fitted, trust = _resist(training, fitted, progress)
        progress("Fitting the outcome's law")
        law = calibrate(training.held_out(fitted.summary), trust, units, 1 + _optimism(fitted))
    else:
        units = Scaling(units.centre, np.asarray(0.0))
    mechanism = RegressionMechanism(fitted.ensemble, training.query, units, law)
    share = float(np.average(1 - trust, weights=training.weight))
    held_out = np.array(fitted.summary)[:, distinct.source]
    bad = 1 - trust[distinct.source]
    return Regressor(training.evidence, fitted.stack, mechanism, bad, share, held_out)


def _prepare(settings: RegressorSettings, distinct: DistinctRows, seed: int) -> _Training:
    rows, evidence = distinct.rows, Features.fit(distinct.rows.evidence)
    query = Features.fit(rows.query) if rows.query.shape[1] else evidence
    # A weight divides its row's noise, and the kernel's matrix must stay well conditioned.
    weight = (distinct.weight / distinct.weight.mean()).clip(1e-6, 1e3)
    return _Training(settings, rows, weight, seed, evidence, query, standardise(rows.y))


def _wider_units(training: _Training, fitted: _Round) -> Scaling | None:
    """Units that clip none of the outcomes that the features predict, if these ones do."""
    gaps, standard = abs(training.rows.y - training.units.centre), training.units(training.outcome)
    real = (gaps > FARTHEST * training.units.spread) & (
        abs(fitted.summary.prediction - standard) < FARTHEST / 2
    )
    return Scaling(training.units.centre, np.median(gaps[real]) / WIDE) if real.any() else None


def _resist(training: _Training, first: _Round, progress: Progress) -> tuple[_Round, Array]:
    """The last round and each label's trust; or the first round, if no label is clearly bad."""

    def judged(fitted: _Round) -> Verdict:
        progress("Judging the labels")
        return judge(training.held_out(fitted.summary), training.units)

    fitted, verdict, used = first, judged(first), np.ones(len(first.error))
    for _ in range(1, ROUNDS):
        before = training.weight * fitted.error
        if abs(verdict.weight - used) @ before <= SETTLED * verdict.weight @ before:
            break
        used = verdict.weight
        fitted = _fit_round(training, used, progress)
        verdict = judged(fitted)
        after = training.weight * fitted.error
        if verdict.trust.min() == 1 or verdict.weight @ ((1 - SETTLED) * before - after) < 0:
            break
    return (fitted, verdict.trust) if verdict.clear else (first, np.ones(len(used)))


def _fit_round(training: _Training, trust: Array, progress: Progress) -> _Round:
    target, weight = _winsorised(training.units(training.outcome), trust), training.weight * trust
    if training.rows.query.shape[1] or training.settings.mean_model == "network":
        progress("Training the unit networks")
        ensemble, location, scale = _train(training, target, weight, None)
        return _Round(None, ensemble, Summary(location, np.log(scale)), (target - location) ** 2)
    progress("Fitting the Gaussian process and the trees")
    stack, prediction = _fit_stack(training, target, trust)
    progress("Training the unit networks")
    warp = stack.process.warp
    residual = target - prediction if warp is None else warp(target) - warp(prediction)
    ensemble, _, scale = _train(training, residual / typical(residual, weight), weight, stack)
    return _Round(stack, ensemble, Summary(prediction, np.log(scale)), (target - prediction) ** 2)


def _winsorised(outcome: Array, trust: Array) -> Array:
    """No outcome lies further from the trusted ones than those range, less their very ends."""
    levels = np.array([0, 1]) + max(0.005, min(0.2, 1.5 / len(outcome))) * np.array([1, -1])
    low, high = np.quantile(outcome, levels, weights=trust, method="inverted_cdf")
    return outcome.clip(2 * low - high, 2 * high - low) if low < high else outcome


def _fit_stack(training: _Training, target: Array, trust: Array) -> tuple[Stack, Array]:
    """The stack, and its held-out predictions."""
    weight, chosen = training.weight * trust, training.settings.mean_model
    fold = deal_folds(target, folds_for(len(target)), training.seed)
    jobs: list[Callable[[], tuple[Any, Array]]] = [partial(_smooth, training, target, trust)]
    jobs += [
        partial(boost, training.features, target, weight, fold == k, training.seed + k)
        for k in range(fold.max() + 1 if chosen != "process" else 0)
    ]
    (process, smoothed), *boosted = across_cores(jobs)
    by_trees = smoothed.copy()
    for k, (_, predicted) in enumerate(boosted):
        by_trees[fold == k] = predicted
    limits = _limits(target[trust >= trust.max() / 2])
    held_out = np.clip([smoothed, by_trees], *limits)
    optimism = [1 + process.kernel.optimism(len(target)), 1]
    errors = (np.sqrt(weight) * (target - held_out)).T * optimism
    share = stacking_weights(errors, EVEN_PULL, noise=np.mean(errors**2, 0).min() + 1e-12)[1]
    share = {"process": 0.0, "trees": 1.0}.get(chosen, float(share))
    if share < LEAST_SHARE:
        return Stack(process, limits=limits), held_out[0]
    trees = BoostedTrees(tuple(model for model, _ in boosted))
    return Stack(process, trees, share, limits), np.array([1 - share, share]) @ held_out


def _limits(outcome: Array) -> tuple[float, float]:
    margin = np.ptp(outcome) / 2
    return float(outcome.min() - margin), float(outcome.max() + margin)


@isolated()
def _smooth(training: _Training, target: Array, trust: Array) -> tuple[GaussianProcess, Array]:
    """A skewed outcome is smoothed on a log-like scale, unless a short table shows that worse."""
    weight, warp = training.weight * trust, Warp.for_skew(target, training.weight * trust)

    def fit(outcome: Array) -> tuple[GaussianProcess, Array]:
        try:
            return smooth(training.features, outcome, training.weight, trust, training.seed)
        except torch.linalg.LinAlgError:
            raise CellError("the kernel could not be fitted. Look for extreme values.") from None

    if warp is None:
        return fit(target)
    process, level = fit(warp(target))
    warp = warp.unbiased(level, target, weight)
    fits = [(replace(process, warp=warp), warp.back(level))]
    if len(target) < SHORT:
        fits.append(fit(target))
    errors = [weight @ (target - held) ** 2 for _, held in fits]
    return fits[-1] if errors[-1] < RAW_MARGIN * errors[0] else fits[0]


def _train(
    training: _Training, target: Array, weight: Array, stack: Stack | None
) -> tuple[Ensemble[TabularUnit], Array, Array]:
    """The members, and each row's location and scale by the one that held it out.

    `target` is the outcome, or else the residual from `stack`.
    """
    settings, rows, width = training.settings, len(target), len(training.evidence.sources)
    inputs = {
        "evidence": training.features,
        "query": training.query.linear(factual_query(training.rows)).astype(np.float32),
    }
    plan = settings.network_for(rows, width, predicts=stack is None)
    point, alpha = settings.abduction == "point", 1 if settings.abduction == "cauchy" else 2
    network = TabularUnit(
        Abduction(width * (1 + plan.ramps), plan.hidden, settings.coordinates, point, "silu"),
        Bilinear(inputs["query"].shape[1], settings.coordinates, alpha),
        width,
        plan.ramps,
        OUTCOME_FREEDOM if stack is None else RESIDUAL_FREEDOM,
    )
    floor = np.full(rows, _floor(target) if stack is None else 0.05)
    columns = inputs | {"outcome": target, "floor": floor, "weight": weight}
    fold = deal_folds(target, settings.members, training.seed)
    (ensemble,) = train_folds([FoldPlan(network, columns, fold, training.seed, plan.budget)])
    if isinstance(ensemble, CellError):
        raise ensemble
    location, scale = member_laws(network.outputs, ensemble, inputs)
    return ensemble, out_of_fold(location, fold), out_of_fold(scale, fold)


def _floor(outcome: Array) -> float:
    """The least scale that the outcomes' ties allow, so that no member collapses onto them."""
    values, which, counts = np.unique(outcome, return_inverse=True, return_counts=True)
    if len(values) == 1 or counts.max() > len(outcome) / 5:
        return 0.4
    gaps = np.r_[np.inf, np.diff(values), np.inf]
    return 0.4 * float(np.median(np.minimum(gaps[:-1], gaps[1:])[which]))


def _optimism(fitted: _Round) -> float:
    """By what part the held-out errors fall short, since the kernel's settings saw their rows."""
    if fitted.stack is None:
        return 0.0
    return (1 - fitted.stack.tree_share) * fitted.stack.process.kernel.optimism(len(fitted.error))
