"""Verdicts in plain words."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from unitmech.evidence.gates.conditions import basis_name, chances, conditions, elsewhere, remarks
from unitmech.evidence.gates.results import (
    CheckResult,
    DatasetResult,
    GateResult,
    LogEffectResult,
    Power,
    claim_verdict,
)
from unitmech.evidence.ledger.claims import ClaimStatus
from unitmech.evidence.ledger.outcome import Outcome
from unitmech.evidence.ledger.records import Lock, Reproduction
from unitmech.evidence.numbers import ABSENT, counted, joined
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.gates import CheckGate, DatasetGate, Gate, LogEffectGate
from unitmech.evidence.protocol.paper import Paper

IMPORTED = (
    "Another tool made the scores, and they were imported. No firewall guarded the training, and "
    "no audit can repeat it."
)
_MAX_ROWS = 40
_STATES = {"confirmed": "holds", "not_confirmed": "fails"}
_SEEDS = {"independent": "independent seeds", "resplits": "resplits", "identical": "one replicate"}
_MARKS = {True: "[held]  ", False: "[failed]"}
_ASCII = str.maketrans({"\N{MINUS SIGN}": "-", "\N{LESS-THAN OR EQUAL TO}": "<=", ABSENT: "none"})


def describe(outcome: Outcome) -> str:
    design = outcome.design
    labels = [f"{design.tier} tier"]
    if design.adds_to:
        labels = [f"cells added after the verdict of {design.adds_to}"]
    if outcome.attempt and outcome.attempt > 1:
        labels.append(f"attempt {outcome.attempt}")
    if outcome.previously_seen:
        labels.append("previously seen data")
    if design.is_imported:
        labels.append("imported scores")
    lines = [
        f"{outcome.cells_complete:,} of {outcome.cells_planned:,} cells are complete. "
        f"Firewall: {outcome.firewall}.",
        *[IMPORTED] * design.is_imported,
        *outcome.problems,
    ]
    lines += describe_claims(design, outcome.gates)
    lines += _table(outcome)
    if outcome.reproduction:
        lines += _reproduction(outcome.reproduction)
    if outcome.withdrawn:
        lines.append("The verdict of this attempt was withdrawn: see `unitmech status`.")
    lines.append(_whereabouts(outcome))
    heading = f"{design.name} ({', '.join(labels)})" + (f": {design.title}" if design.title else "")
    return "\n".join([heading, *indented(lines)])


def describe_claims(
    design: Design, results: Sequence[GateResult], recorded: Sequence[GateResult] = ()
) -> list[str]:
    """Each claim's one verdict, then its gates. `recorded` holds another run's, to stand beside."""
    places, lines = defaultdict(list), []
    for index, result in enumerate(results):
        places[result.claim].append(index)
    for claim, indices in places.items():
        own, details = [results[index] for index in indices], []
        for number, index in enumerate(indices, start=1):
            found = _gate(design, design.gates[index], results[index])
            for old in recorded[index : index + 1]:
                figure = "" if old.mean is None else f", at {old.mean:.4g}"
                found.append(f"The record says {old.verdict}{figure}.")
            state = _STATES.get(results[index].verdict, f"is {results[index].verdict}")
            heading = f"Gate {number} of {len(own)} {state}."
            details += [heading, *indented(found)] if own[1:] else found
        verdict = claim_verdict(own).replace("_", " ").upper()
        label = " (diagnostic: this tier supports no claim)" if own[0].diagnostic else ""
        lines += [f"{claim}: {verdict}{label}", *map(_typed, indented(details))]
    return lines


def _gate(design: Design, gate: Gate, result: GateResult) -> list[str]:
    if result.reason:
        return [f"No figures: {result.reason}."]
    marked = (f"{_MARKS[c.held]} {c.asked}: {c.found}" for c in conditions(gate, result))
    return [*_compared(gate, result), *marked, *remarks(design, gate, result)]


def _reproduction(found: Reproduction) -> list[str]:
    if found.identical and found.agrees:
        return [f"This reproduction AGREES with run {found.of}: every cell is identical."]
    code = "the same" if found.same_code else "other"
    machine = "the same" if found.same_environment else "another"
    details = [
        f"It ran {code} code, in {machine} environment. "
        f"The typical cell's most changed metric moved by {found.typical_change:.2%}."
    ]
    for gate in found.gates:
        details.append(
            f"{gate.claim}: {_figure(gate.reproduced)} against the recorded "
            f"{_figure(gate.recorded)}, tolerance {gate.allowed:.3g}: {gate.outcome}."
        )
        if gate.recorded_verdict != gate.reproduced_verdict:
            details.append(f"The verdict of record is still {gate.recorded_verdict}.")
    if not (found.same_code or found.agrees):
        details.append("A run's numbers belong to its own code: see `unitmech audit --retrain`.")
    agrees = "AGREES" if found.agrees else "DISAGREES"
    return [f"This reproduction {agrees} with run {found.of}.", *indented(details)]


def describe_power(design: Design, powers: Sequence[Power]) -> list[str]:
    """A line for each statistical gate. A claim's gates are numbered, as in its verdict."""
    totals, seen, lines = Counter(gate.claim for gate in design.gates), Counter[str](), []
    for gate, power in zip(design.gates, powers, strict=True):
        seen[gate.claim] += 1
        number = f" {seen[gate.claim]}" if totals[gate.claim] > 1 else ""
        if gate.is_statistical:
            lines.append(_typed(f"Gate{number} of {gate.claim}. {chances(power)}"))
    return lines


