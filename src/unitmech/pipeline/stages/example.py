"""The run's example: its first test unit, as each learner answered it."""

from collections.abc import Collection

from unitmech.evidence.measurements import Answer, Example, LearnerExample
from unitmech.laws import Law, Point
from unitmech.rows import Array, PublicRows
from unitmech.scoring.base import Case, Metric
from unitmech.worlds.base import SealedTruth


def illustrate(
    kind: str,
    place: tuple[str, int, str, float],
    public: PublicRows,
    truth: SealedTruth,
    cases: dict[str, Case],
    metrics: Collection[Metric],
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


def _learner(case: Case, metrics: Collection[Metric]) -> LearnerExample:
    prediction = case.prediction
    return LearnerExample(
        factual=_answer(prediction.factual[:1]),
        grid=None if prediction.grid is None else _answer(prediction.grid[0]),
        figures={name: part for each in metrics for name, part in each.illustrate(case).items()},
    )


def _answer(law: Law) -> Answer:
    if isinstance(law, Point):
        return Answer(location=_listed(law.location))
    low, high = law.interval(0.8)
    return Answer(location=_listed(law.location), low=_listed(low), high=_listed(high))


def _listed(values: Array) -> list[float]:
    return [float(f"{value:.7g}") for value in values]
