"""The fit of a binary treatment's effect.

1. Deal the folds, estimate the propensity, and refuse arms that do not overlap.
2. In each fold fit three regressions of the outcome, and stack them by their held-out loss.
3. If the noise is heavy-tailed on both sides, bound the outcomes about that fit and repeat step 2.
4. Form the AIPW scores and the law of the noise from the held-out predictions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from unitmech.errors import CellError
from unitmech.methods.base import Task, attempt, with_survivors
from unitmech.methods.binary import robust
from unitmech.methods.binary.aipw import Scores
from unitmech.methods.binary.ensemble import OutcomeEnsemble
from unitmech.methods.binary.model import EffectMechanism, EffectModel
from unitmech.methods.binary.network import fit_networks
from unitmech.methods.binary.outcome import fit_stepwise
from unitmech.methods.binary.propensity import Overlap, check_arms, check_columns
from unitmech.methods.binary.single_index import fit_single_index
from unitmech.methods.binary.study import Study, factual, standardise
from unitmech.methods.folds import deal_folds
from unitmech.methods.noise import student_by_quantiles
from unitmech.methods.parallel import chunks
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array
from unitmech.training.budget import Budget

_TASKS_A_STACK = 24
_ROBUST_PASSES = 2
_CLOSED_FORM = {"terms": fit_stepwise, "index": fit_single_index}


class Settings(NamedTuple):
    """`regressions` names those of the outcome, and `budget` is the network's."""

    regressions: Sequence[str]
    folds: int
    propensity: str
    estimand: str
    budget: Budget


@dataclass(frozen=True)
class _Prepared:
    """`study` holds what least squares sees: `observed`, or its bounded form if `heavy_tailed`."""

    observed: Array
    evidence: Scaling
    outcome: Scaling
    study: Study
    overlap: Overlap
    heavy_tailed: bool = False


def fit_effects(
    tasks: Sequence[Task], settings: Settings, device: str, names: Sequence[str] = ()
) -> Iterator[EffectModel | CellError]:
    """Many tasks' networks train as one stack. `names` are the evidence's columns, for messages."""
    for span in chunks(len(tasks), _TASKS_A_STACK):
        prepared = [attempt(_prepare, task, settings, names) for task in tasks[span]]
        yield from with_survivors(partial(_fit, settings, device), prepared)


def _prepare(task: Task, settings: Settings, names: Sequence[str]) -> _Prepared:
    rows = task.train.join(task.validation)
    if rows.query.shape[1] != 1:
        raise CellError("this learner needs a world whose query is one binary treatment.")
    treatment = rows.query[:, 0].astype(float)
    check_arms(treatment)
    evidence, outcome = Scaling.by_moments(rows.evidence), Scaling.by_moments(rows.y)
    fold = deal_folds(treatment, settings.folds, task.seed)
    study = Study(standardise(rows.evidence, evidence), treatment, outcome(rows.y), fold, task.seed)
    names = names or [f"x{column}" for column in range(len(study.columns))]
    check_columns(study, names)
    known = rows.known.get("propensity") if settings.propensity == "auto" else None
    if settings.propensity == "constant":
        known = np.full(len(rows), treatment.mean())
    overlap = Overlap.assess(study, known)
    overlap.check(study, names)
    return _Prepared(rows.y, evidence, outcome, study, overlap)


def _fit(settings: Settings, device: str, tasks: list[_Prepared]) -> list[EffectModel]:
    ensembles = _regress(tasks, settings, device)
    for _ in range(_ROBUST_PASSES if settings.estimand == "auto" else 0):
        found = enumerate(map(_bounded, tasks, ensembles))
        heavy = {place: task for place, task in found if task is not None}
        for place, refit in zip(heavy, _regress([*heavy.values()], settings, device), strict=True):
            tasks[place], ensembles[place] = heavy[place], refit
    return [*map(_finish, tasks, ensembles)]


def _regress(tasks: list[_Prepared], settings: Settings, device: str) -> list[OutcomeEnsemble]:
    studies, wanted = [task.study for task in tasks], "network" in settings.regressions
    networks = fit_networks(studies, settings.budget, device) if wanted else [[]] * len(tasks)
    kinds, ensembles = [kind for kind in settings.regressions if kind in _CLOSED_FORM], []
    for task, network in zip(tasks, networks, strict=True):
        models = {kind: _CLOSED_FORM[kind](task.study) for kind in kinds}
        models |= {"network": network} if network else {}
        ensembles.append(OutcomeEnsemble.fit(models, task.study, task.overlap.bounded))
    return ensembles


def _bounded(task: _Prepared, ensemble: OutcomeEnsemble) -> _Prepared | None:
    """The task with its outcomes bounded about the best fit so far, if their tails call for it."""
    observed, treatment = task.observed, task.study.treatment
    # A few huge outcomes can leave a least-squares fit worse than the arms' medians.
    fits = (
        task.outcome.restore(factual(ensemble.held_out, treatment)),
        robust.arm_medians(observed, treatment),
    )
    fitted = min(fits, key=lambda fit: np.median(abs(observed - fit)))
    if not (task.heavy_tailed or robust.heavy_on_both_sides(observed, fitted, treatment)):
        return None
    bounded = robust.bounded(observed, fitted, treatment)
    scaling = Scaling.by_moments(bounded)
    study = replace(task.study, outcome=scaling(bounded))
    return replace(task, outcome=scaling, study=study, heavy_tailed=True)


def _finish(task: _Prepared, ensemble: OutcomeEnsemble) -> EffectModel:
    treatment, overlap = task.study.treatment, task.overlap
    arms = task.outcome.restore(ensemble.held_out)
    fitted = factual(arms, treatment)
    gaps = [(task.observed - fitted)[treatment == arm] for arm in (0, 1)]
    if task.heavy_tailed:
        outcome = robust.bounded(task.observed, fitted, treatment)
        noise, freedoms = np.transpose([*map(student_by_quantiles, gaps)])
        mechanism = EffectMechanism(overlap.share, noise, float(freedoms.min()))
    else:
        outcome, noise = task.observed, np.sqrt([np.mean(gap**2) for gap in gaps])
        binary = bool(np.isin(outcome, (0, 1)).all())
        mechanism = EffectMechanism(overlap.share, noise, binary=binary)
    scores = Scores(treatment, outcome, arms, overlap.bounded)
    return EffectModel(
        task.evidence, task.outcome, ensemble, overlap, scores, mechanism, task.study.fold
    )
