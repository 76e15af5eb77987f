"""Fits one learner of a protocol to many tasks, searching its tuning grid on validation rows."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from unitmech.component import Use
from unitmech.errors import CellError, InputError
from unitmech.methods.base import Predictor, Task
from unitmech.pipeline.stages.tickets import Entrant

SIZE_GAP = 0.01
Fit = tuple[Predictor | CellError, str]
"""A result, and a note of the settings that tuning chose."""


def variants(entrant: Entrant) -> Iterator[tuple[Use, str]]:
    """The learner at each point of its grid, with that point in words."""
    grid = dict(sorted(entrant.tune.items()))  # A lock ignores key order, so ties must too.
    for values in product(*grid.values()):
        chosen = dict(zip(grid, values, strict=True))
        settings: dict[str, Any] = copy.deepcopy(entrant.learner.settings)
        for dotted, value in chosen.items():
            *parents, leaf = dotted.split(".")
            level = settings
            for parent in parents:
                level = level.setdefault(parent, {})
            level[leaf] = value
        note = "; ".join(f"{name}={value}" for name, value in chosen.items())
        yield Use(use=entrant.learner.use, settings=settings), note


def fit_tasks(entrant: Entrant, tasks: Sequence[Task], root: Path, device: str) -> Iterator[Fit]:
    """For each task, the variant with the least mean absolute error on its validation rows."""
    if not entrant.tune:
        learner = entrant.learner.build("learner", root)
        return ((result, "") for result in learner.fit_many(tasks, device))
    best: dict[int, tuple[float, Fit]] = {}
    for use, note in variants(entrant):
        for position, result in enumerate(use.build("learner", root).fit_many(tasks, device)):
            error = _validation_error(result, tasks[position])
            if position not in best or error < best[position][0]:
                best[position] = error, (result, note)
    return (fit for _, fit in best.values())


def _validation_error(result: Predictor | CellError, task: Task) -> float:
    if not len(task.validation):
        raise InputError("`tune` needs validation rows, and this world has none.")
    if isinstance(result, CellError):
        return np.inf
    law = result.predict(replace(task.validation, outcome=None), None).factual
    return float(np.nan_to_num(abs(law.location - task.validation.y).mean(), nan=np.inf))


def check_sizes(pair: dict[str, Entrant], task: Task, root: Path) -> None:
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
