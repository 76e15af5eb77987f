"""Trains and predicts, inside the firewall."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unitmech.code import environment
from unitmech.component import Use, merged, nested
from unitmech.errors import CellError, InputError
from unitmech.files import derive_seed
from unitmech.laws import Categorical, Law, Point
from unitmech.laws.scores import class_scores, law_scores, point_errors
from unitmech.learners.base import Learner
from unitmech.methods.base import Prediction, Predictor, Task
from unitmech.pipeline.stages.archive import Archive, fingerprint, writing
from unitmech.pipeline.stages.supervisor import allow, watched
from unitmech.pipeline.stages.tickets import LearnerGrid, TrainTicket
from unitmech.rows import Array, PublicRows, Rows

# Values of training evidence that one call to a learner is handed. It bounds a job's memory.
ROUND_VALUES = 20_000_000


class Slot(NamedTuple):
    """One arm of one draw. Its `name` is two positions, and says nothing about either."""

    name: str
    task: Task
    public: PublicRows


def run(ticket: TrainTicket, firewall: str) -> None:
    copied = {ticket.fits[name]: path for name, path in ticket.copied.items()}
    learners = {name: each for name, each in ticket.learners.items() if name not in ticket.copied}
    with writing(ticket.outputs["predictions"], _compact, copied) as put:
        for slots in _rounds(Archive(ticket.inputs["rows"])):
            for pair in ticket.matched:
                for slot in slots:
                    check_sizes(pair, slot.task, ticket.root)
            for name, grid in learners.items():
                tasks = [replace(s.task, seed=derive_seed(s.task.seed, name)) for s in slots]
                with watched(f"learner {name!r}"):
                    fits = fit_tasks(grid, tasks, ticket.root, ticket.device)
                    for slot, (result, note) in zip(slots, fits, strict=True):
                        allow(1)
                        answer = {"note": note} | _answer(result, slot.public)
                        put(f"{ticket.fits[name]}.{slot.name}", answer)
                print(f"trained {len(slots)} cell{'s' * (len(slots) > 1)} of {name}", flush=True)
            for slot in slots:
                put(f"{slot.name}.test", fingerprint(slot.public.test))
        for name in learners:
            job = {"firewall": firewall, "environment": environment(ticket.device)}
            put(f"{ticket.fits[name]}.job", job)


def _rounds(rows: Archive) -> Iterator[list[Slot]]:
    count, slots, values = rows["count"], [], 0
    for position in range(count["draws"]):
        public = rows[str(position)]
        for arm in range(count["arms"]):
            given = rows[f"{position}.{arm}"]
            train = replace(public.train, outcome=given["train"])
            validation = replace(public.validation, outcome=given["validation"])
            task = Task(train, validation, given["seed"], dict(public.disclosed))
            slots.append(Slot(f"{position}.{arm}", task, public))
            values += train.evidence.size
            if values >= ROUND_VALUES:
                yield slots
                slots, values = [], 0
    if slots:
        yield slots


def _answer(result: Predictor | CellError, public: PublicRows) -> dict[str, object]:
    try:
        if isinstance(result, CellError):
            raise result
        prediction = result.predict(public.test, public.grid)
        check_prediction(prediction, public)
    except CellError as failure:
        return {"prediction": None, "effort": {}, "note": str(failure)}
    return {"prediction": vars(prediction), "effort": vars(result.effort)}


def check_prediction(prediction: Prediction, public: PublicRows) -> None:
    """A wrong shape is a fault of the learner; a value that is not finite fails only its cell."""
    units, queries = len(public.test), 0 if public.grid is None else len(public.grid)
    for law, wanted in ((prediction.factual, (units,)), (prediction.grid, (units, queries))):
        if law is None:
            continue
        if law.shape != wanted:
            raise InputError(f"its prediction must be shaped {wanted}, not {law.shape}.")
        if not all(np.isfinite(part).all() for part in law.arrays()):
            raise CellError("its prediction is not finite.")
        _check_classes(law, public.test)


def _check_classes(law: Law, rows: Rows) -> None:
    count = len(rows.classes)
    if isinstance(law, Categorical):
        if (given := law.probabilities.shape[-1]) != count:
            raise InputError(f"it predicts {given} classes, and this world has {count or 'none'}.")
    elif count and not (isinstance(law, Point) and rows.are_classes(law.location)):
        raise InputError(
            "this world's outcome is a class, so it must predict a Categorical law, or a Point at "
            "a class's position. Use a classifier."
        )


def _compact(values: Array) -> Array:
    """Halves a large grid on disk, where single precision loses under 1e-5 of its spread."""
    if values.ndim < 2 or values.size < 20_000 or values.dtype != np.float64:
        return values
    spread, largest = values.std(), abs(values).max()
    return values.astype(np.float32) if 1e-20 < largest < min(100 * spread, 1e20) else values


SIZE_GAP = 0.01
Fit = tuple[Predictor | CellError, str]
"""A result, and a note of the settings that tuning chose."""


def variants(grid: LearnerGrid) -> Iterator[tuple[Use, str]]:
    """The learner at each point of its grid, with that point in words."""
    tune = dict(sorted(grid.tune.items()))  # A lock ignores key order, so ties must too.
    for values in product(*tune.values()):
        chosen = dict(zip(tune, values, strict=True))
        settings = reduce(merged, starmap(nested, chosen.items()), grid.learner.settings)
        note = "; ".join(f"{name}={value}" for name, value in chosen.items())
        yield Use(use=grid.learner.use, settings=settings), note


def fit_tasks(grid: LearnerGrid, tasks: Sequence[Task], root: Path, device: str) -> Iterator[Fit]:
    """For each task, the variant that does best on its validation rows."""
    if not grid.tune:
        learner = grid.learner.build("learner", root)
        return ((result, "") for result in _timed_fits(learner, tasks, device))
    best: dict[int, tuple[float, Fit]] = {}
    for use, note in variants(grid):
        for position, result in enumerate(_timed_fits(use.build("learner", root), tasks, device)):
            error = _validation_error(result, tasks[position], grid)
            if position not in best or error < best[position][0]:
                best[position] = error, (result, note)
    return (fit for _, fit in best.values())


def _timed_fits(
    learner: Learner, tasks: Sequence[Task], device: str
) -> Iterator[Predictor | CellError]:
    """A learner that fits its tasks together has the time of them all."""
    cells = 1 if type(learner).fit_many is Learner.fit_many else len(tasks)
    allow(cells)
    for result in learner.fit_many(tasks, device):
        yield result
        allow(cells)


def _validation_error(result: Predictor | CellError, task: Task, grid: LearnerGrid) -> float:
    """Unless the protocol names a metric, it is the absolute error, or the error rate."""
    if not len(task.validation):
        raise InputError("`tune` needs validation rows, and this world has none.")
    if isinstance(result, CellError):
        return np.inf
    rows = task.validation
    law = result.predict(replace(rows, outcome=None), None).factual
    if grid.tuned_on is None:
        error = (law.location != rows.y if rows.classes else abs(law.location - rows.y)).mean()
    else:
        column, better = grid.tuned_on
        if rows.classes:
            scores = class_scores(law, rows.y, len(rows.classes))
        else:
            scores = point_errors(law, rows.y) | law_scores(law, rows.y)
        # One scale divides the errors of every point of the grid.
        if (score := scores.get(column.removesuffix("_scaled"))) is None:
            raise InputError(f"tuning_metric: its validation rows give no {column}. Name another.")
        error = -score if better == "higher" else score
    return float(np.nan_to_num(error, nan=np.inf))


def check_sizes(pair: dict[str, LearnerGrid], task: Task, root: Path) -> None:
    """Refuse a compared pair whose parameter counts differ by 1% or more."""
    sizes = [
        use.build("learner", root).size(task) for each in pair.values() for use, _ in variants(each)
    ]
    names = " and ".join(pair)
    if None in sizes:
        raise InputError(f"matched_size: {names} must both state their size. Remove the pair.")
    if max(sizes) - min(sizes) >= SIZE_GAP * min(sizes):
        raise InputError(
            f"matched_size: {names} have {sizes[0]:,} and {sizes[-1]:,} parameters, "
            f"which differ by {SIZE_GAP:.0%} or more. Change their widths."
        )
