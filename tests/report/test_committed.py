"""The pages of this repository's own ledgers, and every kind of page in a browser."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from report.sites import CLAIM, rows_of
from support import ROOT

from unitmech.project import Project
from unitmech.report.charts import COLOURS
from unitmech.report.findings import claim_finding
from unitmech.report.html import write_alone
from unitmech.report.pages import experiment_page, index_page, paper_page
from unitmech.report.summary import read_papers

_QUIET = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip


@pytest.fixture(scope="module")
def papers():
    return read_papers(Project.open(ROOT))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=_QUIET)
        yield launched
        launched.close()


def visit(browser, path):
    """Checks a page at both widths. Gives its text and its links."""
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.route(re.compile("^https?:"), lambda route: route.abort())
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
    # The page's own policy blocks a load before it is a request, and then says so on the console.
    assert (requests, complaints) == ([path.as_uri()], [])
    assert page.locator("script").count() == 0
    text, links = page.inner_text("body"), page.evaluate("[...document.links].map(a => a.href)")
    page.close()
    return text, links


def test_every_committed_experiment_has_labelled_charts_in_safe_colours(papers):
    pages = [experiment_page(evidence, name) for evidence in papers for name in evidence.titles]
    assert sum(len(page.charts()) for page in pages) > len(pages)
    for page in pages:
        names = [f"{c.name}.pdf" for c in page.charts()] + [t.name for t in page.named_tables()]
        assert len(names) == len(set(names)), page.title
        for chart in page.charts():
            assert chart.title and chart.x.label and chart.y.label and chart.series
            for colour in (series.pen.colour for series in chart.series):
                assert colour in COLOURS or colour[1:3] == colour[3:5] == colour[5:]
    assert [part.title for part in index_page(papers).sections[2:-1]] == [
        paper_page(evidence).title for evidence in papers
    ]


def test_a_suite_shows_each_table_with_the_worst_first(papers):
    (evidence,) = (evidence for evidence in papers if evidence.name == "robust-regression")
    charts = experiment_page(evidence, "suite").charts()
    chart = next(chart for chart in charts if chart.name == "bad_label_share-outliers-10")
    truth, estimates = chart.series
    misses = [abs(share - 0.1) for share in estimates.x]
    assert truth.x == [0.1] and len(misses) == 9 and misses == sorted(misses, reverse=True)


def test_an_effects_error_stands_beside_its_interval_and_axes_have_units(papers):
    named = {evidence.name: evidence for evidence in papers}
    rows = rows_of(experiment_page(named["causal-effect"], "lalonde"), "average_effects")
    assert ["psid: unit_effect", "1,256", "538", "4,457", "52%"] in rows
    chart = experiment_page(named["continuous-treatment"], "nhefs").charts()[0]
    assert "(cigarettes a day)" in chart.x.label and "(kg)" in chart.y.label


def test_a_check_against_a_peer_gives_its_own_figure_and_then_the_ratio(papers):
    (evidence,) = (evidence for evidence in papers if evidence.name == "unit-abducted-cate")
    (asked, found, _), *_ = rows_of(experiment_page(evidence, "b3"), "checks-sensitivity")
    assert "is at most that of" in asked and asked.endswith("(0.587)")
    assert found.startswith("0.504, which is 0.857 times that of")


def test_a_gain_relative_to_another_arm_is_not_told_as_a_plain_gain(papers):
    run = papers[0].main_run("e03")
    found = claim_finding("gain_grows_with_mislinking", run)
    assert "over that of" in found and " was 0.5% more than in matched at 0% (" in found
    assert "won" not in found


def test_every_link_of_a_site_leads_to_a_file_and_a_place(browser, awkward_site):
    pending, seen = [awkward_site / "index.html"], set()
    while pending:
        seen.add(path := pending.pop())
        text, links = visit(browser, path)
        assert CLAIM in text
        for link in map(urlsplit, links):
            target = Path(unquote(link.path))
            assert link.scheme == "file" and target.is_file()
            assert not link.fragment or f'id="{link.fragment}"' in target.read_text()
            if target.suffix == ".html" and target not in (*seen, *pending):
                pending.append(target)
    assert seen == set(awkward_site.rglob("*.html"))


def test_a_committed_page_of_each_kind_fits_a_phone_and_loads_nothing(browser, papers, tmp_path):
    runs = ((e, name, e.main_run(name)) for e in papers for name in e.titles)
    kinds = {run.example().kind: (evidence, name) for evidence, name, run in runs if run}
    pages = [
        index_page(papers),
        paper_page(papers[0]),
        *(experiment_page(*k) for k in kinds.values()),
    ]
    for number, page in enumerate(pages):
        write_alone(page, path := tmp_path / f"{number}.html")
        text, links = visit(browser, path)
        assert links and all(link.startswith("file:") for link in links)
        assert not re.search(r"\b(nan|inf)\b|= None", text)
