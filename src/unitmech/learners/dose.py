"""The base of learners whose query is a dose."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from unitmech.errors import CellError, InputError
from unitmech.files import derive_seed
from unitmech.learners.base import StackedLearner
from unitmech.methods.base import Fit, Prediction, Predictor, Task
from unitmech.rows import Array, Rows


class DoseLearner(StackedLearner, ABC):
    """The query is a dose, or a dose and a treatment's number. Treatments are fitted apart.

    Training and validation rows are pooled.
    """

    @abstractmethod
    def fit_doses(self, fits: Sequence[Fit], device: str) -> Iterator[Predictor | CellError]:
        """One result a fit, in order."""

    def fit_many(self, tasks: Sequence[Task], device: str) -> Iterator[Predictor | CellError]:
        plans = [_treatments(task) for task in tasks]
        usable = [plan for plan in plans if not isinstance(plan, CellError)]
        results = self.fit_doses([fit for plan in usable for fit in plan.values()], device)
        for task, plan in zip(tasks, plans, strict=True):
            if isinstance(plan, CellError):
                yield plan
                continue
            own = list(islice(results, len(plan)))
            fitted = [result for result in own if isinstance(result, Predictor)]
            if len(fitted) < len(own):
                yield next(result for result in own if isinstance(result, CellError))
            elif task.train.query.shape[1] == 1:
                yield fitted[0]
            else:
                yield ByTreatment(dict(zip(plan, fitted, strict=True)))


class ByTreatment(Predictor):
    def __init__(self, predictors: dict[float, Predictor]) -> None:
        self.predictors = predictors

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        """Every unit is put to every treatment's predictor, which answers that one's queries."""
        asked = np.empty((0, 2)) if grid is None else grid
        unknown = {*rows.query[:, 1], *asked[:, 1]} - self.predictors.keys()
        if unknown:
            raise CellError(f"no training row has treatment {min(unknown):g}. Use more rows.")
        doses = Rows(rows.evidence, rows.query[:, :1])
        parts = [
            predictor.predict(doses, None if grid is None else grid[grid[:, 1] == treatment, :1])
            for treatment, predictor in self.predictors.items()
        ]
        given = np.searchsorted(list(self.predictors), rows.query[:, 1]), np.arange(len(rows))
        factuals = zip(*(part.factual.arrays() for part in parts), strict=True)
        factual = parts[0].factual.rebuild(*(np.stack(each)[given] for each in factuals))
        if grid is None:
            return Prediction(factual)
        order = np.argsort(np.argsort(grid[:, 1], kind="stable"))
        laws = [part.grid for part in parts if part.grid is not None]
        grids = zip(*(law.arrays() for law in laws), strict=True)
        law = laws[0].rebuild(*(np.concatenate(each, 1)[:, order] for each in grids))
        # The last axis of a dose learner's extras runs over the grid.
        extras = {
            name: np.concatenate([part.extras[name] for part in parts], -1)[..., order]
            for name in parts[0].extras
        }
        return Prediction(factual, law, extras)


def _treatments(task: Task) -> dict[float, Fit] | CellError:
    rows = task.train.join(task.validation)
    if rows.query.shape[1] not in (1, 2):
        raise InputError("this learner needs a world whose query is a dose, such as gapped_doses.")
    given = rows.query[:, 1] if rows.query.shape[1] == 2 else np.zeros(len(rows))
    fits = {}
    for treatment in np.unique(given).tolist():
        own = rows.take(given == treatment)
        if len(np.unique(own.query[:, 0])) < 3:
            return CellError("a treatment was given at fewer than 3 doses. Use more rows.")
        seed = derive_seed(task.seed, int(treatment))
        fits[treatment] = replace(own, query=own.query[:, :1]), seed
    return fits
