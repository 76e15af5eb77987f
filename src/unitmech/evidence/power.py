"""The chances of a compound gate, by simulating it on normal effects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, log2
from statistics import fmean, stdev
from typing import Protocol

import numpy as np

from unitmech.errors import InputError
from unitmech.evidence.gates.log_effect import summarise
from unitmech.evidence.gates.results import GateResult, Power
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.gates import Gate, LogEffectGate
from unitmech.rows import Array

TARGET = 0.8
MAX_SEEDS = 50

_RUNS = 20_000
_MAX_VALUES = 2_000_000


class _Record(Protocol):
    @property
    def design(self) -> Design: ...

    @property
    def gates(self) -> Sequence[GateResult]: ...


class Run(Protocol):
    """What power needs of a recorded run."""

    @property
    def id(self) -> str: ...

    @property
    def record(self) -> _Record: ...


@dataclass(frozen=True)
class Effects:
    """The law of per-seed effects: in the gate's own setting, and in its control if it has one."""

    mean: float
    spread: float
    control_mean: float = 0.0
    control_spread: float | None = None
    correlation: float = 0.0
    """Between a seed's two effects. A control at another level shares the seed's units."""


def confirmation_rate(
    effects: Effects, seeds: int, alpha: float = 0.05, ceiling: float = 0.1, runs: int = _RUNS
) -> float:
    runs = max(1, min(runs, _MAX_VALUES // seeds))
    own, other = np.random.default_rng(0).standard_normal((2, runs, seeds))
    control: Array | None = None
    if effects.control_spread is not None:
        noise = effects.correlation * own + np.sqrt(1 - effects.correlation**2) * other
        control = effects.control_mean + effects.control_spread * noise
    summary = summarise(effects.mean + effects.spread * own, control, alpha, ceiling)
    return float(np.all(list(summary.conditions.values()), axis=0).mean())


def refuse_hopeless(design: Design) -> None:
    needed = ceil(-log2(design.alpha()))
    for index, gate in enumerate(design.gates):
        if gate.kind == "check":
            continue
        units = "seeds" if gate.kind == "log_effect" else "data sets"
        count = len(design.seeds if gate.kind == "log_effect" else gate.worlds)
        if count < needed:
            raise InputError(
                f"gates.{index}: it cannot pass. Winning on all of its {count} {units} gives "
                f"p = {0.5**count:.3g}, above {design.alpha():.3g}. Use at least {needed} {units}."
            )


def estimate_power(design: Design, development: Sequence[Run]) -> list[Power]:
    """One entry a gate, from the latest development run that has the same gate."""
    runs = list(development)[::-1]
    return [_power(gate, design, runs) for gate in design.gates]


def _power(gate: Gate, design: Design, runs: list[Run]) -> Power:
    if gate.kind != "log_effect":
        return Power(claim=gate.claim, note=f"A {gate.kind} gate has no power model.")
    found = next(((run, seen) for run in runs if (seen := _seen(gate, run))), None)
    if found is None:
        note = "No development run has this gate on two or more seeds."
        return Power(claim=gate.claim, note=note)
    run, effects = found
    ceiling = gate.control.ceiling if gate.control else 1.0

    def rate(law: Effects, seeds: int, runs: int = _RUNS) -> float:
        return confirmation_rate(law, seeds, design.alpha(), ceiling, runs)

    # The sign test is discrete, so power does not rise with every added seed.
    counts = range(2, MAX_SEEDS + 1)
    near = (count for count in counts if rate(effects, count, _RUNS // 20) >= TARGET - 0.05)
    needed = next((count for count in near if rate(effects, count) >= TARGET), None)
    return Power(
        claim=gate.claim,
        power=rate(effects, len(design.seeds)),
        false_rate=rate(replace(effects, mean=0.0, control_mean=0.0), len(design.seeds)),
        seeds_needed=needed,
        effect=effects.mean,
        spread=effects.spread,
        run=run.id,
        note="" if needed else f"Even {MAX_SEEDS} seeds cannot give {TARGET:.0%}.",
    )


def _seen(gate: LogEffectGate, run: Run) -> Effects | None:
    for declared, result in zip(run.record.design.gates, run.record.gates, strict=True):
        if declared.kind != "log_effect" or result.kind != "log_effect" or result.n < 2:
            continue
        if _comparison(declared) != _comparison(gate):
            continue
        own, control = result.effects, result.control_effects
        effects = Effects(fmean(own), stdev(own))
        if not control:
            return effects
        shared = gate.settings()[1].world == gate.world and stdev(own) * stdev(control) > 0
        correlation = float(np.corrcoef(own, control)[0, 1]) if shared else 0.0
        return Effects(effects.mean, effects.spread, fmean(control), stdev(control), correlation)
    return None


def _comparison(gate: LogEffectGate) -> tuple[object, ...]:
    """Worlds are left out: development may run on other data than the confirmatory tier."""
    arms = [(setting.corruption, setting.level) for setting in gate.settings()]
    return gate.claim, gate.metric, gate.candidate, gate.baseline, arms
