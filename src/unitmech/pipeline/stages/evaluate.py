"""The only stage that joins predictions to sealed truth. It writes one row a cell."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, get_args

from pydantic import ConfigDict

from unitmech.evidence.measurements import (
    Answer,
    ArmSummary,
    CellResult,
    Example,
    Firewall,
    LearnerExample,
    WorldSummary,
)
from unitmech.evidence.protocol.design import Cell
from unitmech.files import digest, write_text
from unitmech.laws import Categorical, Law, Point
from unitmech.methods.base import Prediction
from unitmech.pipeline.stages.archive import Archive, fingerprint
from unitmech.pipeline.stages.supervisor import watched
from unitmech.pipeline.stages.tickets import EvaluateTicket
from unitmech.rows import Array, PublicRows
from unitmech.schema import Schema
from unitmech.scoring.base import Case, Metric
from unitmech.worlds.base import SealedTruth


class JobScores(Schema):
    """One job's share of a run's measurements."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    cells: list[CellResult]
    draws: list[tuple[str, int, WorldSummary]]
    example: Example | None
    firewall: Firewall
    environment: dict[str, str]
    faults: list[str]


def run(ticket: EvaluateTicket) -> None:
    write_text(ticket.outputs["scores"], score(ticket).model_dump_json())


def score(ticket: EvaluateTicket) -> JobScores:
    files = {name: Archive(path) for name, path in ticket.inputs.items()}
    metrics = {name: use.build("metric", ticket.root) for name, use in ticket.metrics.items()}
    cells, draws, faults, example = [], [], [], None
    for position, (world, seed) in enumerate(ticket.draws):
        public, notes = files["public"][str(position)], files["truth"][f"{position}.notes"]
        truth = SealedTruth(**files["truth"][str(position)])
        arms = []
        for arm, (corruption, level) in enumerate(ticket.arms):
            slot, cases = f"{position}.{arm}", {}
            for model, fit in ticket.learners.items():
                answer = files["predictions"][f"{fit}.{slot}"]
                if answer["prediction"]:
                    cases[model] = Case(Prediction(**answer["prediction"]), public, truth)
                cell = Cell(world, corruption, level, model, seed)
                cells.append(_result(cell, answer, cases.get(model), metrics))
            changed = sum(map(len, files["changes"][slot].values()))
            arms.append(ArmSummary(corruption=corruption, level=level, changed=changed))
            if files["predictions"][f"{slot}.test"] != notes["test"]:
                faults.append(f"the test rows of {world}, seed {seed}, changed after sealing")
            if ticket.example == (world, seed, corruption, level):
                example = illustrate(ticket.kind, ticket.example, public, truth, cases, metrics)
        if fingerprint(vars(truth)) != notes["truth"]:
            faults.append(f"the truth of {world}, seed {seed}, changed after sealing")
        draws.append((world, seed, _summary(public, arms, notes)))
    jobs = [files["predictions"][f"{fit}.job"] for fit in ticket.learners.values()]
    return JobScores(cells=cells, draws=draws, example=example, faults=faults, **over_jobs(jobs))


def over_jobs(jobs: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The weakest `firewall` of these training jobs, and every value in their `environment`."""
    values = defaultdict(set)
    for job in jobs:
        for name, value in job["environment"].items():
            values[name].update(value.split(", "))
    return {
        "firewall": max((job["firewall"] for job in jobs), key=get_args(Firewall).index),
        "environment": {name: ", ".join(sorted(each)) for name, each in values.items()},
    }


def _result(
    cell: Cell, answer: dict[str, Any], case: Case | None, metrics: dict[str, Metric]
) -> CellResult:
    if case is None:
        return CellResult(cell=cell, status="failed", note=answer["note"])
    values: dict[str, float] = {}
    for name, metric in metrics.items():
        with watched(f"metric {name!r}"):
            values |= {column: float(value) for column, value in metric.measure(case).items()}
    # A learner's report about itself never stands in for a column of the evaluator's.
    taken = {column for metric in metrics.values() for column in metric.columns}
    values |= {name: fact for name, fact in case.prediction.facts.items() if name not in taken}
    return CellResult(
        cell=cell, status="ok", note=answer["note"], metrics=values, **answer["effort"]
    )


def _summary(public: PublicRows, arms: list[ArmSummary], notes: dict[str, Any]) -> WorldSummary:
    return WorldSummary(
        train=len(public.train),
        validation=len(public.validation),
        test=len(public.test),
        features=public.train.evidence.shape[1],
        queries=0 if public.grid is None else len(public.grid),
        arms=arms,
        facts=notes["facts"],
        disclosed=list(public.disclosed),
        fingerprint=digest([notes["test"], notes["truth"]]),
    )


def illustrate(
    kind: str,
    place: tuple[str, int, str, float],
    public: PublicRows,
    truth: SealedTruth,
    cases: dict[str, Case],
    metrics: dict[str, Metric],
) -> Example:
    world, seed, corruption, level = place
    return Example(
        kind=kind,
        world=world,
        corruption=corruption,
        level=level,
        seed=seed,
        evidence=_listed(public.test.evidence[0]),
        query=_listed(public.test.query[0]),
        outcome=float(truth.outcome[0]),
        outcome_public=public.test.outcome is not None,
        grid=None if public.grid is None else [*map(_listed, public.grid)],
        oracle=None if truth.grid is None else _answer(truth.grid[0]),
        supported=None if truth.supported is None else truth.supported[0].tolist(),
        learners={name: _learner(case, metrics) for name, case in cases.items()},
    )


def _learner(case: Case, metrics: dict[str, Metric]) -> LearnerExample:
    prediction, figures = case.prediction, {}
    for name, metric in metrics.items():
        with watched(f"metric {name!r}"):
            figures.update(metric.illustrate(case))
    return LearnerExample(
        factual=_answer(prediction.factual[:1]),
        grid=None if prediction.grid is None else _answer(prediction.grid[0]),
        figures=figures,
    )


def _answer(law: Law) -> Answer:
    if isinstance(law, Point | Categorical):
        return Answer(location=_listed(law.location))
    low, high = law.interval(0.8)
    return Answer(location=_listed(law.location), low=_listed(low), high=_listed(high))


def _listed(values: Array) -> list[float]:
    return [float(f"{value:.7g}") for value in values]
