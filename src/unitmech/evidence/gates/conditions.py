"""What a gate asked and what it found, in the words that the terminal and the pages share."""

from typing import NamedTuple

from unitmech.evidence.gates.results import (
    CheckResult,
    DatasetResult,
    GateResult,
    LogEffectResult,
    Power,
)
from unitmech.evidence.numbers import beside, exact, figure, interval, level, percent
from unitmech.evidence.protocol.gates import CheckGate, DatasetGate, Gate, LogEffectGate

_Words = dict[str, tuple[str, str]]


class Condition(NamedTuple):
    asked: str
    found: str
    held: bool


def conditions(gate: Gate, result: GateResult) -> list[Condition]:
    match gate, result:
        case LogEffectGate(), LogEffectResult():
            words = _log_effect(gate, result)
        case DatasetGate(), DatasetResult():
            words = _dataset(result)
        case CheckGate(), CheckResult():
            words = _check(gate, result)
        case _:
            raise ValueError(f"a {result.kind} result is not that of a {gate.kind} gate")
    return [Condition(*words[name], held) for name, held in result.conditions.items()]


def allowance(result: GateResult) -> list[str]:
    """A gate that fails has not shown that there is no effect."""
    if result.verdict != "not_confirmed" or result.kind == "check" or result.ci_low is None:
        return []
    if result.kind == "dataset":
        most, words = -result.ci_low, f"an advantage of up to {figure(-result.ci_low)}"
    else:
        most = result.largest_effect or 0
        words = f"up to {percent(most)} less error"
    if most <= 0:
        return ["The interval allows no advantage at all."]
    return [f"This does not rule an advantage out: the interval still allows {words}."]


def chances(power: Power) -> str:
    if power.power is None:
        return f"Power was not estimated. {power.note}"
    needed = f"{power.seeds_needed} seeds give 80% power." if power.seeds_needed else ""
    return (
        f"Power: {percent(power.power, 0)}, were the true effect the development run's "
        f"{figure(power.effect)}, with its spread of {figure(power.spread)}. With no true effect "
        f"the gate confirms {percent(power.false_rate)} of the time. {needed}{power.note}"
    )


def control_name(gate: LogEffectGate) -> str:
    control = gate.settings()[1]
    return control.world + (f" at {level(control.level)}" if control.level != gate.level else "")


def _log_effect(gate: LogEffectGate, result: LogEffectResult) -> _Words:
    reach = interval(result.ci_low, result.ci_high)
    words = {
        "mean": ("The mean log effect is above zero", figure(result.mean)),
        "interval": (f"Its {level(1 - result.alpha)} interval lies above zero", reach),
        "sign_test": _sign_test(result, "seeds"),
    }
    if gate.control:
        ceiling, upper = gate.control.ceiling, result.control_upper
        words["control"] = (
            f"In the control, {control_name(gate)}, the error saved is at most {level(ceiling)}",
            "unbounded" if upper is None else f"upper bound {beside(100 * upper, 100 * ceiling)}%",
        )
    return words


def _dataset(result: DatasetResult) -> _Words:
    return {"sign_test": _sign_test(result, "data sets")} | {
        f"{name}_interval": (
            f"The {level(1 - result.alpha)} interval of the median {name} lies below zero",
            interval(contrast.ci_low, contrast.ci_high),
        )
        for name, contrast in result.contrasts.items()
    }


def _check(gate: CheckGate, result: CheckResult) -> _Words:
    ends = {"low": ("at least", gate.low), "high": ("at most", gate.high)}
    return {
        name: (f"It is {side} {exact(bound)}", beside(result.mean, bound))
        for name, (side, bound) in ends.items()
        if bound is not None
    }


def _sign_test(result: LogEffectResult | DatasetResult, units: str) -> tuple[str, str]:
    return (
        f"The sign test over {units} gives p \N{LESS-THAN OR EQUAL TO} {result.alpha:.3g}",
        f"{result.wins} of {result.n - result.ties}, p = {beside(result.sign_p, result.alpha)}",
    )
