"""The screen's protocol. Its methods, splits and training budget follow the table's size."""

from collections.abc import Sequence
from typing import Any

from unitmech.errors import InputError, suggest

LONG_TABLE = 50_000
"""Above this many rows, two splits measure an error well, and an ensemble takes minutes a fit."""

_CORRUPTIONS = {
    "clean": {"levels": [0]},
    "shuffle": {"levels": [0.2]},
    "outliers": {"levels": [0.1]},
}
_LEFT_OUT_OF_LONG_TABLES = ("unit_regressor", "gaussian_ualbm", "direct_mlp")


def protocol(world: dict[str, Any], rows: int, methods: Sequence[str]) -> dict[str, Any]:
    """A protocol as a YAML file would hold it. With no `methods`, the defaults for this size."""
    offered, long = _offered(rows), rows > LONG_TABLE
    for name in methods:
        if name not in offered and "." not in name:
            raise InputError(
                f"unknown method {name!r}. {suggest(name, offered)} "
                "An import path, such as sklearn.svm.SVR, works too."
            )
    defaults = [name for name in offered if not (long and name in _LEFT_OUT_OF_LONG_TABLES)]
    return {
        "title": "Which method keeps its accuracy when labels go bad?",
        "worlds": {"table": {"use": "table", **world}},
        "corruptions": _CORRUPTIONS,
        "learners": {name: offered.get(name) or _named(name) for name in methods or defaults},
        # An even count, so that two cores finish together.
        "tiers": {"development": {"seeds": {"first": 1, "count": 2 if long else 4}}},
    }


def _named(name: str, **params: Any) -> dict[str, Any]:
    """A regressor by import path gets the validation rows too, as `unit_regressor` does."""
    if name.endswith(".py"):
        return {"use": name}
    return {"use": "pooled", "path": name, "params": params}


def _offered(rows: int) -> dict[str, dict[str, Any]]:
    epochs = min(300, max(10, 1_000_000 // rows))
    budget = {
        "epochs": epochs,
        "patience": max(3, epochs // 12),
        "batch_size": min(1024, max(96, rows // 50)),
        "learning_rate": 0.003,
    }
    shortened = {"epochs": max(4, 300_000 // rows)} if rows > 5_000 else {}
    boosting, leaf = "sklearn.ensemble.HistGradientBoostingRegressor", min(20, max(2, rows // 50))
    return {
        "unit_regressor": {"use": "unit_regressor", **shortened},
        "cauchy_ualbm": {"use": "unit", "abduction": "cauchy", "budget": budget},
        "gaussian_ualbm": {"use": "unit", "abduction": "gaussian", "budget": budget},
        "direct_mlp": {"use": "direct", "loss": "squared", "budget": budget},
        "boosting": _named(boosting, min_samples_leaf=leaf),
        "robust_boosting": _named(boosting, min_samples_leaf=leaf, loss="absolute_error"),
        "linear": _named("sklearn.linear_model.Ridge"),
        "constant": _named("sklearn.dummy.DummyRegressor"),
    }