def describe_lock(lock: Lock, paper: str) -> str:
    """`paper` is the paper's present name."""
    design = lock.design.model_copy(update={"paper": paper})
    commit = f"commit {lock.commit[:12]}" if lock.commit else "in no commit"
    lines = [
        f"{design.size():,} cells on {len(design.seeds):,} seeds; code {commit}.",
        *(["Its data has been seen before, and its runs will say so."] * lock.previously_seen),
        *describe_power(design, lock.power),
        f"Digest: {lock.digest}",
        f"Posted at: {lock.reference}"
        if lock.reference
        else "That is internally frozen, not preregistered. Post the digest where others can date "
        f"it, and keep the address: `unitmech freeze {design.name} --reference ADDRESS`.",
    ]
    return "\n".join([f"{design.name} is frozen, as attempt {lock.attempt}.", *indented(lines)])


def describe_paper(name: str, paper: Paper, claims: list[ClaimStatus], waiting: list[str]) -> str:
    """`waiting` names the experiments that are frozen and have not run."""
    notes = {claim.id: claim.note for claim in paper.claims}
    lines = [line for claim in claims for line in _claim(claim, notes.get(claim.id))] or [
        "No claims."
    ]
    lines += [f"{name}/{experiment} is frozen, and has not run." for experiment in waiting]
    return "\n".join([name, *indented(lines)])


def _claim(claim: ClaimStatus, note: str | None) -> list[str]:
    """Its status and statement, then every attempt, the earlier ones too."""
    lines = [claim.statement, *([f"Note: {note}"] if note else [])]
    for attempt in claim.attempts:
        verdict = attempt.verdict or "not run"
        status = f", now {attempt.status}" if attempt.verdict not in (None, attempt.status) else ""
        seen = " on previously seen data" if attempt.previously_seen else ""
        runs = f" ({', '.join(attempt.runs)})" if attempt.runs else ""
        lines.append(
            f"{attempt.experiment}, attempt {attempt.attempt}: {verdict}{seen}{status}{runs}"
        )
        notes = [f"opened because: {attempt.reason}"] if attempt.reason else []
        if attempt.basis:
            seeds = f", on {joined([_SEEDS[kind] for kind in attempt.replicates])}"
            notes.append(f"evidence: {basis_name(attempt.basis)}{seeds * bool(attempt.replicates)}")
        notes += [f"changed: {change}" for change in attempt.differences]
        notes += [f"reproduction: {run}" for run in attempt.reproductions]
        notes += [f"cells added after the verdict: {run}" for run in attempt.added]
        notes += [f"withdrawn because: {attempt.withdrawal}"] if attempt.withdrawal else []
        lines += indented(notes)
    status = claim.status.replace("_", " ").upper() + claim.qualifier
    return [f"{claim.id}: {status}", *indented(lines)]


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _compared(gate: Gate, result: GateResult) -> list[str]:
    """What the gate compares, and the figures that its conditions do not give."""
    match gate, result:
        case LogEffectGate(), LogEffectResult():
            return _log_effect(gate, result)
        case DatasetGate(), DatasetResult():
            return _dataset(gate, result)
        case CheckGate(), CheckResult():
            return _check(gate, result)
    return []


