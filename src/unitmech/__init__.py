"""Unit Mechanism Learning: abduct a belief about a unit once, then answer any query."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that the command line and the audit start without torch.
ESTIMATORS = {
    "UnitRegressor": "unit_regressor",
    "UnitEffect": "treatment",
    "DiscoCATE": "treatment",
    "DoseResponse": "dose_response",
}
__all__ = list(ESTIMATORS)


def __getattr__(name: str) -> Any:
    if name not in ESTIMATORS:
        raise AttributeError(f"module 'unitmech' has no attribute {name!r}")
    return getattr(import_module(f"unitmech.estimators.{ESTIMATORS[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
