"""Any regressor with scikit-learn's interface, named by its import path."""

import inspect
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from pydantic import JsonValue

from unitmech.errors import InputError, UnavailableError, suggest
from unitmech.laws import Law, Point
from unitmech.learners.base import Learner, Predictor, QueryPredictor, Task
from unitmech.rows import Array


class Imported(Learner):
    """Fitted on the training rows, with the query as further features."""

    path: str
    params: dict[str, JsonValue] = {}

    def check_available(self) -> None:
        library = self.path.partition(".")[0]
        if find_spec(library) is None:
            raise UnavailableError(
                f"{library} is not installed. Install it; the `peers` extra has econml and ngboost."
            )

    def regressor(self, seed: int) -> Any:
        module, _, name = self.path.rpartition(".")
        try:
            regressor = getattr(import_module(module), name)
        except (ImportError, AttributeError) as error:
            raise InputError(f"unknown learner {self.path!r}: {error}.") from None
        accepted = inspect.signature(regressor).parameters
        if not any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
            for key in sorted(self.params.keys() - accepted.keys()):
                raise InputError(f"{key}: unknown key for {name}. {suggest(key, accepted)}")
        seeded = {"random_state": seed % 2**32} if "random_state" in accepted else {}
        return regressor(**(seeded | self.params))

    def fit(self, task: Task) -> Predictor:
        rows, regressor = task.train, self.regressor(task.seed)
        regressor.fit(np.hstack([rows.evidence, rows.query]), rows.y)
        return _Fitted(regressor)


class _Fitted(QueryPredictor):
    def __init__(self, regressor: Any) -> None:
        self.regressor = regressor

    def respond(self, evidence: Array, query: Array) -> Law:
        return Point(np.ravel(self.regressor.predict(np.hstack([evidence, query]))))
