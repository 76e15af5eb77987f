"""The files of one part of the report."""

from collections.abc import Sequence

from unitmech.report.blocks import Page
from unitmech.report.experiment import experiment_page
from unitmech.report.html import render
from unitmech.report.latex.macros import macros
from unitmech.report.latex.sample import claims_table, exhibits, sample
from unitmech.report.latex.tables import tabular
from unitmech.report.pages import index_page, paper_page
from unitmech.report.reading import PaperEvidence

_NOTICE = "% Written by `unitmech report` from the ledgers. Do not edit.\n"
# These tables mix runs, and label each one's tier themselves.
_SELF_LABELLED = ("attempts", "published")


def contents(papers: Sequence[PaperEvidence], folder: str) -> dict[str, bytes]:
    """Each file by its name, with the page first."""
    if not folder:
        return _files(index_page(papers), {})
    name, _, experiment = folder.partition("/")
    evidence = next(evidence for evidence in papers if evidence.name == name)
    if not experiment:
        claims = tabular(claims_table(evidence))
        latex = {"macros": macros(evidence), "claims": claims, "sample": sample(evidence)}
        return _files(paper_page(evidence), latex)
    page, run = experiment_page(evidence, experiment), evidence.main_run(experiment)
    return _files(
        page, {"exhibits": exhibits(experiment, page)}, evidence.caveat(run) if run else ""
    )


def _files(page: Page, latex: dict[str, str], caveat: str = "") -> dict[str, bytes]:
    drawn, figures = {}, {}
    for chart in page.charts():
        from unitmech.report.drawing import inline_and_pdf  # Not every page needs matplotlib.

        drawn[chart.name], figures[f"{chart.name}.pdf"] = inline_and_pdf(chart, caveat)
    tables = {
        table.name: tabular(table, "" if table.name.startswith(_SELF_LABELLED) else caveat)
        for table in page.named_tables()
    }
    texts = {f"{name}.tex": (_NOTICE + text).encode() for name, text in (latex | tables).items()}
    return {"index.html": render(page, drawn).encode(), **texts, **figures}
