"""What a run found, in one sentence."""

from collections import Counter
from math import e, inf

from unitmech.evidence.gates.conditions import elsewhere, gain
from unitmech.evidence.gates.results import CheckResult, DatasetResult, GateResult, LogEffectResult
from unitmech.evidence.ledger.ledger import Run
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
from unitmech.evidence.protocol.gates import CheckGate, DatasetGate, Gate, LogEffectGate
from unitmech.report.labels import label_of, named, place, under
from unitmech.report.summary import PaperEvidence, RunSummary

# With only these conditions failed, the figures alone would read as a success.
_HIDDEN_FAILURES: dict[tuple[str, ...], str] = {
    ("sign_test",): ", too few for the sign test",
    ("bound",): ", but an allowance for skewness leaves that open",
    ("sign_test", "bound"): ", too few for the sign test",
    ("control",): ", but it may also gain in the control",
    ("sign_test", "control"): ", too few for the sign test",
}


def verdict(evidence: PaperEvidence, run: Run) -> str:
    tier, claims = run.record.tier, claims_of(run)
    if not claims:
        return f"This {tier}-tier run tests no claim: {_leader(evidence.summary(run))}."
    statuses = [evidence.status(claim, run) for claim in claims]
    passed = statuses.count("confirmed")
    if tier == "development":
        opening = "At the development tier, which supports no claim,"
        if len(claims) > 1:
            return f"{opening} the gates would pass for {passed or 'none'} of {len(claims)} claims."
        outcome = {"confirmed": "would pass", "not_confirmed": "would fail"}
        state = outcome.get(statuses[0], f"is {statuses[0]}")
        return f"{opening} the gate {state}: {claim_finding(claims[0], run)}."
    if len(claims) == 1:
        state = statuses[0].replace("_", " ")
        noun = "claim" if statuses[0] in ("confirmed", "not_confirmed") else "verdict"
        return f"At the {tier} tier the {noun} is {state}: {claim_finding(claims[0], run)}."
    if passed == len(claims):
        every = "both" if passed == 2 else f"all {passed}"
        return f"At the {tier} tier {every} claims are confirmed."
    if set(statuses) == {"not_confirmed"}:
        return f"At the {tier} tier none of the {len(claims)} claims is confirmed."
    tally = [
        f"{count} {'is' if count == 1 else 'are'} {status.replace('_', ' ')}"
        for status, count in Counter(sorted(statuses)).items()
    ]
    return f"Of the {len(claims)} claims tested at the {tier} tier, {joined(tally)}."


def claims_of(run: Run) -> list[str]:
    return list(dict.fromkeys(gate.claim for gate in run.record.gates))


def claim_finding(claim: str, run: Run) -> str:
    """That of the gate which decides the claim: the worst to fail, or else the closest call."""
    pairs = zip(run.record.design.gates, run.record.gates, strict=True)
    own = [(gate, result) for gate, result in pairs if gate.claim == claim]
    gate, result = min(own, key=lambda pair: (pair[1].verdict == "confirmed", _slack(*pair)))
    which = "closest call" if result.verdict == "confirmed" else "weakest"
    return finding(gate, result) + f" (the {which} of {len(own)} gates)" * (len(own) > 1)


def finding(gate: Gate, result: GateResult) -> str:
    """A clause, with no capital and no full stop, since it may start with a learner's name."""
    match gate, result:
        case LogEffectGate(), LogEffectResult(reason=""):
            return _log_effect(gate, result)
        case DatasetGate(), DatasetResult(reason=""):
            return _dataset(gate, result)
        case CheckGate(), CheckResult(reason=""):
            return _check(gate, result)
    return f"there are no figures, because {result.reason}"


def subject(gate: CheckGate) -> str:
    count = len(gate.worlds)
    worlds = f"the world {named(gate.worlds[0])}" if count == 1 else f"{count} worlds"
    return f"{named(gate.candidate)} in {worlds}{under(gate.corruption, gate.level)}"


def quantity(gate: CheckGate) -> str:
    words = {"max": "largest", "min": "smallest", "geometric_mean": "geometric mean"}
    outer, label = words.get(gate.aggregate, gate.aggregate), label_of(gate.metric).text
    if gate.within_world and len(gate.worlds) > 1:
        return f"{outer} of the worlds' {words.get(gate.within_world, gate.within_world)} {label}"
    inner = gate.within_world or gate.aggregate
    return f"{words.get(inner, inner)} {label}"


def bounds(gate: CheckGate) -> str:
    if gate.low is not None and gate.high is not None:
        return f"{exact(gate.low)} to {exact(gate.high)}"
    if gate.low is not None:
        return f"at least {exact(gate.low)}"
    return f"at most {exact(gate.high or 0)}"


