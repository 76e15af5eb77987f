"""The unit regressor's fit.

1. A pilot Gaussian process chooses the features and finds the bad labels.
2. One unit network a fold is trained under a likelihood that allows for bad labels.
3. Held-out errors blend the networks with the process, and calibrate the outcome's law.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unitmech.errors import CellError
from unitmech.methods.base import attempt, with_survivors
from unitmech.methods.folds import Ensemble, FoldPlan, deal_folds, out_of_fold, train_folds
from unitmech.methods.regression.labels import FREEDOM, TINY, calibrate
from unitmech.methods.regression.model import (
    RegressionMechanism,
    Regressor,
    factual_query,
    member_laws,
)
from unitmech.methods.regression.pilot import Pilot, fit_pilot, identifiable
from unitmech.methods.regression.preprocessing import DistinctRows
from unitmech.methods.regression.settings import RegressorSettings
from unitmech.methods.scaling import Scaling
from unitmech.methods.stacking import stacking_weights
from unitmech.models.tabular import GATE, GATE_PACE, RobustUnit, TabularUnit
from unitmech.models.unit import Abduction, Bilinear
from unitmech.rows import Array, Rows
from unitmech.training.runtime import isolated

LIGHT_TAILS = 1e3
"""The degrees of freedom of a law that is all but Gaussian."""
LEAST_RELEVANCE = 0.02
"""No column starts silent, since the members may find what the kernel missed."""
EVEN_PULL = 120.0
"""In rows: how strongly the blend is drawn to equal parts."""


@dataclass(frozen=True)
class _Prepared:
    distinct: DistinctRows
    pilot: Pilot
    plan: FoldPlan[RobustUnit]


def fit_regressors(
    settings: RegressorSettings, jobs: Sequence[tuple[Rows, Array, int]], device: str
) -> list[Regressor | CellError]:
    """Each job is labelled rows, their positive weights and a seed."""

    def train(prepared: list[_Prepared]) -> list[Regressor | CellError]:
        ensembles = train_folds([each.plan for each in prepared], device)
        return [
            ensemble if isinstance(ensemble, CellError) else _blend(each, ensemble)
            for each, ensemble in zip(prepared, ensembles, strict=True)
        ]

    return with_survivors(train, [attempt(_prepare, settings, *job) for job in jobs])


@isolated()
def _prepare(settings: RegressorSettings, rows: Rows, weight: Array, seed: int) -> _Prepared:
    distinct = DistinctRows.of(rows, weight)
    try:
        pilot = fit_pilot(distinct, settings.trust_labels, seed)
    except np.linalg.LinAlgError:
        raise CellError(
            "the kernel could not be fitted. Check the rows for extreme values."
        ) from None
    return _Prepared(distinct, pilot, _plan(settings, distinct.rows, pilot, seed))


def _plan(settings: RegressorSettings, rows: Rows, pilot: Pilot, seed: int) -> FoldPlan[RobustUnit]:
    labels, held, width = pilot.labels, pilot.held, len(pilot.evidence.sources)
    columns = {
        "evidence": pilot.evidence(rows.evidence),
        "query": pilot.query.linear(factual_query(rows)).astype(np.float32),
        "outcome": labels.outcome,
        "floor": np.full(len(rows), labels.floor),
        "background": labels.backgrounds(held.location, np.sqrt(held.variance)),
        "weight": labels.weight,
    }
    steps, point = settings.steps_for(len(rows), width), settings.abduction == "point"
    hidden, alpha = settings.hidden_for(len(rows)), 1 if settings.abduction == "cauchy" else 2
    network = TabularUnit(
        Abduction(width * (1 + steps), hidden, settings.coordinates, point, "silu"),
        Bilinear(columns["query"].shape[1], settings.coordinates, alpha),
        width,
        steps,
        # Where the rare values are the signal, a heavy tail would explain them away.
        FREEDOM if any(labels.sources) else LIGHT_TAILS,
    )
    fold = deal_folds(labels.outcome, settings.members, seed)
    budget = settings.budget_for(len(rows))
    start = {GATE: _gates(pilot.process.relevance()[:width])}
    return FoldPlan(RobustUnit(network, sources=2), columns, fold, seed, budget, start)


def _gates(relevance: Array) -> Array:
    """Columns that the kernel found useful start louder."""
    squared = relevance / (relevance.max() or 1) + LEAST_RELEVANCE
    return np.log(squared / squared.mean())[:, None] / (2 * GATE_PACE)


def _blend(prepared: _Prepared, ensemble: Ensemble[RobustUnit]) -> Regressor:
    plan, pilot, distinct = prepared.plan, prepared.pilot, prepared.distinct
    labels, held = pilot.labels, pilot.held
    inputs = {name: plan.columns[name] for name in ("evidence", "query")}
    outputs = member_laws(ensemble.model.outputs, ensemble, inputs)
    location, scale = (out_of_fold(part, plan.fold) for part in outputs)
    # A process over evidence and query is no unit model, so there it only judged the labels.
    process = None if distinct.rows.query.shape[1] else pilot.process
    gap, share, optimism = np.zeros(len(location)), 0.0, 0.0
    if process is not None:
        gap = held.location - location
        share = _process_share(location, held.location, labels.outcome, labels.weight * held.trust)
        optimism = share * process.kernel.optimism(len(location))
    labels = identifiable(labels, location)
    calibration, judged = calibrate(labels, location + share * gap, scale, abs(gap), held.shares)

    outcome = pilot.outcome
    if not np.ptp(distinct.rows.y):
        outcome = Scaling(np.asarray(distinct.rows.y[0]), np.asarray(0.0))
    mechanism = RegressionMechanism(
        ensemble, pilot.query, outcome, share, calibration.stretched(1 + optimism)
    )
    bad = 1 - judged.sound
    bad_share = float(np.average(bad, weights=labels.weight))
    return Regressor(pilot.evidence, process, mechanism, bad[distinct.source], bad_share)


def _process_share(members: Array, process: Array, outcome: Array, weight: Array) -> float:
    """The part of the blend, from 0 to 1, that the process should have, by least squares."""
    errors = (np.sqrt(weight) * (outcome - np.array([members, process]))).T
    least = np.mean(errors**2, axis=0).min() + TINY
    return float(stacking_weights(errors, EVEN_PULL, noise=least)[1])
