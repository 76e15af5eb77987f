"""From tasks to effect models. The networks of many tasks train as one stack."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from unitmech.errors import CellError
from unitmech.methods.base import Task
from unitmech.methods.binary import tails
from unitmech.methods.binary.belief import Mechanism
from unitmech.methods.binary.index import fit_index
from unitmech.methods.binary.model import EffectModel
from unitmech.methods.binary.network import fit_networks
from unitmech.methods.binary.overlap import Overlap, check_arms, check_columns
from unitmech.methods.binary.sample import Sample, chunks, standardise
from unitmech.methods.binary.scores import Scores
from unitmech.methods.binary.stacking import Stack, factual
from unitmech.methods.binary.terms import fit_terms
from unitmech.methods.folds import deal_folds
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows

if TYPE_CHECKING:
    from unitmech.learners.binary import EffectLearner

_TASKS_A_STACK = 24
_ROBUST_PASSES = 2
_CLOSED_FORM = {"terms": fit_terms, "index": fit_index}


@dataclass(frozen=True)
class _Study:
    """`sample` holds what least squares sees: `observed`, or its bounded form if `robust`."""

    observed: Array
    evidence: Scaling
    outcome: Scaling
    sample: Sample
    overlap: Overlap
    robust: bool = False

    def with_outcome(self, values: Array) -> "_Study":
        scaling = Scaling.by_moments(values)
        return replace(self, outcome=scaling, sample=replace(self.sample, outcome=scaling(values)))

    def restored(self, values: Array) -> Array:
        return self.outcome.centre + self.outcome.spread * values


def fit_effects(
    learner: "EffectLearner", tasks: Sequence[Task], device: str, names: Sequence[str] = ()
) -> Iterator[EffectModel | CellError]:
    """`names` are those of the evidence's columns, for messages."""
    for span in chunks(len(tasks), _TASKS_A_STACK):
        prepared = [_attempt(learner, task, names) for task in tasks[span]]
        models = iter(_fit(learner, [s for s in prepared if isinstance(s, _Study)], device))
        yield from (next(models) if isinstance(study, _Study) else study for study in prepared)


def _attempt(learner: "EffectLearner", task: Task, names: Sequence[str]) -> _Study | CellError:
    try:
        return _prepare(learner, task.train.join(task.validation), task.seed, names)
    except CellError as failure:
        return failure


def _prepare(learner: "EffectLearner", rows: Rows, seed: int, names: Sequence[str]) -> _Study:
    if rows.query.shape[1] != 1:
        raise CellError("this learner needs a world whose query is one binary treatment.")
    treatment = rows.query[:, 0].astype(float)
    check_arms(treatment)
    evidence, outcome = Scaling.by_moments(rows.evidence), Scaling.by_moments(rows.y)
    fold = deal_folds(treatment, learner.folds, seed)
    sample = Sample(standardise(rows.evidence, evidence), treatment, outcome(rows.y), fold, seed)
    names = names or [f"x{column}" for column in range(len(sample.columns))]
    check_columns(sample, names)
    known = rows.known.get("propensity") if learner.propensity == "auto" else None
    if learner.propensity == "constant":
        known = np.full(len(rows), treatment.mean())
    overlap = Overlap.assess(sample, known)
    overlap.check(sample, names)
    return _Study(rows.y, evidence, outcome, sample, overlap)


def _fit(learner: "EffectLearner", studies: list[_Study], device: str) -> list[EffectModel]:
    stacks = _stacks(learner, studies, device)
    for _ in range(_ROBUST_PASSES if learner.estimand == "auto" else 0):
        found = {place: _bounded(studies[place], stack) for place, stack in enumerate(stacks)}
        heavy = {place: study for place, study in found.items() if study is not None}
        for place, stack in zip(heavy, _stacks(learner, [*heavy.values()], device), strict=True):
            studies[place], stacks[place] = heavy[place], stack
    return [*map(_model, studies, stacks)]


def _stacks(learner: "EffectLearner", studies: list[_Study], device: str) -> list[Stack]:
    samples = [study.sample for study in studies]
    wanted = "network" in learner.readers
    networks = fit_networks(samples, learner.budget, device) if wanted else [[]] * len(samples)
    stacks = []
    for study, network in zip(studies, networks, strict=True):
        kinds: list[str] = [kind for kind in learner.readers if kind in _CLOSED_FORM]
        readers = {kind: _CLOSED_FORM[kind](study.sample) for kind in kinds}
        readers |= {"network": network} if network else {}
        stacks.append(Stack.fit(readers, study.sample, study.overlap.bounded))
    return stacks


def _bounded(study: _Study, stack: Stack) -> _Study | None:
    """The study with its outcomes bounded about the best fit so far, if their tails call for it."""
    observed, treatment = study.observed, study.sample.treatment
    # A few huge outcomes can leave a least-squares fit worse than the arms' medians.
    fits = (
        study.restored(factual(stack.held_out, treatment)),
        tails.arm_medians(observed, treatment),
    )
    fitted = min(fits, key=lambda fit: np.median(abs(observed - fit)))
    if not (study.robust or tails.heavy_on_both_sides(observed, fitted, treatment)):
        return None
    return replace(study.with_outcome(tails.bounded(observed, fitted, treatment)), robust=True)


def _model(study: _Study, stack: Stack) -> EffectModel:
    sample, overlap, arms = study.sample, study.overlap, study.restored(stack.held_out)
    fitted = factual(arms, sample.treatment)
    gaps = [(study.observed - fitted)[sample.treatment == arm] for arm in (0, 1)]
    if study.robust:
        outcome = tails.bounded(study.observed, fitted, sample.treatment)
        noise, freedoms = np.transpose([*map(tails.student, gaps)])
        mechanism = Mechanism(overlap.share, noise, float(freedoms.min()))
    else:
        outcome, noise = study.observed, np.sqrt([np.mean(gap**2) for gap in gaps])
        mechanism = Mechanism(overlap.share, noise, binary=bool(np.isin(outcome, (0, 1)).all()))
    scores = Scores(sample.treatment, outcome, arms, overlap.bounded)
    return EffectModel(
        study.evidence, study.outcome, stack, overlap, scores, mechanism, sample.fold
    )
