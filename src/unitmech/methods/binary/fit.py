"""The fit of a treatment's effect, for each arm against one control.

1. Deal the folds, estimate the propensity, and refuse arms that do not overlap.
2. In each fold regress the outcome in three ways on the covariates and that propensity, and stack
   the regressions by their held-out loss.
3. If the estimand is a location, bound the outcomes about that fit and repeat step 2.
4. Form the AIPW scores from the held-out predictions. If another split moves them, pool several.
5. If some covariates are only controls, regress the scores on the others.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from unitmech.errors import CellError
from unitmech.files import derive_seed
from unitmech.methods.base import Task, attempt, with_survivors
from unitmech.methods.binary import robust
from unitmech.methods.binary.aipw import Scores
from unitmech.methods.binary.averages import TreatmentModel
from unitmech.methods.binary.ensemble import OutcomeEnsemble
from unitmech.methods.binary.model import EffectMechanism, EffectModel
from unitmech.methods.binary.outcome import ExtendedRegression, OutcomeModel, fit_stepwise
from unitmech.methods.binary.propensity import Assignment, check_arms, check_columns
from unitmech.methods.binary.random_features import fit_random_features
from unitmech.methods.binary.single_index import fit_single_index
from unitmech.methods.binary.study import Standardiser, Study, factual
from unitmech.methods.folds import deal_folds
from unitmech.methods.inference import Sample
from unitmech.methods.noise import student_by_quantiles
from unitmech.methods.parallel import chunks
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows
from unitmech.training.budget import Budget

_TASKS_A_STACK = 24
_ROBUST_PASSES = 2
_CLOSED_FORM = {"terms": fit_stepwise, "index": fit_single_index, "features": fit_random_features}

_MOST_SPLITS = 5
_FEW_ROWS = 3000
_UNSTABLE = 0.3
"""More splits are pooled if one moves the average by this many standard errors."""

_Regress = Callable[[list[tuple[Study, Array]]], list[OutcomeEnsemble]]
"""From binary studies, each with its propensity."""


class EffectSettings(NamedTuple):
    """`regressions` names those of the outcome, and `budget` is the network's."""

    regressions: Sequence[str]
    folds: int
    splits: int | None
    propensity: str
    estimand: str
    budget: Budget


@dataclass(frozen=True)
class _Prepared:
    """`study` holds what least squares sees: the outcomes, or their bounded form if `bounded`."""

    rows: Rows
    evidence: Standardiser
    outcome: Scaling
    study: Study
    assignment: Assignment
    bounded: bool = False


def fit_effects(
    tasks: Sequence[Task], settings: EffectSettings, device: str, names: Sequence[str] = ()
) -> Iterator[TreatmentModel | CellError]:
    """A query numbers its row's arm from 0, the control, and a missing outcome is NaN.

    The rows' `unit` is their cluster. They may know a `propensity`, a survey `weight`, and
    `controls`: covariates that are adjusted for, but are no evidence. `names` are the columns of
    the evidence and the controls, for messages.
    """
    regress = partial(_regress, settings, device)
    for span in chunks(len(tasks), _TASKS_A_STACK):
        prepared = [attempt(_prepare, task, settings, names) for task in tasks[span]]
        yield from with_survivors(partial(_fit, settings, regress), prepared)


def _prepare(task: Task, settings: EffectSettings, names: Sequence[str]) -> _Prepared:
    rows = task.train.join(task.validation)
    if rows.query.shape[1] != 1:
        raise CellError("this learner needs a world whose query is one binary treatment.")
    treatment, seen = rows.query[:, 0].astype(float), ~np.isnan(rows.y)
    sample = Sample.of(len(rows), rows.known.get("weight"), rows.unit)
    check_arms(treatment, seen, sample)
    if settings.estimand == "location":
        robust.check_ties(rows.y[seen], treatment[seen])
    covariates = np.hstack([rows.evidence, rows.known.get("controls", rows.evidence[:, :0])])
    evidence = Standardiser.fit(
        covariates, [rows.y, *(treatment == np.c_[1 : treatment.max() + 1])]
    )
    outcome, columns = Scaling.by_moments(rows.y[seen]), evidence(covariates)
    if sample.groups is not None and _has_fixed_effects(columns, treatment, sample):
        # A cluster's own effect can be fitted only from its own rows, so folds must cut clusters.
        sample = replace(sample, groups=None)
    scaled = np.nan_to_num(outcome(rows.y))
    study = Study(columns, treatment, scaled, np.zeros(len(rows), int), task.seed, seen, sample)
    names = [*names] or [f"x{column}" for column in range(covariates.shape[1])]
    check_columns(study, names)
    study, assignment = _split(rows, study, settings, task.seed)
    assignment.check(study, [*names, *(names[source] for source in evidence.codes.sources)])
    return _Prepared(rows, evidence, outcome, study, assignment)


