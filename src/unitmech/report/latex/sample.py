"""A document that uses every table and figure of a paper, to compile and to copy from."""

from importlib.resources import files

from unitmech.report.blocks import Figure, Page, Table
from unitmech.report.findings import claims_of
from unitmech.report.latex.macros import results
from unitmech.report.latex.text import escape, key
from unitmech.report.reading import PaperEvidence
from unitmech.report.terms import status_badge


def sample(evidence: PaperEvidence) -> str:
    known = results(evidence)
    lines = [
        files(__package__).joinpath("preamble.tex").read_text(),
        r"\begin{document}",
        rf"\section*{{{escape(evidence.paper.title)}}}",
        escape(evidence.paper.question),
        r"\fitted{\input{claims.tex}}",
    ]
    for experiment, title in evidence.titles.items():
        if run := evidence.main_run(experiment):
            lines.append(rf"\section{{{escape(title)}}}")
            stem = key(experiment, run.record.tier)
            lines.append(rf"The run has \result{{{stem}/cells}} complete cells.")
            for claim in claims_of(run):
                gate = f"{stem}/{key(claim)}"
                value = rf", at \result{{{gate}/mean}}" if f"{gate}/mean" in known else ""
                lines.append(
                    rf"The gate of {escape(claim)} gave: \result{{{gate}/verdict}}{value}."
                )
            lines += ["", rf"\input{{{experiment}/exhibits.tex}}"]
    return "\n".join([*lines, r"\end{document}", ""])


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
