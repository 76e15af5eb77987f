"""The screen's protocol. Its methods, splits and training budget follow the table's size."""

from collections.abc import Sequence
from typing import Any

from unitmech.errors import InputError, suggest

LONG_TABLE = 20_000
"""Above this many rows, one split already measures an error well."""

ARMS = {"clean": {"levels": [0]}, "shuffle": {"levels": [0.2]}, "outliers": {"levels": [0.1]}}
_LEFT_OUT_OF_LONG_TABLES = ("gaussian_ualbm", "direct_mlp")


def protocol(world: dict[str, Any], rows: int, methods: Sequence[str]) -> dict[str, Any]:
    """A protocol as a YAML file would hold it. With no `methods`, the defaults for this size."""
    offered = _offered(rows)
    defaults = [n for n in offered if rows <= LONG_TABLE or n not in _LEFT_OUT_OF_LONG_TABLES]
    epochs = min(300, max(10, 3_000_000 // rows))
    return {
        "title": "Which method keeps its accuracy when labels go bad?",
        "worlds": {"table": {"use": "table", **world}},
        "corruptions": ARMS,
        "learners": {name: _method(name, offered, epochs, rows) for name in methods or defaults},
        "tiers": {"development": {"seeds": {"first": 1, "count": 5 if rows <= LONG_TABLE else 3}}},
    }


def _offered(rows: int) -> dict[str, dict[str, Any]]:
    boosting = {
        "use": "sklearn.ensemble.HistGradientBoostingRegressor",
        "min_samples_leaf": min(20, max(2, rows // 100)),
    }
    return {
        "cauchy_ualbm": {"use": "unit", "abduction": "cauchy"},
        "gaussian_ualbm": {"use": "unit", "abduction": "gaussian"},
        "direct_mlp": {"use": "direct", "loss": "squared"},
        "boosting": boosting,
        "robust_boosting": boosting | {"loss": "absolute_error"},
        "linear": {"use": "sklearn.linear_model.Ridge"},
        "constant": {"use": "sklearn.dummy.DummyRegressor"},
    }


def _method(
    name: str, offered: dict[str, dict[str, Any]], epochs: int, rows: int
) -> dict[str, Any]:
    if name not in offered and "." not in name:
        raise InputError(
            f"unknown method {name!r}. {suggest(name, offered)} "
            "An import path, such as sklearn.svm.SVR, works too."
        )
    entry = offered.get(name, {"use": name})
    if entry["use"] not in ("unit", "direct"):
        return entry
    budget = {
        "epochs": epochs,
        "patience": max(3, epochs // 10),
        "batch_size": min(1024, max(64, rows // 50)),
        "learning_rate": 0.003,
    }
    return entry | {"budget": budget}
