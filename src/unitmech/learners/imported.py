"""Others' classes as learners: a regressor with scikit-learn's interface, or a torch module."""

import inspect
import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import JsonValue

from unitmech.errors import InputError, UnavailableError, blamed, suggest
from unitmech.laws import Law, Point
from unitmech.learners.base import Learner, QueryPredictor
from unitmech.learners.networks import Direct
from unitmech.methods.base import Predictor, Task
from unitmech.rows import Array
from unitmech.schema import validate

if TYPE_CHECKING:
    from unitmech.models.base import LawModel


def by_import_path(path: str, settings: dict[str, JsonValue]) -> Learner:
    found = _find(path)
    if _is_network(found):
        return by_class({found.__name__: found}, settings)
    # The class is asked, since a stack of regressors hides its `predict` until it is fitted.
    if not (hasattr(found, "fit") and hasattr(found, "predict")):
        raise InputError(f"{path} is no regressor: it needs `fit` and `predict`.")
    regressor = _construct(found, settings, 0)
    if hasattr(regressor, "__sklearn_tags__"):
        from sklearn.base import is_classifier

        if is_classifier(regressor):
            raise InputError(f"{path} is a classifier. Name a regressor.")
    return _Regressor(path=path, params=settings)


def networks_in(module: ModuleType) -> dict[str, type]:
    return {
        name: value
        for name, value in vars(module).items()
        if _is_network(value) and value.__module__ == module.__name__ and not name.startswith("_")
    }


def by_class(networks: dict[str, type], settings: dict[str, JsonValue]) -> Learner:
    settings = dict(settings)
    name = settings.pop("module", next(iter(networks)) if len(networks) == 1 else None)
    if not isinstance(name, str) or name not in networks:
        raise InputError(f"module: say which class is the network. {suggest(str(name), networks)}")
    return _module_learner(networks[name], settings)


def check_keys(cls: type, settings: Mapping[str, object]) -> None:
    accepted = inspect.signature(cls).parameters
    unknown = settings.keys() - accepted.keys()
    if unknown and not any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
        key = min(unknown)
        raise InputError(f"{key}: unknown key for {cls.__name__}. {suggest(key, accepted)}")


def _is_network(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, type) and issubclass(value, torch.nn.Module)


def _find(path: str) -> type:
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
            return _construct(_find(str(value["use"])), inner, seed)
        return [*map(built, value)] if isinstance(value, list) else value

    check_keys(cls, settings)
    takes_seed = "random_state" in inspect.signature(cls).parameters
    arguments = {"random_state": seed % 2**32} if takes_seed else {}
    arguments |= {key: built(value) for key, value in settings.items()}
    with blamed(cls.__name__):
        return cls(**arguments)


class _Regressor(Learner):
    """Fitted on the training rows, with the query as further features."""

    path: str
    params: dict[str, JsonValue]

    def fit(self, task: Task) -> Predictor:
        rows, regressor = task.train, _construct(_find(self.path), self.params, task.seed)
        regressor.fit(np.hstack([rows.evidence, rows.query]), rows.y)
        return _Fitted(regressor)


class _Fitted(QueryPredictor):
    def __init__(self, regressor: Any) -> None:
        self.regressor = regressor

    def respond(self, evidence: Array, query: Array) -> Law:
        return Point(np.ravel(self.regressor.predict(np.hstack([evidence, query]))))


class Pooled(Learner):
    """An imported regressor that is given every labelled row.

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


class _ModuleLearner(Direct):
    """`direct`, with the user's network in place of ours."""

    network: type[Any]
    arguments: dict[str, JsonValue]

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models.module import ModuleModel

        return ModuleModel(self.network, evidence + queries, json.dumps(self.arguments), self.loss)


def _module_learner(network: type, settings: dict[str, JsonValue]) -> _ModuleLearner:
    """`loss` and `budget` are the trainer's. Every other setting goes to the constructor."""
    own = {key: value for key, value in settings.items() if key in ("loss", "budget")}
    arguments = {key: value for key, value in settings.items() if key not in own}
    check_keys(network, arguments)
    fields = {"loss": "squared", **own}
    return validate(_ModuleLearner, fields | {"network": network, "arguments": arguments})
