"""The three kinds of gate, as functions of a metric's values.

Values are shaped (..., learners, arms, worlds, seeds). The learners are the candidate and then
its rival, and `arms` and `worlds` together follow the gate's `settings()`. A simulation puts its
runs on the leading axes.
"""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from unitmech.evidence.celltable import AGGREGATES, IncompleteError
from unitmech.evidence.gates import inference
from unitmech.evidence.gates.inference import Ends
from unitmech.evidence.gates.results import Contrast
from unitmech.evidence.protocol.design import ALPHA
from unitmech.evidence.protocol.gates import Aggregate, CheckGate, DatasetGate, Gate, LogEffectGate
from unitmech.registry import Better
from unitmech.rows import Array

_CENTRES: dict[Aggregate, Callable[[Array], Array]] = {
    "mean": lambda values: values.mean(-1),
    "median": lambda values: np.median(values, -1),
    "geometric_mean": lambda values: np.exp(np.log(values).mean(-1)),
}


@dataclass(frozen=True)
class Rules:
    """What a gate's test depends on, beside the gate and the values."""

    version: int
    alpha: float = ALPHA
    better: Better = "lower"
    overlap: float = 0.0
    coupled: bool = False
    """Whether the gate's data sets share random numbers, so that it must hold over seeds too."""

    @property
    def sign(self) -> int:
        """Turns the metric into an error."""
        return -1 if self.better == "higher" else 1


@dataclass(frozen=True)
class Statistics:
    figures: dict[str, Array]
    conditions: dict[str, Array]

    @property
    def held(self) -> Array:
        return np.asarray(np.all(list(self.conditions.values()), axis=0))

    def fields(self) -> dict[str, Any]:
        """Of a single run, as its result stores them."""
        found = {name: value.tolist() for name, value in self.figures.items()}
        known = {name: value for name, value in found.items() if np.isfinite(value).all()}
        return known | {"conditions": {name: bool(held) for name, held in self.conditions.items()}}


def gate_statistics(gate: Gate, values: Array, rules: Rules) -> Statistics:
    """The statistics of a gate with sampling error."""
    match gate:
        case LogEffectGate():
            return _log_effect(gate, values, rules)
        case DatasetGate():
            return _dataset(gate, values, rules)
        case CheckGate():
            return _check(gate, values, rules)


def findings(gate: Gate, values: Array, rivals: list[str], rules: Rules) -> dict[str, Any]:
    """The fields of one run's result. Only version 1 takes several rivals at once."""
    match gate:
        case LogEffectGate():
            return _log_effect(gate, values, rules).fields() | {"n": values.shape[-1]}
        case DatasetGate():
            return _dataset_findings(gate, values, rules)
        case CheckGate():
            return _check_findings(gate, values, rivals, rules)


def log_effects(gate: LogEffectGate, values: Array, rules: Rules) -> dict[str, Array]:
    """Each seed's effect, and its effect in the control."""
    logs = np.log(values[..., 0, :])
    effects = rules.sign * (logs[..., 1, :, :] - logs[..., 0, :, :])
    own = effects[..., 0, :] - (effects[..., -1, :] if gate.relative_to else 0)
    return {"effects": own} | ({"control_effects": effects[..., 1, :]} if gate.control else {})


def _log_effect(gate: LogEffectGate, values: Array, rules: Rules) -> Statistics:
    found = log_effects(gate, values, rules)
    effects, limit = found["effects"], np.log1p(gate.margin or 0)
    mean, (low, high) = effects.mean(-1), inference.t_interval(effects, rules.alpha, rules.overlap)
    sides = [effects + limit, limit - effects] if gate.equivalence else [effects + limit]
    wins = np.min([(side > 0).sum(-1) for side in sides], axis=0)
    ties = (sides[0] == 0).sum(-1)
    sign_p = inference.sign_test(wins, effects.shape[-1] - ties)
    figures = {"mean": mean, "ci_low": low, "ci_high": high, "largest_effect": -np.expm1(-high)}
    figures |= {"wins": wins, "ties": ties, "sign_p": sign_p}

    def inside(lowest: Array, highest: Array) -> Array:
        return np.asarray((lowest > -limit) & ((highest < limit) | (not gate.equivalence)))

    conditions = {"mean": inside(mean, mean), "interval": inside(low, high)}
    conditions["sign_test"] = sign_p <= rules.alpha
    if gate.control:
        # The control is no test of the claim, so a multiplicity correction leaves it at 95%.
        upper = inference.t_interval(found["control_effects"], ALPHA, rules.overlap)[1]
        figures["control_upper"] = -np.expm1(-upper)
        conditions["control"] = figures["control_upper"] <= gate.control.ceiling
    if rules.version > 1:
        bounds = inference.mean_bounds(effects, rules.alpha, rules.overlap, log_ratios=True)
        figures["bound_low"], figures["bound_high"] = bounds
        conditions["bound"] = inside(*bounds)
    return Statistics(figures, conditions)