def _has_fixed_effects(columns: Array, treatment: Array, sample: Sample) -> bool:
    """Whether most clusters hold several arms, and have a column that marks them alone."""
    sizes = sample.totals(np.ones(len(treatment)))
    mixed = sizes * sample.totals(treatment**2) > sample.totals(treatment) ** 2
    marked = (np.count_nonzero(sample.totals(1.0 * (c > c.min()))) == 1 for c in columns)
    return bool(min(mixed.sum(), sum(marked)) > len(sizes) / 2)


def _split(
    rows: Rows, study: Study, settings: EffectSettings, seed: int
) -> tuple[Study, Assignment]:
    fold = deal_folds(study.treatment + ~study.used / 2, settings.folds, seed, study.sample.groups)
    study = replace(study, fold=fold, seed=seed)
    known = rows.known.get("propensity") if settings.propensity == "auto" else None
    if settings.propensity == "constant":
        known = np.tile(np.bincount(study.treatment.astype(int))[1:] / len(rows), (len(rows), 1))
    return study, Assignment.fit(study, known)


def _fit(
    settings: EffectSettings, regress: _Regress, tasks: list[_Prepared]
) -> list[TreatmentModel]:
    fits = _each_arm(tasks, regress)
    for _ in range(0 if settings.estimand == "mean" else _ROBUST_PASSES):
        found = enumerate(map(partial(_bounded, settings), tasks, fits))
        heavy = {place: task for place, task in found if task is not None}
        for place, refit in zip(heavy, _each_arm([*heavy.values()], regress), strict=True):
            tasks[place], fits[place] = heavy[place], refit
    return [*map(partial(_finish, settings, regress), tasks, fits)]


def _each_arm(tasks: list[_Prepared], regress: _Regress) -> list[list[OutcomeEnsemble]]:
    pairs = [pair for task in tasks for pair in task.assignment.contrasts(task.study)]
    found = iter(regress(pairs))
    return [[*islice(found, task.study.arms - 1)] for task in tasks]


def _regress(
    settings: EffectSettings, device: str, pairs: list[tuple[Study, Array]]
) -> list[OutcomeEnsemble]:
    networks: list[list[OutcomeModel]] = [[]] * len(pairs)
    if "network" in settings.regressions:
        from unitmech.methods.binary.network import fit_networks

        networks = fit_networks([study for study, _ in pairs], settings.budget, device)
    kinds, ensembles = [kind for kind in settings.regressions if kind in _CLOSED_FORM], []
    for (study, propensity), network in zip(pairs, networks, strict=True):
        models = {kind: _CLOSED_FORM[kind](study) for kind in kinds}
        if study.extenders:
            models = {
                k: [*map(ExtendedRegression, own, study.extenders)] for k, own in models.items()
            }
        models |= {"network": network} if network else {}
        ensembles.append(OutcomeEnsemble.fit(models, study, propensity))
    return ensembles


def _held_out(task: _Prepared, ensembles: list[OutcomeEnsemble]) -> Array:
    """Each row's outcome under each arm: the models' mean for the control, plus each's effect."""
    pairs = np.stack([ensemble.held_out for ensemble in ensembles], axis=-1)
    effects = np.insert(pairs[:, 1] - pairs[:, 0], 0, 0, axis=1)
    return task.outcome.restore(pairs[:, 0].mean(1, keepdims=True) + effects)


def _bounded(
    settings: EffectSettings, task: _Prepared, ensembles: list[OutcomeEnsemble]
) -> _Prepared | None:
    """The task with its outcomes bounded about the best fit so far, unless it keeps to means."""
    seen, scaled = task.study.used, task.study.outcome.copy()
    observed, treatment = task.rows.y[seen], task.study.treatment[seen]
    # A few wild outcomes can make least squares fit worse than the arms' medians.
    held_out = factual(_held_out(task, ensembles)[seen], treatment)
    fits = held_out, robust.arm_medians(observed, treatment)
    fitted = min(fits, key=lambda fit: np.median(abs(observed - fit)))
    wanted = task.bounded or settings.estimand == "location"
    if not (wanted or robust.heavy_on_both_sides(observed, fitted, treatment)):
        return None
    bounded = robust.bounded(observed, fitted, treatment)
    scaling = Scaling.by_moments(bounded)
    scaled[seen] = scaling(bounded)
    return replace(task, outcome=scaling, study=replace(task.study, outcome=scaled), bounded=True)


