"""The data-set gate: seeds are aggregated within a data set, and data sets are counted."""

from typing import Any

import numpy as np

from unitmech.evidence.celltable import CellTable
from unitmech.evidence.gates.inference import median_interval, sign_test
from unitmech.evidence.gates.results import Contrast
from unitmech.evidence.protocol.gates import DatasetGate, Setting
from unitmech.rows import Array


def findings(gate: DatasetGate, table: CellTable) -> dict[str, Any]:
    errors = _errors(gate, table, gate.corruption, gate.level)
    measures = {"gap": errors}
    if "degradation" in gate.contrasts:
        measures["degradation"] = errors - _errors(gate, table, gate.clean, 0.0)
    # Shaped (contrasts, baselines, worlds, seeds).
    paired = np.array([measures[name][:1] - measures[name][1:] for name in gate.contrasts])
    # In each data set, the candidate faces whichever baseline is hardest for it.
    by_world = np.median(paired, axis=-1).max(axis=1)
    wins, ties = int((by_world < 0).all(0).sum()), int((by_world == 0).all(0).sum())
    sign_p, alpha = float(sign_test(wins, len(gate.worlds) - ties)), table.design.alpha()
    contrasts = {
        name: _contrast(gate.worlds, values, alpha)
        for name, values in zip(gate.contrasts, by_world, strict=True)
    }
    below = {f"{name}_interval": contrast.ci_high < 0 for name, contrast in contrasts.items()}
    first = contrasts[gate.contrasts[0]]
    return {
        "conditions": {"sign_test": sign_p <= alpha, **below},
        "n": len(gate.worlds),
        "mean": first.median,
        "scale": float(np.median(np.abs(errors))),
        "alpha": alpha,
        "ci_low": first.ci_low,
        "ci_high": first.ci_high,
        "wins": wins,
        "ties": ties,
        "sign_p": sign_p,
        "contrasts": contrasts,
        "pair_wins": int((paired < 0).all(axis=(0, 1)).sum()),
        "pairs": paired[0, 0].size,
    }


def _errors(gate: DatasetGate, table: CellTable, corruption: str, level: float) -> Array:
    """Shaped (the candidate and then each baseline, worlds, seeds)."""
    settings = [Setting(world, corruption, level) for world in gate.worlds]
    models = [gate.candidate, *gate.baseline]
    return np.array([[table.values(gate.metric, at, model) for at in settings] for model in models])


def _contrast(worlds: list[str], values: Array, alpha: float) -> Contrast:
    low, high = median_interval(values, alpha)
    by_world = dict(zip(worlds, values.tolist(), strict=True))
    return Contrast(median=float(np.median(values)), ci_low=low, ci_high=high, by_world=by_world)
