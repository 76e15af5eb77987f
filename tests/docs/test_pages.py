import doctest
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest
from docs.pages import FENCE, PAGES, ROOT, blocks
from report.test_latex import compiled

from unitmech.project import Project
from unitmech.report.build import build_report


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", blocks("python"))
def test_a_pages_python_runs_from_top_to_bottom(name, tmp_path):
    source = "\n".join(blocks("python")[name])
    if "from econml" in source and not find_spec("econml"):
        pytest.skip("needs the peers extra")
    (tmp_path / "page.py").write_text(source)
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", blocks("pycon"))
def test_a_pages_session_gives_what_it_shows(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    session = doctest.DocTestParser().get_doctest("".join(blocks("pycon")[name]), {}, name, None, 0)
    assert doctest.DocTestRunner().run(session).failed == 0


def test_the_manuscript_compiles_on_the_committed_ledger(tmp_path):
    for folder in ("config/papers/learning-discoscm", "ledgers/learning-discoscm"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    build_report(Project.open(tmp_path))
    folder = tmp_path / "results/report/learning-discoscm"
    (folder / "mine.tex").write_text(*blocks("latex")["docs/reports.md"])
    status, text = compiled(folder, "pdflatex", "mine")
    assert status == 0 and "the mean log effect was 0." in text, text


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files_and_headings(name):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", PAGES[name]):
        target = (ROOT / name).parent / path if path else ROOT / name
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_every_page_is_listed_in_the_readme_or_with_the_results():
    listed = re.findall(r"\]\((docs/[^)#]+)\)", PAGES["README.md"].partition("## Manual")[2])
    results = re.findall(r"\]\(([\w-]+\.md)\)", PAGES["docs/results/README.md"])
    assert {*listed, *(f"docs/results/{name}" for name in results)} == PAGES.keys() - {"README.md"}