def _scores(task: _Prepared, ensembles: list[OutcomeEnsemble]) -> Scores:
    rows, treatment, seen = task.rows, task.study.treatment, task.study.used
    arms, outcome = _held_out(task, ensembles), rows.y.astype(float)
    if task.bounded:
        fitted = factual(arms, treatment)
        outcome[seen] = robust.bounded(outcome[seen], fitted[seen], treatment[seen])
    sample = Sample.of(len(rows), rows.known.get("weight"), rows.unit)
    _, propensity, chance, supported = task.assignment
    binary = bool(np.isin(outcome[seen], (0, 1)).all())
    scores = Scores(treatment, outcome, arms, propensity, chance, supported, sample, binary=binary)
    return scores.as_probabilities() if binary else scores


def _wanted_splits(splits: list[Scores]) -> int:
    """A short table gets a second split, and then more if the two differ."""
    if len(splits) == 1:
        return 2 if len(splits[0].treatment) <= _FEW_ROWS else 1
    first, second = (np.diff(each.by_arm) for each in splits[:2])
    sample, rows = splits[0].sample, len(first)
    moved, sampled = (
        np.sum(sample.totals(sample.weights[:, None] * (part - part.mean(0))) ** 2, 0)
        for part in (first - second, first)
    )
    moved = np.maximum(moved, rows**2 * np.average(first - second, 0, sample.weights) ** 2)
    return _MOST_SPLITS if (moved / 2 > _UNSTABLE**2 * sampled).any() else 2


def _finish(
    settings: EffectSettings, regress: _Regress, task: _Prepared, ensembles: list[OutcomeEnsemble]
) -> TreatmentModel:
    splits = [_scores(task, ensembles)]
    while len(splits) < (settings.splits or _wanted_splits(splits)):
        seed = derive_seed(task.study.seed, len(splits))
        study, assignment = _split(task.rows, task.study, settings, seed)
        again = replace(task, study=study, assignment=assignment)
        splits.append(_scores(again, *_each_arm([again], regress)))
    scores = Scores.pooled(splits).with_allowance()
    models = [_model(task, scores, arm, own) for arm, own in enumerate(ensembles, 1)]
    if "controls" in task.rows.known:
        models = [_without_controls(task, model, regress) for model in models]
    columns = models[0].evidence(task.rows.evidence).astype(np.float32)
    return TreatmentModel(models, columns, len(splits))


def _model(task: _Prepared, scores: Scores, arm: int, ensemble: OutcomeEnsemble) -> EffectModel:
    overlap, residual = task.assignment.overlaps[arm - 1], task.rows.y - scores.arms[:, [0, arm]].T
    gaps = [
        residual[place, scores.seen & (scores.treatment == own)]
        for place, own in enumerate((0, arm))
    ]
    if task.bounded:
        noise, freedoms = np.transpose([*map(student_by_quantiles, gaps)])
        mechanism = EffectMechanism(overlap.share, noise, float(freedoms.min()))
    else:
        noise = np.sqrt([np.mean(gap**2) for gap in gaps])
        mechanism = EffectMechanism(overlap.share, noise, binary=scores.binary)
    parts = task.evidence, task.outcome, ensemble, overlap, scores, mechanism, task.study.fold
    return EffectModel(*parts, arm)


def _without_controls(task: _Prepared, model: EffectModel, regress: _Regress) -> EffectModel:
    """A regression of the scores on the evidence alone (the DR-learner).

    It is put as a trial whose arms show half of each score with either sign. Its effect is then the
    scores' mean given the evidence, and the same regressions and errors serve.
    """
    values, study = model.scores.values(model.arm), task.study
    evidence = Standardiser.fit(task.rows.evidence, [values])
    coin = 1.0 * np.random.default_rng([study.seed, 5]).permutation(np.arange(len(values)) % 2)
    halves = (coin - 0.5) * (values - values.mean())
    outcome = Scaling.by_moments(halves)
    trial = Study.of(evidence(task.rows.evidence), coin, outcome(halves), study.fold, study.seed)
    (ensemble,) = regress([(replace(trial, sample=study.sample), np.full(len(coin), 0.5))])
    overlap = replace(model.overlap, models=[])
    return replace(model, evidence=evidence, outcome=outcome, ensemble=ensemble, overlap=overlap)
