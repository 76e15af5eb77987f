"""The LaTeX, through real engines where they are installed."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report.sites import CLAIM, confirmed, evidence_of

from unitmech.evidence.freezing import withdraw
from unitmech.evidence.numbers import figure
from unitmech.report.latex import escape, key, macros, results


def compiled(folder, engine, name="sample"):
    """The engine's exit status, and the PDF's text or else its log."""
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"needs {engine} and pdftotext")
    command = [engine, "-interaction=nonstopmode", "-no-shell-escape", f"{name}.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=300)
    if done.returncode == 0:
        done = subprocess.run(
            ["pdftotext", "-layout", f"{name}.pdf", "-"], cwd=folder, capture_output=True
        )
    return done.returncode, " ".join(done.stdout.decode(errors="replace").split())


def manuscript(folder, body, inputs=("macros",)):
    preamble = "".join(rf"\input{{{name}.tex}}" for name in inputs)
    text = rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    (folder / "mine.tex").write_text(text)
    return compiled(folder, "pdflatex", "mine")


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_a_sample_paper_with_awkward_names_compiles_and_prints_them(awkward_site, tmp_path, engine):
    shutil.copytree(awkward_site / "p", tmp_path / "p")
    status, text = compiled(tmp_path / "p", engine)
    assert status == 0, text[-2000:]
    assert "<script>alert(1)</script> 50%_" in text
    assert r"\input{secret}" in text
    assert "因果" in text or "[U+56E0][U+679C]" in text
    assert "[dev]" in text and "Development run: it supports no claim." in text


def test_an_awkward_key_can_be_typed_in_a_bare_document(awkward_site, tmp_path):
    shutil.copy(awkward_site / "p" / "macros.tex", tmp_path)
    stem = f"e/development/{key(CLAIM)}"
    body = rf"\section{{\result{{{stem}/n}}}} $x = \result{{{stem}/wins}}$"
    body += rf" \result{{claim/{key(CLAIM)}/statement}}"
    status, text = manuscript(tmp_path, body)
    assert status == 0, text[-2000:]
    assert text.count("[dev]") == 2


def test_an_unknown_key_fails_the_build_and_papers_keep_apart(study, tmp_path):
    study.run("development")
    (tmp_path / "other.tex").write_text(macros(evidence_of(study)).replace("sof{p}", "sof{q}"))
    (tmp_path / "macros.tex").write_text(macros(evidence_of(confirmed(study))))
    both = ("other", "macros")
    status, text = manuscript(
        tmp_path, r"\result{claim/helps/status}, \result[q]{claim/helps/status}", both
    )
    assert (status, text) == (0, "confirmed, open 1")
    (tmp_path / "mine.pdf").unlink()
    status, text = manuscript(tmp_path, r"Text \result[q]{e/confirmatory/helps/mean}", both)
    assert status != 0 and "There is no result" in text
    assert not (tmp_path / "mine.pdf").exists()


def test_macros_hold_the_ledgers_figures_and_mark_those_that_support_nothing(study):
    evidence = evidence_of(confirmed(study))
    found, (gate,) = results(evidence), evidence.main_run("e").record.gates
    assert found["e/confirmatory/helps/mean"] == figure(gate.mean)
    assert found["e/confirmatory/helps/wins"] == "10"
    assert found["e/confirmatory/median/curve_error/main/shuffle/0.4/theirs"] == "1.00"
    for name, text in found.items():
        assert text.endswith(r"\resultmark{dev}") == name.startswith("e/development/")
    study.commit()
    withdraw(study.project, "p", "e", "A bug.")
    found = results(evidence_of(study))
    assert found["e/confirmatory/helps/mean"].endswith(r"\resultmark{withdrawn}")
    assert found["claim/helps/status"] == "withdrawn"


@settings(derandomize=True, database=None)
@given(st.text(), st.text())
def test_escaped_text_has_no_live_sign_and_keys_are_distinct(one, other):
    rest = re.sub(
        r"\\[#$%&_{}]|\\(text[a-z]+|ensuremath|char|[lg]eq|pm|resultletter)", "", escape(one)
    )
    assert not set(rest) & set("\\#$%&_^~\n") and rest.count("{") == rest.count("}")
    assert (key(one) == key(other)) == (one == other)