def _log_effect(gate: LogEffectGate, result: LogEffectResult) -> list[str]:
    place, reference = gate.world + _arm(gate), elsewhere(gate, gate.settings()[-1])
    less = f", less the same in {reference}" if gate.relative_to else ""
    rival = result.best or gate.baseline
    return [
        f"{gate.candidate} against {rival} on {_metric(gate, result)}, in {place}{less}.",
        f"Mean log effect {_figure(result.mean)} (positive favours {gate.candidate}), over "
        f"{counted(result.n, 'seed')}{_ties(result.ties)}.",
    ]


def _dataset(gate: DatasetGate, result: DatasetResult) -> list[str]:
    medians = joined([f"{name} {_figure(own.median)}" for name, own in result.contrasts.items()])
    rival = result.best or " or ".join(gate.baseline)
    return [
        f"{gate.candidate} minus {rival} on {_metric(gate, result)}{_arm(gate)}.",
        f"Median {medians}, over {counted(result.n, 'data set')}{_ties(result.ties)}. It wins in "
        f"{result.pair_wins} of {result.pairs} seed pairs.",
    ]


def _check(gate: CheckGate, result: CheckResult) -> list[str]:
    each = f"each world's {gate.within_world} " if gate.within_world else ""
    what = f"{gate.aggregate} of {each}".replace("_", " ")
    worlds = ", ".join(gate.worlds) if len(gate.worlds) < 4 else f"{len(gate.worlds)} worlds"
    own = _figure(result.aggregates[gate.candidate])
    lines = [f"For {gate.candidate} in {worlds}{_arm(gate)}, the {what}{gate.metric} is {own}."]
    if result.best:
        best = _figure(result.aggregates[result.best])
        lines.append(
            f"That is {_figure(result.mean)} times that of {result.best}, which is {best}."
        )
    return lines


def _metric(gate: Gate, result: GateResult) -> str:
    return gate.metric + " (higher is better)" * (result.better == "higher")


def _ties(count: int) -> str:
    return f", {count} of them tied" if count else ""


def _typed(text: str) -> str:
    """A page's signs in ASCII, which any terminal can print."""
    return text.translate(_ASCII)


def _arm(gate: Gate) -> str:
    return f" under {gate.corruption} at {gate.level:g}" if gate.level else ""


def _figure(value: float | None) -> str:
    return "none" if value is None else f"{value:.4g}"


def _table(outcome: Outcome) -> list[str]:
    if not outcome.table:
        return []
    design = outcome.design
    values = {(t.world, t.corruption, t.level, t.model): t.value for t in outcome.table}
    arms = design.arms()
    rows = [["", *(f"{name} {level:g}" if level else name for name, level in arms)]]
    for world in design.worlds:
        for model in design.learners:
            label = model if len(design.worlds) == 1 else f"{world}: {model}"
            rows.append([label, *(_figure(values.get((world, *arm, model))) for arm in arms)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows[: _MAX_ROWS + 1]]
    if len(rows) > len(lines):
        lines.append(f"and {len(rows) - len(lines):,} more rows")
    return [f"No gate. The {outcome.statistic} {outcome.metric} over seeds:", *indented(lines)]


def _whereabouts(outcome: Outcome) -> str:
    if outcome.run:
        return f"Recorded in ledgers/{outcome.design.paper}/runs/{outcome.run}."
    if outcome.reproduction:
        how = (
            "use --reproduction" if outcome.design.is_imported else "set record_reproductions: true"
        )
        return f"The ledger is unchanged. To add this run, {how}."
    return "This run is in no ledger."
