"""A regressor or classifier with scikit-learn's interface, as a learner."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from pydantic import JsonValue

from unitmech.errors import InputError, UnavailableError, blamed, suggest
from unitmech.laws import Categorical, Law, Point
from unitmech.learners.base import Learner, QueryPredictor
from unitmech.methods.base import Predictor, Task
from unitmech.rows import Array


def by_import_path(path: str, settings: dict[str, JsonValue]) -> Learner:
    found = find_class(path)
    # The class is asked, since a stack of regressors hides its `predict` until it is fitted.
    if not (hasattr(found, "fit") and hasattr(found, "predict")):
        raise InputError(f"{path} is no regressor or classifier: it needs `fit` and `predict`.")
    _construct(found, settings, 0)
    return _Estimator(path=path, params=settings)


def check_keys(cls: type, settings: Mapping[str, object]) -> None:
    accepted = inspect.signature(cls).parameters
    unknown = settings.keys() - accepted.keys()
    if unknown and not any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
        key = min(unknown)
        raise InputError(f"{key}: unknown key for {cls.__name__}. {suggest(key, accepted)}")


def find_class(path: str) -> type:
    module, _, name = path.rpartition(".")
    library = path.partition(".")[0]
    if not module or not all(part.isidentifier() for part in path.split(".")):
        raise InputError(f"use: {path!r} is neither an import path nor a file that ends in .py.")
    if find_spec(library) is None:
        raise UnavailableError(
            f"{library} is not installed. Install it; the `peers` extra has econml and ngboost."
        )
    with blamed(f"importing {module}"):
        home = import_module(module)
    found = getattr(home, name, None)
    if not isinstance(found, type):
        classes = [key for key, value in vars(home).items() if isinstance(value, type)]
        raise InputError(f"use: {module} has no class {name!r}. {suggest(name, classes)}")
    return found


def _construct(cls: type, settings: Mapping[str, Any], seed: int) -> Any:
    """A setting that has a `use` of its own, such as a pipeline's step, is built first."""

    def built(value: Any) -> Any:
        if isinstance(value, dict) and "use" in value:
            inner = {key: part for key, part in value.items() if key != "use"}
            return _construct(find_class(str(value["use"])), inner, seed)
        return [*map(built, value)] if isinstance(value, list) else value

    check_keys(cls, settings)
    takes_seed = "random_state" in inspect.signature(cls).parameters
    arguments = {"random_state": seed % 2**32} if takes_seed else {}
    arguments |= {key: built(value) for key, value in settings.items()}
    with blamed(cls.__name__):
        return cls(**arguments)


class _Estimator(Learner):
    """Fitted on the training rows, with the query as further features."""

    path: str
    params: dict[str, JsonValue]

    def fit(self, task: Task) -> Predictor:
        rows, estimator = task.train, _construct(find_class(self.path), self.params, task.seed)
        features = np.hstack([rows.evidence, rows.query])
        if not rows.classes:
            if _is_classifier(estimator):
                raise InputError(
                    f"{self.path} is a classifier, and this world's outcome is a number. Name a "
                    "regressor, or give a table `classes: true`."
                )
            estimator.fit(features, rows.y)
            return _Regressor(estimator)
        if not _is_classifier(estimator):
            raise InputError(f"this world's outcome is a class, and {self.path} is no classifier.")
        # Some libraries insist on classes 0, 1, ..., with none left out.
        seen, labels = np.unique(rows.y, return_inverse=True)
        estimator.fit(features, labels)
        return _Classifier(estimator, seen.astype(int), len(rows.classes))


def _is_classifier(estimator: object) -> bool:
    if not hasattr(estimator, "__sklearn_tags__"):
        return hasattr(estimator, "predict_proba")
    from sklearn.base import is_classifier

    return bool(is_classifier(estimator))


@dataclass(frozen=True)
class _Regressor(QueryPredictor):
    estimator: Any

    def respond(self, evidence: Array, query: Array) -> Law:
        return Point(np.ravel(self.estimator.predict(np.hstack([evidence, query]))))


@dataclass(frozen=True)
class _Classifier(QueryPredictor):
    """`seen` are the classes of the training rows, among `classes` in all."""

    estimator: Any
    seen: Array
    classes: int

    def respond(self, evidence: Array, query: Array) -> Law:
        features = np.hstack([evidence, query])
        if not hasattr(self.estimator, "predict_proba"):
            return Point(self.seen[np.ravel(self.estimator.predict(features)).astype(int)])
        probabilities = np.zeros((len(features), self.classes))
        probabilities[:, self.seen] = self.estimator.predict_proba(features)
        return Categorical(probabilities)


class Pooled(Learner):
    """An imported regressor or classifier that is given every labelled row.

    Fitted on training and validation rows together: the fair peer of a learner that pools them.

    It has seen the validation rows, so `tune` would favour the settings that overfit.
    """

    path: str
    params: dict[str, JsonValue] = {}

    def check_available(self) -> None:
        by_import_path(self.path, self.params).check_available()

    def fit(self, task: Task) -> Predictor:
        pooled = replace(task, train=task.train.join(task.validation))
        return by_import_path(self.path, self.params).fit(pooled)
