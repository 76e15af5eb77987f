"""What a gate asked and what it found, in the words that the terminal and the pages share."""

from collections.abc import Iterable
from math import expm1, log1p
from typing import NamedTuple

from unitmech.evidence.gates.results import (
    CheckResult,
    DatasetResult,
    GateResult,
    LogEffectResult,
    Power,
)
from unitmech.evidence.numbers import (
    beside,
    counted,
    exact,
    figure,
    interval,
    joined,
    level,
    percent,
)
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.gates import (
    Basis,
    CheckGate,
    DatasetGate,
    Gate,
    LogEffectGate,
    Setting,
)

_Words = dict[str, tuple[str, str]]
_BASES: dict[Basis, str] = {
    "statistical": "statistical test",
    "exact": "exact check",
    "point_estimate": "point estimate",
}
_LARGEST_EXPONENT = 700


class Condition(NamedTuple):
    asked: str
    found: str
    held: bool


def conditions(gate: Gate, result: GateResult) -> list[Condition]:
    match gate, result:
        case LogEffectGate(), LogEffectResult():
            words = _log_effect(gate, result)
        case DatasetGate(), DatasetResult():
            words = _dataset(gate, result)
        case CheckGate(), CheckResult():
            words = _check(gate, result)
        case _:
            raise ValueError(f"a {result.kind} result is not that of a {gate.kind} gate")
    return [Condition(*words[name], held) for name, held in result.conditions.items()]


def basis_name(bases: Iterable[Basis]) -> str:
    """The kind of evidence that some gates give."""
    present = set(bases)
    return joined([name for basis, name in _BASES.items() if basis in present])


def remarks(design: Design, gate: Gate, result: GateResult) -> list[str]:
    """What a reader needs beside the conditions, a sentence each."""
    lines = [
        f"Against {rival}: {figure(own.mean)} ({interval(own.ci_low, own.ci_high)}), so the gate "
        f"{'holds' if own.held else 'fails'}."
        for rival, own in result.comparisons.items()
    ]
    return [*lines, *_sampling(result), *_budgets(design, gate), *_allowance(gate, result)]


def gain(result: GateResult, log_effect: float) -> float:
    """A log effect as a share of the baseline's value: of its error saved, or its score added."""
    sign = 1 if result.better == "higher" else -1
    return sign * expm1(min(sign * log_effect, _LARGEST_EXPONENT))


def chances(power: Power) -> str:
    if power.power is None:
        return f"Power was not estimated. {power.note}"
    known = []
    if power.effect_low is not None and power.effect_high is not None:
        known.append(f"interval {interval(power.effect_low, power.effect_high)}")
    if power.spread is not None:
        known.append(f"spread {figure(power.spread)}")
    truth = figure(power.effect) + (f" ({'; '.join(known)})" if known else "")
    parts = [f"Power: {percent(power.power, 0)}, if the development run's {truth} is true."]
    if power.assurance is not None:
        parts.append(f"Allowing for its uncertainty, it is {percent(power.assurance, 0)}.")
    if power.false_rate is not None:
        parts.append(
            f"With no true effect the gate confirms {percent(power.false_rate)} of the time."
        )
    if power.seeds_needed:
        assured = f"{power.seeds_assured:,}" if power.seeds_assured else "none up to the limit"
        needed = counted(power.seeds_needed, "seed")
        allowing = "" if power.assurance is None else f"; allowing for the uncertainty, {assured}"
        parts.append(f"{needed} give{'s' * (power.seeds_needed == 1)} 80% power{allowing}.")
    return " ".join(filter(None, [*parts, power.note]))


def elsewhere(gate: LogEffectGate, setting: Setting) -> str:
    """The setting of a gate's control or reference, less the arm if that is the gate's own."""
    corruption = f" under {setting.corruption}" if setting.corruption != gate.corruption else ""
    share = f" at {level(setting.level)}" if setting.level != gate.level else ""
    return setting.world + corruption + share


def _sampling(result: GateResult) -> list[str]:
    lines = []
    if result.basis == "point_estimate":
        lines.append("This is a point estimate: its sampling error was not tested.")
    if result.basis == "exact":
        lines.append(f"This is an exact check of {counted(result.n, 'cell')}, and no test.")
    if result.kind == "log_effect" and result.better is None:
        lines.append("Gate version 1 took lower to be better, and seeds to be independent.")
    if result.replicates == "independent":
        lines.append("The seeds count as independent replicates.")
    if result.replicates == "resplits":
        lines.append(
            f"The seeds split the same rows anew, each with {level(result.test_share or 0)} "
            "of them for testing. The intervals allow for that."
        )
    if result.repeats:
        units = "seeds" if result.unit == "seed" else "data sets"
        lines.append(
            f"The {result.n + result.repeats:,} {units} repeat one another, and count as "
            f"{counted(result.n, 'replicate')}."
        )
    return lines