def _gaps(gate: DatasetGate, values: Array) -> Array:
    """Candidate minus baseline, shaped (..., baselines, contrasts, worlds, seeds)."""
    gap = values[..., 0, :, :]
    measures = {"gap": gap, "degradation": gap - values[..., -1, :, :]}
    own = np.stack([measures[name] for name in gate.contrasts], axis=-3)
    return own[..., :1, :, :, :] - own[..., 1:, :, :, :]


def _dataset(gate: DatasetGate, values: Array, rules: Rules) -> Statistics:
    gaps = _gaps(gate, values)
    excess = (rules.sign * np.median(gaps, axis=-1)).max(axis=-3)
    by_world, limit = rules.sign * excess, gate.margin or 0
    sides = [limit - excess, limit + excess] if gate.equivalence else [limit - excess]
    wins = np.min([(side > 0).all(-2).sum(-1) for side in sides], axis=0)
    ties = (sides[0] == 0).all(-2).sum(-1)
    sign_p = inference.sign_test(wins, excess.shape[-1] - ties)
    if rules.version > 1:
        low, high = inference.median_interval(by_world, rules.alpha)
    else:
        ends = [inference.resampled_median_interval(row, rules.alpha) for row in by_world]
        low, high = np.transpose(ends)

    def inside(lowest: Array, highest: Array) -> Array:
        worse = highest if rules.sign > 0 else -lowest
        return np.asarray((np.maximum(-lowest, highest) if gate.equivalence else worse) < limit)

    conditions = {"sign_test": sign_p <= rules.alpha} | {
        f"{name}_interval": inside(low, high)[..., index]
        for index, name in enumerate(gate.contrasts)
    }
    if rules.coupled:
        by_seed = np.median(gaps[..., 0, :, :, :], axis=-2)
        held = inside(*inference.t_interval(by_seed, rules.alpha))
        conditions["seeds"] = np.asarray(held.all(-1))
    figures = {"by_world": by_world, "ci_low": low, "ci_high": high}
    return Statistics(figures | {"wins": wins, "ties": ties, "sign_p": sign_p}, conditions)


def _dataset_findings(gate: DatasetGate, values: Array, rules: Rules) -> dict[str, Any]:
    found, gaps = _dataset(gate, values, rules).fields(), _gaps(gate, values)
    parts = zip(gate.contrasts, *map(found.pop, ("by_world", "ci_low", "ci_high")), strict=True)
    contrasts = {
        name: Contrast(
            median=float(np.median(own)),
            ci_low=low,
            ci_high=high,
            by_world=dict(zip(gate.worlds, own, strict=True)),
        )
        for name, own, low, high in parts
    }
    first = contrasts[gate.contrasts[0]]
    return found | {
        "n": len(gate.worlds),
        "mean": first.median,
        "scale": float(np.median(np.abs(values[:, 0]))),
        "ci_low": first.ci_low,
        "ci_high": first.ci_high,
        "contrasts": contrasts,
        "pair_wins": int((rules.sign * gaps < 0).all(axis=(0, 1)).sum()),
        "pairs": gaps[0, 0].size,
    }


def check_units(gate: CheckGate, values: Array) -> Array:
    """Shaped (..., learners, units): each seed's aggregate over worlds, or each world's own."""
    cells = values[..., 0, :, :]
    if gate.within_world:
        return _CENTRES[gate.within_world](cells)
    return _CENTRES[gate.aggregate](cells.swapaxes(-1, -2))


