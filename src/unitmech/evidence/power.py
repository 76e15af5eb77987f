"""A gate's chances, by running it on values simulated from a development run."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from unitmech.evidence.celltable import CellTable, IncompleteError
from unitmech.evidence.gates.judging import (
    counts_rates,
    distinct,
    gate_findings,
    gate_values,
    rules_for,
)
from unitmech.evidence.gates.kinds import Rules, check_units, gate_statistics
from unitmech.evidence.gates.results import Power
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.protocol.design import ALPHA, GATE_VERSION, Design
from unitmech.evidence.protocol.gates import Control, Gate, LogEffectGate
from unitmech.evidence.protocol.validation import least_units
from unitmech.rows import Array

TARGET = 0.8
MAX_SEEDS = 1_000

_RUNS, _LEAST_RUNS = 4_000, 100
_BATCH_VALUES, _MOST_VALUES = 1_000_000, 6_000_000
_SMALL = 1e-4


@dataclass(frozen=True)
class Effects:
    """The law of per-seed effects: in the gate's own setting, and in its control if it has one."""

    mean: float
    spread: float
    control_mean: float = 0.0
    control_spread: float | None = None
    correlation: float = 0.0
    """Between a seed's two effects. A control at another level shares the seed's units."""


@dataclass(frozen=True)
class _Normal:
    """A normal law for one unit's values, or their logs, shaped (learners, arms, worlds)."""

    mean: Array
    factor: Array
    """One more leading axis. Standard normal weights on it give the deviations."""
    logs: bool
    observed: int = 0
    """If the law is uncertain, the number of units that it was estimated from."""
    shared: float = 0.0
    """The variance of an error that all units share, over the variance between them."""

    @classmethod
    def fit(cls, values: Array, logs: bool) -> "_Normal":
        units = np.moveaxis(np.log(values) if logs else values, -1, 0)
        mean, count = units.mean(0), len(units)
        factor = np.linalg.qr((units - mean).reshape(count, -1), mode="r") / np.sqrt(count - 1)
        return cls(mean, factor.reshape(-1, *mean.shape), logs, count)

    def draw(self, rng: np.random.Generator, runs: int, units: int, noise: float = 1) -> Array:
        """`noise` shrinks each unit's own deviation, so that it stands for an average."""
        shape = runs, units, len(self.factor)
        offset = np.sqrt(self.shared + (1 / self.observed if self.observed else 0))
        weights = offset * rng.standard_normal((runs, 1, shape[2]))
        weights = weights + noise * rng.standard_normal(shape)
        if self.observed:
            weights /= np.sqrt(rng.chisquare(self.observed - 1, (runs, 1, 1)) / (self.observed - 1))
        values = np.moveaxis(self.mean + np.tensordot(weights, self.factor, 1), 1, -1)
        return np.exp(values) if self.logs else values


_Draw = Callable[[np.random.Generator, int], Array]


def confirmation_rate(
    effects: Effects,
    seeds: int,
    alpha: float = ALPHA,
    ceiling: float = 0.1,
    runs: int = 20_000,
    version: int = 1,
) -> float:
    """The chance that a log-effect gate confirms. Version 2 adds its bound for skewness."""
    control = effects.control_spread is not None
    gate = LogEffectGate(
        claim="", metric="", candidate="ours", baseline="theirs", world="own", corruption="",
        level=0, control=Control(world="control", ceiling=ceiling) if control else None,
    )  # fmt: skip
    mean, factor = np.zeros((2, 2, 1)), np.zeros((2, 2, 2, 1))
    mean[1, :, 0], factor[0, 1, 0] = (effects.mean, effects.control_mean), effects.spread
    shares = np.array([effects.correlation, np.sqrt(1 - effects.correlation**2)])
    factor[:, 1, 1, 0] = (effects.control_spread or 0) * shares
    law = _Normal(mean, factor, logs=True)
    return _rate(gate, Rules(version, alpha), lambda rng, n: law.draw(rng, n, seeds), runs)


