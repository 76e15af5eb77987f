"""The pages of `compare` and `effect` hold the figures that `--json` prints."""

import json

import numpy as np
import pandas as pd
import pytest
from evidence.studies import call
from report.sites import COLUMN, Parsed

from unitmech.evidence.numbers import figure


@pytest.fixture
def table(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    x, treated = rng.normal(size=120), rng.integers(2, size=120)
    columns = {"<i>x_%": x, "t": treated, COLUMN: x + 2 * treated + rng.normal(size=120)}
    pd.DataFrame(columns).to_csv(tmp_path / "rows.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "rows.csv"


def run(table, command, *options):
    done = call(command, table.name, *options, "--json", "--report", "pages/it.html")
    assert done.exit_code == 0, done.output
    (path,) = (table.parent / "pages").iterdir()
    page = Parsed(path.read_text())
    assert COLUMN in page.text and "svg" in page.tags and not page.tags & {"script", "i"}
    assert ".pdf" not in path.read_text()
    return json.loads(done.stdout), page.text


def test_compare(table):
    found, text = run(
        table, "compare", "--target", COLUMN, "--method", "constant", "--method", "linear"
    )
    assert "The lowest error is that of \N{LEFT SINGLE QUOTATION MARK}linear" in text
    for method in (method for arm in found["arms"] for method in arm["methods"]):
        assert f"{figure(method['rmse']['low'])} to {figure(method['rmse']['high'])}" in text


def test_a_binary_effect(table):
    found, text = run(table, "effect", "--treatment", "t", "--outcome", COLUMN)
    assert f"an estimated {figure(found['average']['estimate'])} " in text
    assert "<i>x_%" in text and all(warning in text for warning in found["warnings"])


@pytest.mark.parametrize("page", ["rows.csv", "rows.csv/page.html"])
def test_a_page_that_cannot_be_written_is_refused_before_any_fit(table, page):
    before = table.read_bytes()
    done = call("compare", table.name, "--target", COLUMN, "--report", page)
    assert done.exit_code == 2 and "--report" in done.output and "Fitted" not in done.output
    assert table.read_bytes() == before