def _budgets(design: Design, gate: Gate) -> list[str]:
    sizes = {name: design.learners[name].grid_size for name in gate.learners()}
    if max(sizes.values()) == 1:
        return []
    each = [f"{name} had {counted(size, 'setting')}" for name, size in sizes.items()]
    metric = f"the validation rows' {design.tuning_metric or 'error'}"
    return [f"Tuning, by {metric}: {joined(each)}."]


def _allowance(gate: Gate, result: GateResult) -> list[str]:
    """A gate that fails has not shown that there is no effect."""
    if result.verdict != "not_confirmed" or gate.kind == "check" or gate.margin:
        return []
    if result.ci_low is None or result.ci_high is None:
        return []
    if result.kind == "dataset":
        most = result.ci_high if result.better == "higher" else -result.ci_low
        words = f"an advantage of up to {figure(most)}"
    else:
        most = gain(result, result.ci_high)
        words = f"up to {percent(most)} {'more' if result.better == 'higher' else 'less error'}"
    if most <= 0:
        return ["The interval allows no advantage at all."]
    return [f"This does not rule an advantage out: the interval still allows {words}."]


def _log_effect(gate: LogEffectGate, result: LogEffectResult) -> _Words:
    wanted = _region(log1p(gate.margin or 0), gate.equivalence, above=True)
    effect = "difference of log effects" if gate.relative_to else "log effect"
    reach, bounds = interval(result.ci_low, result.ci_high), figure(result.bound_low)
    bound = f"Allowing for skewness, its one-sided {level(1 - result.alpha)} bound"
    if gate.equivalence:
        bounds = interval(result.bound_low, result.bound_high)
    words = {
        "mean": (f"The mean {effect} is {wanted}", figure(result.mean)),
        "interval": (f"Its {level(1 - result.alpha)} interval lies {wanted}", reach),
        "sign_test": _sign_test(result, "seeds"),
        "bound": (f"{bound}{'s lie' if gate.equivalence else ' lies'} {wanted}", bounds),
    }
    if gate.control:
        ceiling, upper = gate.control.ceiling, result.control_upper
        saved = "baseline's shortfall" if result.better == "higher" else "error saved"
        control = elsewhere(gate, gate.settings()[1])
        words["control"] = (
            f"In the control, {control}, the {saved} is at most {level(ceiling)}",
            "unbounded" if upper is None else f"upper bound {beside(100 * upper, 100 * ceiling)}%",
        )
    return words


def _dataset(gate: DatasetGate, result: DatasetResult) -> _Words:
    wanted = _region(gate.margin or 0, gate.equivalence, above=result.better == "higher")
    asked = f"The data sets share random numbers, and the interval over seeds lies {wanted} too"
    seeds = asked, "yes" if result.conditions.get("seeds") else "no"
    return {"sign_test": _sign_test(result, "data sets"), "seeds": seeds} | {
        f"{name}_interval": (
            f"The {level(1 - result.alpha)} interval of the median {name} lies {wanted}",
            interval(contrast.ci_low, contrast.ci_high),
        )
        for name, contrast in result.contrasts.items()
    }


def _region(margin: float, both: bool, above: bool) -> str:
    if both:
        return f"within {figure(margin)} of zero"
    limit = figure(-margin if above else margin) if margin else "zero"
    return f"{'above' if above else 'below'} {limit}"


def _check(gate: CheckGate, result: CheckResult) -> _Words:
    words = {}
    for name, side, bound, end, which in (
        ("low", "at least", gate.low, result.ci_low, "lower"),
        ("high", "at most", gate.high, result.ci_high, "upper"),
    ):
        subject, found = {
            "statistical": (f"Its {which} {level(1 - result.alpha)} confidence bound", end),
            "exact": ("Every cell", end),
            "point_estimate": ("It", result.mean),
        }[result.basis]
        if bound is not None:
            words[name] = f"{subject} is {side} {exact(bound)}", beside(found, bound)
    return words


def _sign_test(result: LogEffectResult | DatasetResult, units: str) -> tuple[str, str]:
    return (
        f"The sign test over {units} gives p \N{LESS-THAN OR EQUAL TO} {result.alpha:.3g}",
        f"{result.wins} of {result.n - result.ties}, p = {beside(result.sign_p, result.alpha)}",
    )
