"""From a cell table to one gate's findings: its distinct replicates, against each of its rivals."""

from collections import defaultdict
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from unitmech.evidence.celltable import CellTable, IncompleteError
from unitmech.evidence.gates.inference import is_rate
from unitmech.evidence.gates.kinds import Rules, check_units, findings, log_effects
from unitmech.evidence.gates.results import AgainstRival
from unitmech.evidence.protocol.design import GATE_VERSION, Design
from unitmech.evidence.protocol.gates import Gate
from unitmech.rows import Array

_MOST_ROWS = 10_000
_ROUNDING = 1e-6


def gate_findings(gate: Gate, table: CellTable, alpha: float, version: int) -> dict[str, Any]:
    design, values = table.design, gate_values(gate, table, version)
    rules = rules_for(gate, design, alpha) if version > 1 else Rules(version, alpha)
    if lack := version > 1 and design.lacks_direction(gate):
        raise IncompleteError(lack)
    # An interval may overflow or divide by zero. It then has no figure, and its condition fails.
    with np.errstate(all="ignore"):
        if version > 1:
            found = _against_each(gate, values, design, rules)
        else:
            found = findings(gate, values, gate.rivals(), rules)
    if gate.kind == "log_effect":
        shown = [0, 1 + gate.rivals().index(found.get("best") or gate.rivals()[0])]
        effects = log_effects(gate, values[shown], rules)
        found |= {name: own.tolist() for name, own in effects.items()}
    return found | ({"alpha": alpha} if version > 1 or gate.kind != "check" else {})


def rules_for(gate: Gate, design: Design, alpha: float) -> Rules:
    """Resplits matter only to a gate that counts seeds."""
    share = design.sampling(gate).test_share if gate.unit == "seed" else 0.0
    better, overlap = design.traits.better(gate.metric), share / (1 - share)
    return Rules(GATE_VERSION, alpha, better, overlap, design.is_coupled(gate))


def gate_values(gate: Gate, table: CellTable, version: int = GATE_VERSION) -> Array:
    """Shaped (learners, arms, worlds, seeds), with the candidate and all of its rivals."""
    table.require_complete(gate.metric)
    learners, settings = gate.learners(), gate.settings()
    values = np.array([[table.values(gate.metric, at, one) for at in settings] for one in learners])
    if gate.kind == "log_effect" or (version > 1 and gate.takes_logs):
        for setting, least in zip(settings, values.min(axis=(0, 2)), strict=True):
            if least <= 0:
                raise IncompleteError(
                    f"{gate.metric} is not positive in {setting.world}, so it has no log"
                )
    worlds = 1 if gate.kind == "log_effect" else len(gate.worlds)
    return values.reshape(len(learners), -1, worlds, values.shape[-1])


def distinct(gate: Gate, values: Array, design: Design) -> list[int]:
    """The places of the gate's units, less those that only repeat an earlier one.

    Shares of a few rows, such as accuracies, can agree by chance, so they are copies only if all
    agree. Zeros and ones can do even that, and their bounds allow for it.
    """
    if gate.kind == "log_effect" and gate.control:
        values = np.delete(values, 1, axis=-3)  # The control is no part of the effect.
    units = np.moveaxis(values, -1 if gate.unit == "seed" else -2, 0)
    every = list(range(len(units)))
    if not gate.is_statistical:
        return every
    if gate.unit == "seed" and design.sampling(gate).replicates == "identical":
        return [0]
    # Rows in another order change only the last bits.
    mantissas, exponents = np.frexp(units)
    rounded = np.ldexp(mantissas.round(9), exponents) + 0.0
    equal = defaultdict(list)
    for place in every:
        equal[rounded[place].tobytes()].append(place)
    if len(equal) == len(every) or counts_rates(gate, values):
        return every
    if len(equal) == 1:
        return [0]
    if _are_rounded_shares(np.unique(units)):
        return every
    kept = (own if own[1:] and _are_shares(units[own[0]]) else own[:1] for own in equal.values())
    return sorted(chain.from_iterable(kept))


def counts_rates(gate: Gate, values: Array) -> bool:
    """Whether the gate takes Clopper and Pearson's bounds."""
    if gate.kind != "check" or gate.aggregate != "mean":
        return False
    return bool(is_rate(check_units(gate, values)).all())


def _are_shares(values: Array) -> bool:
    """Whether each is a count over some number of rows, which may differ between them."""
    nearest = (float(Fraction(value).limit_denominator(_MOST_ROWS)) for value in values.flat)
    return bool(np.allclose([*nearest], values.ravel(), rtol=1e-12, atol=0))


def _are_rounded_shares(values: Array) -> bool:
    """Whether all are, to six decimals, multiples of one over one number of rows."""
    fractions, rows = values[values % 1 != 0][:50], np.arange(1, _MOST_ROWS + 1)[:, None]
    counts = (fractions * rows).round()
    fits = ((abs(fractions - counts / rows) < _ROUNDING) & (counts != 0)).all(axis=1)
    # A few values are near multiples of something by chance, if it is small enough.
    telling = rows[:, 0] * (2 * _ROUNDING * rows[:, 0]) ** len(fractions) < 1e-3
    return not len(fractions) or bool((fits & telling).any())


def _against_each(gate: Gate, values: Array, design: Design, rules: Rules) -> dict[str, Any]:
    """The gate must hold against every rival. Its figures are those against the hardest."""
    if not gate.rivals():
        return _on_distinct(gate, values, [], design, rules)
    found = {
        rival: _on_distinct(gate, values[[0, place]], [rival], design, rules)
        for place, rival in enumerate(gate.rivals(), start=1)
    }
    comparisons = {
        rival: AgainstRival(
            held=all(own["conditions"].values()),
            **{name: own.get(name) for name in ("mean", "ci_low", "ci_high")},
        )
        for rival, own in found.items()
    }
    favours = 1 if gate.kind == "log_effect" else -rules.sign
    best = min(found, key=lambda rival: (comparisons[rival].held, favours * found[rival]["mean"]))
    facts: dict[str, Any] = {"comparisons": comparisons} if len(found) > 1 else {}
    if gate.kind == "check":
        facts["aggregates"] = {k: v for own in found.values() for k, v in own["aggregates"].items()}
        facts["aggregates"] |= found[best]["aggregates"]
    return found[best] | facts | {"best": best}


def _on_distinct(
    gate: Gate, values: Array, rivals: list[str], design: Design, rules: Rules
) -> dict[str, Any]:
    """Of the candidate and one rival at most, so that another's noise cannot hide their repeats."""
    kept, sampling = distinct(gate, values, design), design.sampling(gate)
    axis = -1 if gate.unit == "seed" else -2
    facts: dict[str, Any] = {"better": rules.better, "repeats": values.shape[axis] - len(kept)}
    if gate.unit == "seed" and gate.is_statistical:
        facts |= {"replicates": sampling.replicates, "test_share": sampling.test_share or None}
    if gate.kind != "log_effect" and gate.unit == "dataset":
        gate = gate.model_copy(update={"worlds": [gate.worlds[place] for place in kept]})
    return findings(gate, values.take(kept, axis), rivals, rules) | facts
