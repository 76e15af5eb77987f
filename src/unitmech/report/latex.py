"""Macros for every quotable figure, tables, and a sample paper that uses them all."""

import re
from collections.abc import Iterator
from importlib.resources import files
from itertools import product

from unitmech.evidence.gates.conditions import basis_name, gain
from unitmech.evidence.gates.results import GateResult, claim_verdict
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.numbers import figure, percent
from unitmech.report.blocks import Entry, Figure, Number, Page, Table, plain
from unitmech.report.findings import claims_of
from unitmech.report.labels import label_of, status_badge
from unitmech.report.sections.errors import mean_and_error
from unitmech.report.sections.gates import gate_path
from unitmech.report.sections.ranks import rankings
from unitmech.report.summary import RECORDED_TIERS, PaperEvidence, RunSummary

_TEMPLATES = files("unitmech.report") / "templates"
_SPECIAL = {
    **{letter: f"\\{letter}" for letter in "#$%&_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    # After a row's end, these would be read as its options.
    "[": "{[}", "]": "{]}", "*": "{*}",
    "\N{MINUS SIGN}": r"\ensuremath{-}", "\N{EN DASH}": r"\textendash{}",
    "\N{LEFT SINGLE QUOTATION MARK}": r"\textquoteleft{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": r"\textquoteright{}",
    "\N{PLUS-MINUS SIGN}": r"\ensuremath{\pm}",
    "\N{LESS-THAN OR EQUAL TO}": r"\ensuremath{\leq}",
    "\N{GREATER-THAN OR EQUAL TO}": r"\ensuremath{\geq}",
}  # fmt: skip
_WRAPPED = r">{\raggedright\arraybackslash}X"
_STATISTICS = ("median", "mean", "se", "mean_se")
_IMPORTED, _SEEN = r"\resultmark{imported}", r"\resultmark{previously seen}"
_IMPORTED_NUMBER = r"\resultimported{}"
_FIELDS = ("mean", "ci_low", "ci_high", "n", "wins", "ties", "sign_p", "pair_wins", "pairs")


def escape(text: str) -> str:
    """Any text as LaTeX that prints it, under pdfLaTeX, XeLaTeX and LuaLaTeX alike."""
    letters = (_letter(letter) for letter in " ".join(text.split()) if letter.isprintable())
    return re.sub(r"([-,'])(?=\1)", r"\1{}", "".join(letters))


def key(*parts: object) -> str:
    """Letters, digits, `_`, `-` and `.` stay. Any other sign is its code point between pluses."""
    return "/".join(re.sub(r"[^\w.-]", lambda sign: f"+{ord(sign[0]):X}+", str(p)) for p in parts)


def _letter(letter: str) -> str:
    plain = letter if letter.isascii() else f"\\resultletter{{{letter}}}{{{ord(letter):04X}}}"
    return _SPECIAL.get(letter, plain)


def tabular(table: Table, note: str = "") -> str:
    """For the author to put in a float. `note` becomes its last row."""
    columns = range(len(table.header))
    styles = ["r" if table.numeric(n) else _WRAPPED if table.prose(n) else "l" for n in columns]
    kind, width = ("tabularx", r"{\linewidth}") if _WRAPPED in styles else ("tabular", "")
    lines = [
        f"\\begin{{{kind}}}{width}{{@{{}}{''.join(styles)}@{{}}}}",
        r"\toprule",
        _row(list(table.header)),
        r"\midrule",
        *(_row(list(row)) for row in table.rows),
        r"\bottomrule",
    ]
    if note:
        lines.append(
            rf"\multicolumn{{{len(styles)}}}{{@{{}}l}}{{\footnotesize\sffamily {note}}} \\"
        )
    return "\n".join([*lines, f"\\end{{{kind}}}%\n"])


def _row(entries: list[Entry]) -> str:
    def cell(entry: Entry) -> str:
        text = escape(plain(entry))
        return rf"\textbf{{\boldmath {text}}}" if isinstance(entry, Number) and entry.best else text

    return " & ".join(map(cell, entries)) + r" \\"


def macros(evidence: PaperEvidence) -> str:
    lines = [(_TEMPLATES / "commands.tex").read_text(), rf"\resultsof{{{evidence.name}}}"]
    lines += [rf"\defineresult{{{name}}}{{{text}}}" for name, text in results(evidence).items()]
    return "\n".join([*lines, ""])


def results(evidence: PaperEvidence) -> dict[str, str]:
    """Each key with its LaTeX. A figure that the ledger lacks has no key, and so fails a build."""
    found = {}
    for claim in evidence.claims.values():
        labels = _SEEN * claim.previously_seen + _IMPORTED * claim.imported
        found[key("claim", claim.id, "status")] = status_badge(claim.status).text + labels
        if claim.basis:
            found[key("claim", claim.id, "basis")] = basis_name(claim.basis)
        found[key("claim", claim.id, "statement")] = escape(claim.statement)
    for experiment in evidence.titles:
        for run in filter(None, (evidence.run(experiment, tier) for tier in RECORDED_TIERS)):
            caveat = evidence.caveat(run)
            mark = caveat and rf"\resultmark{{{'dev' if caveat == 'development' else caveat}}}"
            imported = run.record.design.is_imported
            seen = _SEEN * run.record.previously_seen
            of_words = {"verdict": mark + seen + _IMPORTED * imported, "basis": mark, "run": mark}
            mark += _IMPORTED_NUMBER * imported
            for path, text in _of_run(evidence, run):
                labels = of_words.get(path[-1], mark)
                found[key(experiment, run.record.tier, *path)] = escape(text) + labels
            if whole := evidence.with_additions(run):
                own = {tuple(path) for path, _ in _of_cells(evidence.summary(run))}
                for path, text in _of_cells(whole):
                    if path[0] in _STATISTICS and tuple(path) not in own:
                        added = escape(text) + r"\resultmark{added}" + mark
                        found[key(experiment, "added", *path)] = added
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
        path = gate_path(run, index)
        own = [gate for gate in record.gates if gate.claim == result.claim]
        if own[1:] and not path[1:]:
            yield from (([*path, "1", name], text) for name, text in figures.items())
            # The claim's own keys hold its first gate's figures, but the verdict of all its gates.
            figures["verdict"] = status_badge(claim_verdict(own), result.diagnostic).text
            figures["basis"] = basis_name(gate.basis for gate in own)
        yield from (([*path, name], text) for name, text in figures.items())
    yield from _of_cells(evidence.summary(run))


def _of_cells(summary: RunSummary) -> Iterator[tuple[list[str], str]]:
    gated = [gate.metric for gate in summary.design.gates]
    own = [name for name in summary.metrics if label_of(name).text == name]
    if summary.design.is_imported:
        own = summary.metrics
    metrics = dict.fromkeys(filter(None, [summary.metric, *gated, *summary.averaged, *own]))
    for cells in product(metrics, summary.design.settings(), summary.learners):
        metric, setting, learner = cells
        if (mean := summary.mean(*cells)) is None:
            continue
        place = [metric, setting.world, setting.corruption, f"{setting.level:g}", learner]
        yield ["median", *place], figure(summary.median(*cells))
        yield ["mean", *place], figure(mean)
        if (error := summary.standard_error(*cells)) is not None:
            yield ["se", *place], figure(error, 2)
            yield ["mean_se", *place], mean_and_error(summary, *cells)
    for (corruption, level), ranking in rankings(summary).items():
        arm = [corruption, f"{level:g}"]
        yield ["critical_difference", *arm], f"{ranking.critical_difference:.2f}"
        yield ["friedman_p", *arm], figure(ranking.friedman_p, 2)
        yield from ((["rank", *arm, name], f"{rank:.2f}") for name, rank in ranking.ranks.items())


def _of_gate(result: GateResult) -> dict[str, str]:
    found = {"verdict": status_badge(result.verdict, result.diagnostic).text}
    found["basis"] = basis_name([result.basis])
    if result.reason:
        return found
    values = {name: value for name, value in result if name in _FIELDS}
    shares: dict[str, float | None] = {}
    if result.kind == "log_effect":
        shares = {"saving": gain(result, result.mean or 0), "control_upper": result.control_upper}
        shares["largest_effect"] = result.ci_high and gain(result, result.ci_high)
    elif result.kind == "dataset":
        for name, contrast in result.contrasts.items():
            values |= {f"{name}.{part}": value for part, value in contrast if part != "by_world"}
    found |= {name: figure(value) for name, value in values.items() if value is not None}
    return found | {name: percent(share) for name, share in shares.items() if share is not None}


def sample(evidence: PaperEvidence) -> str:
    lines = [
        (_TEMPLATES / "preamble.tex").read_text(),
        r"\begin{document}",
        rf"\section*{{{escape(evidence.paper.title)}}}",
        escape(evidence.paper.question),
        r"\fitted{\input{claims.tex}}",
    ]
    for experiment, title in evidence.titles.items():
        if run := evidence.main_run(experiment):
            lines += [rf"\section{{{escape(title)}}}", *_sentences(run)]
            lines += ["", rf"\input{{{experiment}/exhibits.tex}}"]
    return "\n".join([*lines, r"\end{document}", ""])


def _sentences(run: Run) -> Iterator[str]:
    stem = key(run.record.experiment, run.record.tier)
    yield rf"The run has \result{{{stem}/cells}} complete cells."
    for claim in claims_of(run):
        first = next(result for result in run.record.gates if result.claim == claim)
        gate = f"{stem}/{key(claim)}"
        value = "" if first.mean is None else rf". Its first gate gave \result{{{gate}/mean}}"
        basis = rf"\result{{{gate}/basis}}"
        yield rf"The claim {escape(claim)} is \result{{{gate}/verdict}} ({basis}){value}."


def claims_table(evidence: PaperEvidence) -> Table:
    rows = [
        [claim.id, claim.statement, status_badge(claim.status).text + claim.qualifier]
        for claim in evidence.claims.values()
    ]
    return Table("", ["Claim", "Statement", "Status"], rows)


def exhibits(experiment: str, page: Page) -> str:
    """An experiment's tables and figures, as `sample.tex` shows them."""
    lines = []
    for block in page.blocks():
        if isinstance(block, Table) and block.name:
            caption = rf"{escape(block.caption)}\nopagebreak" if block.caption else ""
            lines.append(rf"{caption}\fitted{{\input{{{experiment}/{block.name}.tex}}}}")
        elif isinstance(block, Figure):
            paths = (f"{experiment}/{chart.name}.pdf" for chart in block.charts)
            # Raised by their depth from the top, panels with unequal legends line up.
            panels = (
                rf"\raisebox{{-\height}}{{\includegraphics[width=.48\linewidth]{{{p}}}}}"
                for p in paths
            )
            lines.append("\n".join([*panels, r"\par\nopagebreak", escape(block.caption)]))
    return "\n\n".join([*lines, ""])