def _slack(gate: Gate, result: GateResult) -> float:
    """How far inside its limits a gate's figure lies, as a share of the figure's size."""
    if result.mean is None:
        return -inf
    low, high = (result.mean if end is None else end for end in (result.ci_low, result.ci_high))
    if gate.kind == "check":
        least = -inf if gate.low is None else gate.low
        most = inf if gate.high is None else gate.high
    else:
        if gate.kind == "dataset" and result.better != "higher":
            low, high = -high, -low
        least = -(gate.margin or 0)
        most = -least if gate.equivalence else inf
    return min(low - least, most - high) / (result.scale or 1)


def _log_effect(gate: LogEffectGate, result: LogEffectResult) -> str:
    reach = ""
    if result.ci_low is not None and result.ci_high is not None:
        low, high = _change(result, result.ci_low), _change(result, result.ci_high)
        low = low.removesuffix(" less") if high.endswith(" less") else low
        reach = f" ({level(1 - result.alpha)} interval: {low} to {high})"
    change, metric = _change(result, result.mean or 0), label_of(gate.metric).text
    ours, theirs = named(gate.candidate), _rival(gate, result)
    than = "as" if change.endswith("as much") else "than"
    contrast, won = f"{ours} had {change} {metric} {than} {theirs}", "won"
    if gate.relative_to:
        ratio = f"the {metric} of {ours} over that of {theirs}{',' * bool(result.comparisons)}"
        contrast = f"{ratio} was {change} {than} in {elsewhere(gate, gate.settings()[-1])}"
        won = "improved"
    failed = tuple(name for name, held in result.conditions.items() if not held)
    return (
        f"in {place(gate.settings()[0])}, {contrast}{reach}, and {_kept(gate, won)} in "
        f"{result.wins} of {counted(result.n, 'seed')}{_HIDDEN_FAILURES.get(failed, '')}"
    )


def _dataset(gate: DatasetGate, result: DatasetResult) -> str:
    beat = _kept(gate, "beat") + " of" * bool(gate.margin)
    theirs = _rival(gate, result) + "," * bool(result.comparisons)
    return (
        f"{named(gate.candidate)} {beat} {theirs} on {result.wins} of "
        f"{counted(result.n, 'data set')}{under(gate.corruption, gate.level)}, with a median "
        f"{gate.contrasts[0]} in {label_of(gate.metric).text} of {figure(result.mean)} "
        f"({level(1 - result.alpha)} interval: {interval(result.ci_low, result.ci_high)})"
    )


def _check(gate: CheckGate, result: CheckResult) -> str:
    return (
        f"for {subject(gate)}, the {quantity(gate)} was {checked_value(gate, result)} "
        f"({uncertainty(result)}), where the gate asks for "
        f"{'a ratio of ' * bool(result.best)}{bounds(gate)}"
    )


def checked_value(gate: CheckGate, result: CheckResult) -> str:
    """Against a rival, the candidate's own figure comes first, and then their ratio."""
    value = beside(result.mean, gate.low, gate.high)
    if not result.best:
        return value
    own = figure(result.aggregates[gate.candidate])
    return f"{own}, which is {value} times that of {named(result.best)}"


def uncertainty(result: CheckResult) -> str:
    ends = interval(result.ci_low, result.ci_high)
    return {
        "statistical": f"one-sided {level(1 - result.alpha)} bounds: {ends}",
        "exact": f"an exact check, of cells from {ends}",
        "point_estimate": "a point estimate",
    }[result.basis]


def _rival(gate: Gate, result: GateResult) -> str:
    if result.comparisons:
        return f"the hardest of {len(result.comparisons)} baselines, {named(str(result.best))}"
    return joined([*map(named, gate.rivals())])


def _kept(gate: LogEffectGate | DatasetGate, otherwise: str) -> str:
    if gate.margin is None:
        return otherwise
    return f"kept within {level(gate.margin) if gate.kind == 'log_effect' else exact(gate.margin)}"


def _change(result: LogEffectResult, log_effect: float) -> str:
    """The candidate's value beside the baseline's."""
    rise = gain(result, log_effect) * (1 if result.better == "higher" else -1)
    if rise > e - 1:
        return f"{figure(1 + rise)} times as much"
    return f"{percent(abs(rise))} {'more' if rise > 0 else 'less'}"


def _leader(summary: RunSummary) -> str:
    metric, settings = summary.metric, summary.design.settings()
    if metric is None or not summary.sign(metric) or len(summary.learners) == 1:
        return f"it describes {counted(len(summary.found.cells), 'cell')}"
    wins, sign = Counter[str](), summary.sign(metric)
    for setting in settings:
        errors = {name: summary.typical(metric, setting, name) for name in summary.learners}
        known = {name: sign * error for name, error in errors.items() if error is not None}
        wins.update(name for name, error in known.items() if error == min(known.values()))
    most = max(wins.values(), default=0)
    leaders = [named(name) for name in wins if wins[name] == most] or ["no learner"]
    where = f" in {most} of {len(settings)} settings" if len(settings) > 1 else ""
    each = " each" if len(leaders) > 1 else ""
    measure = f"{summary.statistic(metric)} {label_of(metric).text}"
    return f"{joined(leaders)}{each} had the {'lowest' if sign > 0 else 'highest'} {measure}{where}"