def _check(gate: CheckGate, values: Array, rules: Rules) -> Statistics:
    units = check_units(gate, values)
    own, rival = units[..., 0, :], units[..., 1, :] if gate.against else None
    if gate.aggregate == "mean":
        value, ends = _mean_check(own, rival, rules)
    else:
        ratios = own if rival is None else own / rival
        value = _CENTRES[gate.aggregate](ratios)
        if gate.aggregate == "median":
            ends = inference.median_bounds(ratios, rules.alpha, rules.overlap)
        else:
            logs, paired = np.log(ratios), rival is not None
            low, high = inference.mean_bounds(logs, rules.alpha, rules.overlap, log_ratios=paired)
            ends = np.exp(low), np.exp(high)
    if rules.coupled and gate.within_world:
        by_seed = _check(gate.model_copy(update={"within_world": None}), values, rules).figures
        ends = np.minimum(ends[0], by_seed["ci_low"]), np.maximum(ends[1], by_seed["ci_high"])
    return Statistics({"mean": value, "ci_low": ends[0], "ci_high": ends[1]}, _within(gate, *ends))


def _mean_check(own: Array, rival: Array | None, rules: Rules) -> tuple[Array, Ends]:
    level = rules.alpha, rules.overlap
    value, rates, exact = own.mean(-1), inference.is_rate(own), inference.rate_bounds(own, *level)
    if rival is not None:
        scale, (least, most) = rival.mean(-1), inference.rate_bounds(rival, *level)
        value, exact = value / scale, (exact[0] / most, exact[1] / least)
        rates = rates & inference.is_rate(rival)
        # The delta method: the ratio of means varies as the mean of these does.
        own = value[..., None] + (own - value[..., None] * rival) / scale[..., None]
    unseen = inference.UNSEEN_SKEW if rival is None else inference.UNSEEN_SKEW_OF_RATIO
    low, high = np.where(rates, exact, inference.mean_bounds(own, *level, unseen))
    return value, (low, high)


def _within(gate: CheckGate, low: Array, high: Array) -> dict[str, Array]:
    below = {} if gate.low is None else {"low": low >= gate.low}
    return below | ({} if gate.high is None else {"high": high <= gate.high})


def _check_findings(
    gate: CheckGate, values: Array, rivals: list[str], rules: Rules
) -> dict[str, Any]:
    learners = zip((gate.candidate, *rivals), values[:, 0].tolist(), strict=True)
    try:
        units = {name: _pooled(gate, worlds) for name, worlds in learners}
        aggregates = {name: AGGREGATES[gate.aggregate](own) for name, own in units.items()}
    except statistics.StatisticsError:
        raise IncompleteError(f"{gate.metric} is not positive, so it has no log") from None
    best = min(rivals, key=aggregates.__getitem__, default=None)
    by_cell = rules.version > 1 and (gate.exact or gate.aggregate == "median")
    if best is not None and (aggregates[best] <= 0 or (by_cell and values[1].min() <= 0)):
        raise IncompleteError(f"{gate.metric} is not positive for {best}, so it gives no ratio")
    value = np.float64(aggregates[gate.candidate] / (1 if best is None else aggregates[best]))
    count = len(units[gate.candidate])
    summary = Statistics({"mean": np.asarray(value)}, _within(gate, *np.full(2, value)))
    if rules.version > 1 and gate.exact:
        cells = values[0] / (1 if best is None else values[1])
        ends = {"ci_low": cells.min(), "ci_high": cells.max()}
        summary = Statistics(summary.figures | ends, _within(gate, *ends.values()))
        count = cells.size
    elif rules.version > 1 and gate.is_statistical:
        summary = _check(gate, values, rules)
        count = values.shape[-2 if gate.within_world else -1]
    # Bounds give the scale of a quantity that should be zero, such as a rounding error.
    scale = max(abs(size or 0) for size in (float(value), gate.low, gate.high))
    known = {"n": count, "scale": scale, "aggregates": aggregates, "best": best}
    return summary.fields() | known


def _pooled(gate: CheckGate, worlds: list[list[float]]) -> list[float]:
    if gate.within_world is None:
        return [value for seeds in worlds for value in seeds]
    return [AGGREGATES[gate.within_world](seeds) for seeds in worlds]
