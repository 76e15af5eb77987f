"""Unit Mechanism Learning: abduct a belief about a unit once, then answer any query."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that the command line and the audit start without torch.
ESTIMATORS = {
    "UnitRegressor": "unit_regressor",
    "UnitEffect": "unit_effect",
    "DiscoCATE": "disco_cate",
    "DoseResponse": "dose_response",
    "PanelRegressor": "panel_regressor",
}
_HOMES = {name: f"estimators.{module}" for name, module in ESTIMATORS.items()}
_HOMES["load_cells"] = "evidence.dataframe"
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'unitmech' has no attribute {name!r}")
    return getattr(import_module(f"unitmech.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
