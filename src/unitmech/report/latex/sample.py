"""A document that uses every table and figure of a paper, to compile and to copy from."""

from collections.abc import Iterator
from importlib.resources import files

from unitmech.evidence.ledger.ledger import Run
from unitmech.report.blocks import Figure, Page, Table
from unitmech.report.findings import claims_of
from unitmech.report.latex.text import escape, key
from unitmech.report.reading import PaperEvidence
from unitmech.report.terms import status_badge


def sample(evidence: PaperEvidence) -> str:
    lines = [
        files(__package__).joinpath("preamble.tex").read_text(),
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
        value = "" if first.mean is None else rf", at \result{{{gate}/mean}}"
        yield rf"The gate of {escape(claim)} gave: \result{{{gate}/verdict}}{value}."


def claims_table(evidence: PaperEvidence) -> Table:
    rows = [[c.id, c.statement, status_badge(c.status).text] for c in evidence.claims.values()]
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