def estimate_power(design: Design, development: Sequence[Run]) -> list[Power]:
    """One entry a gate, each from the latest development run that has the gate's own cells."""
    tables: dict[str, CellTable] = {}

    def power(gate: Gate) -> Power:
        if not gate.is_statistical:
            return Power(claim=gate.claim, note="Only a statistical gate has power.")
        for run in reversed(development):
            if seen := _as_developed(gate, design, run.record.design):
                if run.id not in tables:
                    known = run.record.design.model_copy(update={"traits": design.traits})
                    tables[run.id] = CellTable(known, run.cells())
                with suppress(IncompleteError):
                    found = _power(gate, design, seen, tables[run.id])
                    return Power(claim=gate.claim, run=run.id, **found)
        note = "No development run has this gate's cells on two or more distinct replicates."
        return Power(claim=gate.claim, note=note)

    return [power(gate) for gate in design.gates]


def false_rate(gate: Gate, rules: Rules, units: int) -> float:
    """On normal effects that lie at the gate's threshold, against one rival and with no control."""
    plain: dict[str, Any] = {"margin": None, "equivalence": False, "baseline": ["rival"]}
    plain |= {"control": None, "relative_to": None, "contrasts": ["gap"]}
    plain |= {"against": [], "low": 1.0, "high": None}
    gate = gate.model_copy(update={k: v for k, v in plain.items() if k in type(gate).model_fields})
    rules = replace(rules, coupled=False)
    factor = np.reshape([_SMALL, 0], (1, 2, 1, 1))
    law = _Normal(np.zeros((2, 1, 1)), factor, logs=True, shared=rules.overlap)
    axis = -1 if gate.unit == "seed" else -2
    return _rate(gate, rules, lambda rng, n: law.draw(rng, n, units).swapaxes(-1, axis), 20_000)


def _as_developed(gate: Gate, design: Design, earlier: Design) -> Gate | None:
    """The gate itself, or its counterpart if development ran on other worlds."""
    arms, learners = set(earlier.arms()), set(gate.learners())
    planned = all(s.world in earlier.worlds and s[1:] in arms for s in gate.settings())
    if planned and learners <= earlier.learners.keys():
        return gate
    ours, theirs = ([g for g in d.gates if _test(g) == _test(gate)] for d in (design, earlier))
    return theirs[ours.index(gate)] if len(ours) == len(theirs) else None


def _test(gate: Gate) -> tuple[object, ...]:
    """All of a gate that does not name a world, or a threshold."""
    arms = [setting[1:] for setting in gate.settings()]
    places = arms if gate.kind == "log_effect" else set(arms)
    return gate.kind, gate.unit, gate.claim, gate.metric, gate.candidate, gate.rivals(), places


def _power(gate: Gate, design: Design, seen: Gate, table: CellTable) -> dict[str, Any]:
    estimate = gate_findings(seen, table, ALPHA, GATE_VERSION)
    rules, values = rules_for(gate, design, design.alpha()), gate_values(seen, table)
    elsewhere = seen.settings() != gate.settings()
    by_world = gate.unit == "dataset" and elsewhere
    if by_world:
        rules = replace(rules, coupled=False)
    units = len(design.seeds) if gate.unit == "seed" else len(getattr(gate, "worlds", ()))
    if gate.unit == "seed":
        values = values[..., distinct(seen, values, table.design)]
    if values.shape[-2 if by_world else -1] < 2:
        raise IncompleteError

    def chance(uncertain: bool) -> Callable[[int], float]:
        draw = _simulator(gate, values, rules, uncertain, elsewhere)
        return lambda count: _rate(gate, rules, lambda rng, runs: draw(rng, runs, count), _RUNS)

    power, assurance = chance(uncertain=False), chance(uncertain=True)
    planned = units if by_world else len(design.seeds)
    least = least_units(gate, rules.alpha) if gate.unit == "seed" else 1
    needed = None if by_world else _least_seeds(power, least)
    notes = ["Development ran on other worlds."] if elsewhere else []
    if by_world:
        notes.append("Its power rests on the number of data sets, and not of seeds.")
    elif needed is None:
        notes.append(f"Even {MAX_SEEDS:,} seeds cannot give {TARGET:.0%}.")
    effects = estimate.get("effects")
    return {
        "power": power(planned),
        "assurance": assurance(planned),
        "false_rate": None if counts_rates(gate, values) else false_rate(gate, rules, units),
        "seeds_needed": needed,
        "seeds_assured": needed and _least_seeds(assurance, needed),
        "effect": estimate["mean"],
        "effect_low": estimate.get("ci_low"),
        "effect_high": estimate.get("ci_high"),
        "spread": effects and float(np.std(effects, ddof=1)),
        "note": " ".join(notes),
    }


