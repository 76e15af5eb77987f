"""The paired log-effect gate."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from unitmech.evidence.celltable import CellTable, IncompleteError
from unitmech.evidence.gates.inference import sign_test, t_interval
from unitmech.evidence.protocol.design import ALPHA
from unitmech.evidence.protocol.gates import LogEffectGate, Setting
from unitmech.rows import Array


@dataclass(frozen=True)
class Summary:
    """Statistics of effects shaped (..., seeds). Power simulations pass many runs at once."""

    figures: dict[str, Array]
    conditions: dict[str, Array]


def summarise(effects: Array, control: Array | None, alpha: float, ceiling: float) -> Summary:
    mean, (low, high) = effects.mean(-1), t_interval(effects, alpha)
    wins, ties = (effects > 0).sum(-1), (effects == 0).sum(-1)
    sign_p = sign_test(wins, effects.shape[-1] - ties)
    figures = {"mean": mean, "ci_low": low, "ci_high": high, "largest_effect": -np.expm1(-high)}
    figures |= {"wins": wins, "ties": ties, "sign_p": sign_p}
    conditions = {"mean": mean > 0, "interval": low > 0, "sign_test": sign_p <= alpha}
    if control is not None:
        # The control is no test of the claim, so a multiplicity correction leaves it at 95%.
        figures["control_upper"] = -np.expm1(-t_interval(control, ALPHA)[1])
        conditions["control"] = figures["control_upper"] <= ceiling
    return Summary(figures, conditions)


def findings(gate: LogEffectGate, table: CellTable) -> dict[str, Any]:
    effects, *others = (_effects(gate, table, setting) for setting in gate.settings())
    control, ceiling = (others[0], gate.control.ceiling) if gate.control else (None, 1.0)
    alpha = table.design.alpha()
    summary = summarise(effects, control, alpha, ceiling)
    return {
        **{name: value.item() for name, value in summary.figures.items() if np.isfinite(value)},
        "conditions": {name: bool(held) for name, held in summary.conditions.items()},
        "alpha": alpha,
        "n": len(effects),
        "effects": effects.tolist(),
        "control_effects": [] if control is None else control.tolist(),
    }


def _effects(gate: LogEffectGate, table: CellTable, setting: Setting) -> Array:
    pair = (gate.baseline, gate.candidate)
    errors = np.array([table.values(gate.metric, setting, model) for model in pair])
    if (errors <= 0).any():
        raise IncompleteError(f"{gate.metric} is not positive in {setting.world}, so it has no log")
    return np.log(errors[0]) - np.log(errors[1])
