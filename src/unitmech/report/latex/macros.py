"""Every quotable figure of a paper, under a key."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import product

from unitmech.evidence.gates.results import GateResult
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.numbers import figure, percent
from unitmech.report.findings import saving
from unitmech.report.latex.text import escape, key
from unitmech.report.reading import RECORDED_TIERS, PaperEvidence
from unitmech.report.sections.gates import gate_path
from unitmech.report.shown import Shown
from unitmech.report.terms import status_badge

_FIELDS = ("mean", "ci_low", "ci_high", "n", "wins", "ties", "sign_p", "pair_wins", "pairs")


def macros(evidence: PaperEvidence) -> str:
    lines = [
        files(__package__).joinpath("commands.tex").read_text(),
        rf"\resultsof{{{evidence.name}}}",
    ]
    lines += [rf"\defineresult{{{name}}}{{{text}}}" for name, text in results(evidence).items()]
    return "\n".join([*lines, ""])


def results(evidence: PaperEvidence) -> dict[str, str]:
    """Each key with its LaTeX. A figure that the ledger lacks has no key, and so fails a build."""
    found = {}
    for claim in evidence.claims.values():
        found[key("claim", claim.id, "status")] = status_badge(claim.status).text
        found[key("claim", claim.id, "statement")] = escape(claim.statement)
    for experiment in evidence.titles:
        for run in filter(None, (evidence.run(experiment, tier) for tier in RECORDED_TIERS)):
            caveat = evidence.caveat(run)
            mark = caveat and rf"\resultmark{{{'dev' if caveat == 'development' else caveat}}}"
            for path, text in _of_run(evidence, run):
                found[key(experiment, run.record.tier, *path)] = escape(text) + mark
    return found


def _of_run(evidence: PaperEvidence, run: Run) -> Iterator[tuple[list[str], str]]:
    record = run.record
    yield ["cells"], figure(record.cells_complete)
    yield ["seeds"], figure(len(record.design.seeds))
    yield ["run"], run.id
    for index, result in enumerate(record.gates):
        figures = _of_gate(result)
        if record.lock and (power := record.lock.power[index].power) is not None:
            figures["power"] = percent(power, 0)
        yield from (([*gate_path(run, index), name], text) for name, text in figures.items())
    yield from _of_cells(evidence.shown(run))


def _of_cells(shown: Shown) -> Iterator[tuple[list[str], str]]:
    metrics = dict.fromkeys([shown.metric, *(gate.metric for gate in shown.design.gates)])
    for metric, setting, learner in product(
        filter(None, metrics), shown.settings(), shown.learners
    ):
        place = [metric, setting.world, setting.corruption, f"{setting.level:g}", learner]
        for name, aggregate in (("median", shown.median), ("mean", shown.mean)):
            if (value := aggregate(metric, setting, learner)) is not None:
                yield [name, *place], figure(value)


def _of_gate(result: GateResult) -> dict[str, str]:
    found = {"verdict": status_badge(result.verdict, result.diagnostic).text}
    if result.reason:
        return found
    values = {name: value for name, value in result if name in _FIELDS}
    shares: dict[str, float | None] = {}
    if result.kind == "log_effect":
        shares = {"saving": saving(result.mean or 0), "largest_effect": result.largest_effect}
        shares["control_upper"] = result.control_upper
    elif result.kind == "dataset":
        for name, contrast in result.contrasts.items():
            values |= {f"{name}.{part}": value for part, value in contrast if part != "by_world"}
    found |= {name: figure(value) for name, value in values.items() if value is not None}
    return found | {name: percent(share) for name, share in shares.items() if share is not None}
