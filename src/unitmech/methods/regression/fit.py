"""The unit regressor's fit: survey the rows, train the members, blend, calibrate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from unitmech.errors import CellError
from unitmech.methods.folds import Ensemble, FoldPlan, deal_folds, out_of_fold, train_folds
from unitmech.methods.regression.belief import (
    RegressionMechanism,
    Regressor,
    factual_query,
    opinions,
)
from unitmech.methods.regression.calibration import calibrate, surface_share
from unitmech.methods.regression.labels import FREEDOM
from unitmech.methods.regression.sample import Sample
from unitmech.methods.regression.survey import Survey, survey
from unitmech.methods.regression.suspicion import foretold
from unitmech.methods.scaling import Scaling
from unitmech.models.tabular import GATE, GATE_PACE, RobustUnit, TabularUnit
from unitmech.models.unit import Abduction, Bilinear
from unitmech.rows import Array, Rows
from unitmech.training.runtime import isolated

if TYPE_CHECKING:
    from unitmech.learners.regression import UnitRegressorLearner

LIGHT_TAILS = 1e3
"""The degrees of freedom of a law that is all but Gaussian."""
LEAST_RELEVANCE = 0.02
"""No column starts silent, since the members may find what the kernel missed."""


@dataclass(frozen=True)
class _Prepared:
    sample: Sample
    survey: Survey
    plan: FoldPlan[RobustUnit]


def fit_regressors(
    learner: "UnitRegressorLearner", jobs: Sequence[tuple[Rows, Array, int]], device: str
) -> list[Regressor | CellError]:
    """Each job is labelled rows, their positive weights and a seed."""
    prepared = [_try_to_prepare(learner, *job) for job in jobs]
    ensembles = iter(train_folds([p.plan for p in prepared if isinstance(p, _Prepared)], device))
    results: list[Regressor | CellError] = []
    for each in prepared:
        if isinstance(each, CellError):
            results.append(each)
        elif isinstance(ensemble := next(ensembles), CellError):
            results.append(ensemble)
        else:
            results.append(_finish(each, ensemble))
    return results


def _try_to_prepare(
    learner: "UnitRegressorLearner", rows: Rows, weight: Array, seed: int
) -> _Prepared | CellError:
    try:
        with isolated():
            return _prepare(learner, Sample.of(rows, weight), seed)
    except CellError as failure:
        return failure
    except np.linalg.LinAlgError:
        return CellError("the kernel could not be fitted. Check the rows for extreme values.")


def _prepare(learner: "UnitRegressorLearner", sample: Sample, seed: int) -> _Prepared:
    rows, found = sample.rows, survey(sample, learner.trust_labels, seed)
    labels, held = found.labels, found.held
    columns = {
        "evidence": found.evidence(rows.evidence),
        "query": found.query.linear(factual_query(rows)).astype(np.float32),
        "outcome": labels.outcome,
        "floor": np.full(len(rows), labels.floor),
        "background": labels.backgrounds(held.location, np.sqrt(held.variance)),
        "weight": labels.weight,
    }
    width, trusted = len(found.evidence.sources), not any(labels.suspected)
    plan = FoldPlan(
        _model(learner, len(rows), width, len(found.query.centre), trusted),
        columns,
        deal_folds(labels.outcome, learner.members, seed),
        seed,
        learner.budget_for(len(rows)),
        {GATE: _gates(found.surface.relevance()[:width])},
    )
    return _Prepared(sample, found, plan)


def _model(
    learner: "UnitRegressorLearner", rows: int, columns: int, queries: int, trusted: bool
) -> RobustUnit:
    steps, point = learner.steps_for(rows, columns), learner.abduction == "point"
    inputs, hidden = columns * (1 + steps), learner.hidden_for(rows)
    core = TabularUnit(
        Abduction(inputs, hidden, learner.coordinates, point, "silu"),
        Bilinear(queries, learner.coordinates, 1 if learner.abduction == "cauchy" else 2),
        columns,
        steps,
        # Where the rare values are the signal, a heavy tail would explain them away.
        LIGHT_TAILS if trusted else FREEDOM,
    )
    return RobustUnit(core, sources=2)


def _gates(relevance: Array) -> Array:
    """Columns that the kernel found useful start louder."""
    squared = relevance / (relevance.max() or 1) + LEAST_RELEVANCE
    return np.log(squared / squared.mean())[:, None] / (2 * GATE_PACE)


def _finish(prepared: _Prepared, ensemble: Ensemble[RobustUnit]) -> Regressor:
    plan, found, sample = prepared.plan, prepared.survey, prepared.sample
    labels, held = found.labels, found.held
    inputs = {name: plan.columns[name] for name in ("evidence", "query")}
    outputs = opinions(ensemble.model.outputs, ensemble, inputs)
    location, scale = (out_of_fold(part, plan.fold) for part in outputs)
    # A surface over evidence and query is no unit model, so there it only judged the labels.
    surface = None if sample.rows.query.shape[1] else found.surface
    gap, share, optimism = np.zeros(len(location)), 0.0, 0.0
    if surface is not None:
        gap = held.location - location
        share = surface_share(location, held.location, labels.outcome, labels.weight * held.trust)
        optimism = share * surface.kernel.optimism(len(location))
    labels = foretold(labels, location)
    calibration, verdicts = calibrate(labels, location + share * gap, scale, abs(gap), held.shares)

    outcome = found.outcome
    if not np.ptp(sample.rows.y):
        outcome = Scaling(np.asarray(sample.rows.y[0]), np.asarray(0.0))
    mechanism = RegressionMechanism(
        ensemble, found.query, outcome, share, calibration.stretched(1 + optimism)
    )
    bad = 1 - verdicts.sound
    bad_share = float(np.average(bad, weights=labels.weight))
    return Regressor(found.evidence, surface, mechanism, bad[sample.source], bad_share)