def _simulator(
    gate: Gate, values: Array, rules: Rules, uncertain: bool, elsewhere: bool
) -> Callable[[np.random.Generator, int, int], Array]:
    """Draws runs of a given number of seeds, or of data sets if development ran on others."""
    by_world = gate.unit == "dataset" and elsewhere
    if gate.kind == "check" and gate.unit == "seed":
        values = check_units(gate, values)[:, None, None]
        if counts_rates(gate, values):
            return _zeros_and_ones(values, uncertain)
    if by_world:
        values = np.median(values, axis=-1, keepdims=True).swapaxes(-1, -2)
    law = _Normal.fit(values, gate.takes_logs)
    law = replace(law, shared=rules.overlap * elsewhere) if uncertain else replace(law, observed=0)
    if by_world:
        return lambda rng, runs, count: law.draw(rng, runs, count).swapaxes(-1, -2)
    if gate.unit == "seed" or rules.coupled:
        return law.draw
    # One draw stands for a data set's aggregate over its seeds. A median varies more than a mean.
    variance = np.pi / 2 if getattr(gate, "within_world", "median") == "median" else 1
    return lambda rng, runs, count: law.draw(rng, runs, 1, np.sqrt(min(1, variance / count)))


def _zeros_and_ones(
    values: Array, uncertain: bool
) -> Callable[[np.random.Generator, int, int], Array]:
    """An uncertain rate has Jeffreys's posterior."""
    hits, trials = values.sum(-1, keepdims=True), values.shape[-1]

    def draw(rng: np.random.Generator, runs: int, seeds: int) -> Array:
        rates = hits / trials
        if uncertain:
            rates = rng.beta(hits + 0.5, trials - hits + 0.5, (runs, *hits.shape))
        return np.asarray(rng.random((runs, *hits.shape[:-1], seeds)) < rates, float)

    return draw


def _rate(gate: Gate, rules: Rules, draw: _Draw, runs: int) -> float:
    """A large gate gets fewer runs, a batch at a time."""
    rng, held = np.random.default_rng(0), []
    size = draw(rng, 1).size
    runs, batch = min(runs, max(_LEAST_RUNS, _MOST_VALUES // size)), max(1, _BATCH_VALUES // size)
    pairs = [[0, place + 1] for place in range(len(gate.rivals()))] or [[0]]
    with np.errstate(all="ignore"):
        for start in range(0, runs, batch):
            values = draw(rng, min(batch, runs - start))
            held.append(
                np.all([gate_statistics(gate, values[:, p], rules).held for p in pairs], axis=0)
            )
    return float(np.concatenate(held).mean())


def _least_seeds(chance: Callable[[int], float], least: int) -> int | None:
    """By doubling and then halving. Tests on counts are discrete, so fewer may happen to do."""
    low = high = least
    while chance(high) < TARGET:
        if high >= MAX_SEEDS:
            return None
        low, high = high + 1, min(2 * high, MAX_SEEDS)
    return low + bisect_left(range(low, high), True, key=lambda seeds: chance(seeds) >= TARGET)
