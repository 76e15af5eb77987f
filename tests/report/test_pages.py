"""What a page says, against figures worked out here from the cells."""

import math
from itertools import permutations
from pathlib import Path
from statistics import fmean, median

import pytest
import yaml
from evidence.studies import GATE, PAPER, Study, measurements, planted, protocol, with_seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from report.sites import (
    CLAIM,
    COLUMN,
    OURS,
    STATEMENT,
    THEIRS,
    WORLD,
    Parsed,
    confirmed,
    evidence_of,
    page_of,
    record,
    rows_of,
    words_of,
)  # fmt: skip

from unitmech.evidence.freezing import amend, withdraw
from unitmech.evidence.gates import judge
from unitmech.evidence.measurements import Answer, LearnerExample
from unitmech.evidence.numbers import beside, figure
from unitmech.evidence.protocol.loading import resolve
from unitmech.report.blocks import Number, Table, plain, slug
from unitmech.report.pages import index_page, paper_page
from unitmech.report.sections.errors import arm_series, errors
from unitmech.report.sections.example import unit
from unitmech.report.summary import RunSummary


def read(text):
    return float(text.replace("\N{MINUS SIGN}", "-").replace(",", ""))


def section(page, anchor):
    return next(part for part in page.sections if part.anchor == anchor)


@pytest.mark.parametrize(("effect", "status"), [(0.2, "confirmed"), (-0.07, "not confirmed")])
def test_the_page_tells_the_run_of_record(study, effect, status):
    page, design, error = page_of(confirmed(study, effect)), study.design(), planted(effect)
    ours = [error(c) for c in design.cells() if c[:4] == ("main", "shuffle", 0.4, "ours")]
    effects = [-math.log(value) for value in ours]
    saved = 1 - math.exp(-fmean(effects))
    assert page.verdict.startswith(f"At the confirmatory tier the claim is {status}: in the world")
    assert f"{abs(saved):.1%} {'less' if saved > 0 else 'more'} curve error" in page.verdict
    assert f"won in {sum(value > 0 for value in effects)} of 10 seeds" in page.verdict
    dots = next(c for c in page.charts() if c.name == "gate-helps").series[0]
    assert (list(dots.x), dots.y) == (design.seeds, pytest.approx(effects))
    assert read(rows_of(page, "table-main")[0][2]) == pytest.approx(median(ours), rel=5e-3)
    assert [row[0] for row in rows_of(page, "attempts")] == ["Development", "Attempt 1"]
    supported = section(page, "scope").blocks[0].blocks[0].items
    assert ("It helps." in supported) == (status == "confirmed")
    power = evidence_of(study).main_run("e").record.lock.power[0].power
    assert f"Power: {power:.0%}" in words_of(page)
    assert [part.anchor for part in page.sections if part.blocks] == [
        "unit", "steps", "corruption", "worlds", "learners", "gate", "errors", "attempts", "scope",
        "origin",
    ]  # fmt: skip


def test_a_development_gate_that_passes_confirms_nothing(study):
    study.run("development", effect=0.3)
    evidence, page = evidence_of(study), page_of(study)
    assert "supports no claim, the gate would pass" in page.verdict
    assert "confirmed" not in words_of(page) + words_of(paper_page(evidence))
    assert index_page([evidence]).verdict == "1 paper, with 2 claims: 2 open."


@pytest.mark.parametrize("caveat", ["withdrawn", "superseded", "disputed"])
def test_a_verdict_that_no_longer_stands_supports_nothing(study, caveat):
    confirmed(study).commit()
    if caveat == "withdrawn":
        withdraw(study.project, "p", "e", "A bug.")
    elif caveat == "superseded":
        study.edit(with_seeds({"first": 201, "count": 10}))
        amend(study.project, "p", "e", "A bug.")
    else:
        study.run(effect=-0.3, record=True)
    page = page_of(study)
    assert f"the verdict is {caveat}" in page.verdict
    assert caveat in [badge.text for badge in page.badges]
    assert "It helps." not in section(page, "scope").blocks[0].blocks[0].items
    assert ("disagrees" if caveat == "disputed" else "Reason: A bug.") in words_of(page)
    assert len(rows_of(page, "attempts")) == (2 if caveat == "withdrawn" else 3)


def test_a_dispute_is_explained_though_both_runs_confirm(study):
    confirmed(study).run(effect=0.3, record=True, environment={"cpu": "another"})
    evidence, page = evidence_of(study), page_of(study)
    first, later = (run.record.gates[0] for run in evidence.ledger.runs[1:])
    assert first.verdict == later.verdict == "confirmed"
    _, gates, differed, cells = section(page, "dispute").blocks
    figures = [figure(first.mean), figure(later.mean), "0.0200"]
    assert list(map(plain, gates.rows[0])) == ["helps", *figures, "disagrees"]
    assert dict(differed.items) == {
        "Code": "The same.",
        "Machine": 'cpu was "made up", and is now "another"',
    }
    assert [list(map(plain, row)) for row in cells.rows] == [
        ["ours", "20 of 40", "4.8%", f"{1 - math.exp(-0.1):.1%}"],
        ["theirs", "0 of 40", "0%", "0%"],
    ]
    assert "beyond the tolerance" in words_of(page)
    assert "gave {1} where the record has {0}".format(*figures) in words_of(paper_page(evidence))


def test_a_page_carries_its_cells_protocol_and_lock_and_says_how_to_rerun_them(study):
    page = page_of(confirmed(study))
    run, files = evidence_of(study).main_run("e"), page.attachments
    assert files["cells.csv"] == (run.folder / "cells.csv").read_bytes()
    assert files["lock.json"] == (study.root / "config/papers/p/e.lock.json").read_bytes()
    assert yaml.safe_load(files["protocol.yaml"])["seeds"] == study.design().seeds
    assert "unitmech run --config run=p/e/confirmatory" in words_of(page)


def test_the_index_puts_central_claims_first_and_counts_checks_apart(tmp_path):
    check = {"claim": "other", "kind": "check", "metric": "curve_error", "candidate": "theirs"}
    check |= {"level": 0, "high": 2, "exact": True}
    study = Study.create(tmp_path, protocol(gates=[GATE, check], previously_seen=True))
    helps, other = PAPER["claims"]
    waiting = [
        {"id": "later", "statement": "Later.", "open_because": "It needs the real data."},
        {"id": "untested", "statement": "Untested."},
    ]
    claims = [other, *waiting, helps | {"central": True, "note": "Mind the bound."}]
    study.write("config/papers/p/paper.yaml", PAPER | {"claims": claims})
    (tmp_path / "config/about.txt").write_text("Our\nthesis.\n\nA reconstruction.\n")
    evidence = evidence_of(confirmed(study))
    page = index_page([evidence])
    assert page.verdict == (
        "1 paper, with 3 claims: 1 confirmed and 2 open. "
        "Of the confirmed claims, 1 used data that had been seen before."
    )
    assert [block.text for block in page.lead[:2]] == ["Our thesis.", "A reconstruction."]
    assert "1 check: 1 confirmed" in page.lead[2].text
    ((claim, _, badge),) = page.sections[0].blocks[0].blocks[1].rows
    assert claim.text == "It helps." and "less curve error" in claim.note
    assert claim.note.endswith("Mind the bound.")
    assert "previously seen data" in badge.notes
    words = words_of(paper_page(evidence))
    assert words.index("It helps.") < words.index("It needs the real data.") < words.index("Also.")
    assert "No frozen experiment has tested it yet." in words


@pytest.mark.parametrize("fault", [{"status": "failed", "note": "it diverged", "metrics": {}},
                                   {"metrics": {"curve_error": math.inf}}])  # fmt: skip
def test_the_seeds_that_survive_do_not_stand_for_a_learner(study, fault):
    found = measurements(study.design("development"), planted(0.2))
    lost = ("main", "shuffle", 0.4, "ours", 1)
    record(
        study,
        found,
        cells=[c.model_copy(update=fault) if c.cell == lost else c for c in found.cells],
    )
    page = page_of(study)
    assert "the gate is incomplete: there are no figures" in page.verdict
    assert rows_of(page, "table-main")[0][2] == "\N{EN DASH}"
    assert "39 of 40 cells are complete" in words_of(page)
    assert fault.get("note", "") in words_of(page)


def test_ours_stand_beside_the_published_figures_of_their_own_tier(study):
    entry = {"source": "Theirs", "experiment": "e", "value": 4}
    cells = {"model": "theirs", "metric": "mae", "world": "main"}
    provenance = [
        entry | {"label": "Wins", "out_of": 10, "gate": {"claim": "helps", "field": "wins"}},
        entry | {"label": "Error", "tier": "development", "cells": cells},
        entry | {"label": "Misspelt", "tier": "development", "cells": cells | {"metric": "mea"}},
    ]
    study.write("config/papers/p/paper.yaml", PAPER | {"provenance": provenance})
    study.run("development")
    page = page_of(study)
    assert rows_of(page, "published-confirmatory") == [["Wins", "4 of 10", "not run"]]
    assert [row[2] for row in rows_of(page, "published-development")] == ["1.000", "\N{EN DASH}"]
    assert rows_of(page_of(confirmed(study)), "published-confirmatory")[0][2] == "10 of 10"


def test_a_claim_with_several_gates_is_told_by_the_one_that_fails(tmp_path):
    check = {
        "claim": "helps",
        "kind": "check",
        "metric": "curve_error",
        "candidate": "theirs",
        "level": 0,
    }
    study = Study.create(tmp_path, protocol(gates=[GATE, check | {"high": 0.9999}]))
    study.run("development")
    page = page_of(study)
    assert "the mean curve error was 1.000 (one-sided 95% bounds: " in page.verdict
    assert "where the gate asks for at most 0.9999" in page.verdict
    _, found, mark = rows_of(page, "checks-helps")[0]
    assert (found[:5], mark) == ("1.000", "failed")


@pytest.mark.parametrize("limits", list(permutations([3, 1.1, 2])))
def test_a_confirmed_claim_is_told_by_its_closest_call(tmp_path, limits):
    check = {"claim": "helps", "kind": "check", "metric": "curve_error", "candidate": "theirs"}
    gates = [check | {"level": 0, "high": limit, "exact": True} for limit in limits]
    study = Study.create(tmp_path, protocol(gates=gates))
    study.run("development")
    assert page_of(study).verdict.endswith("at most 1.1 (the closest call of 3 gates).")


def test_corruptions_that_differ_by_one_setting_share_an_axis(tmp_path):
    sized = {f"by_{n}": {"use": "outliers", "levels": [0.1], "size": n} for n in (10, 2)}
    corruptions = {"clean": {"levels": [0]}, **sized, "shuffle": {"levels": [0.2]}}
    design = Study.create(tmp_path, protocol(corruptions=corruptions, gates=[])).design()
    assert [(each.axis.label, list(each.axis.ticks), each.arms) for each in arm_series(design)] == [
        ("size of outliers 10%", [2, 10], [("by_2", 0.1), ("by_10", 0.1)]),
        ("level of shuffle", [0, 0.2], [("clean", 0), ("shuffle", 0.2)]),
    ]


def test_a_reworded_or_broken_protocol_changes_words_and_no_number(study):
    study.run("development")
    before = page_of(study)
    learners = {
        "ours": {"use": "unit", "about": "Reworded."},
        "theirs": {"use": "unit", "about": "No."},
    }
    study.edit(protocol(title="Anew?", learners=learners))
    page = page_of(study)
    assert (page.title, page.verdict) == ("Anew?", before.verdict)
    assert [row[1] in ("Reworded.", "No.") for row in rows_of(page, "learners")] == [True, False]
    (study.root / "config/papers/p/e.yaml").write_text("worlds: [")
    assert page_of(study) == before


def test_an_experiment_with_no_run_says_so(study):
    assert "no recorded run" in words_of(page_of(study))


def test_names_appear_as_text(awkward_site):
    pages = [Parsed(path.read_text()) for path in sorted(awkward_site.rglob("index.html"))]
    assert len(pages) == 3
    for page in pages:
        assert not page.tags & {"script", "i"}
        assert CLAIM in page.text and STATEMENT in page.text
        assert len(page.ids) == len(set(page.ids))
    html = (awkward_site / "p/e/index.html").read_text()
    assert all(name in Parsed(html).text for name in (OURS, THEIRS, WORLD, COLUMN))
    assert "<b>$1$" not in html
    assert OURS in Parsed(html[html.index("<svg") : html.index("</svg>")]).text


@settings(derandomize=True, database=None)
@given(st.floats(-1e300, 1e300, allow_subnormal=False), st.floats(0.999, 1.001))
def test_a_printed_number_is_the_number_and_keeps_its_side_of_a_bound(value, ratio):
    assert read(figure(value)) == pytest.approx(value, rel=5.1e-3, abs=0)
    bound = float(f"{value * ratio:.6g}")
    if not math.isclose(value, bound, rel_tol=1e-12):
        assert (read(beside(value, bound)) > bound) == (value > bound)


@settings(derandomize=True, database=None)
@given(st.text(max_size=60), st.text(max_size=60))
def test_different_names_get_different_safe_files(one, other):
    assert (slug(one) == slug(other)) == (one == other)
    assert set(slug(one)) <= set("abcdefghijklmnopqrstuvwxyz0123456789_")


@pytest.mark.parametrize(("metric", "sign"), [("nll", 1), ("width_80", 0), ("accuracy", -1)])
def test_a_learner_is_called_best_only_in_the_direction_that_its_metric_declares(metric, sign):
    raw = protocol(gates=[], metrics=["law", "classes"])
    design = resolve(raw, Path(), "p", "e", "development", "e.yaml")
    found = measurements(design, lambda cell: 0.6 if cell.model == "ours" else 0.9)
    cells = [c.model_copy(update={"metrics": {metric: c.metrics["mae"]}}) for c in found.cells]
    section = errors(RunSummary(found.model_copy(update={"cells": cells})))
    rows = [row for block in section.blocks if isinstance(block, Table) for row in block.rows]
    bold = {e.text[:3] for row in rows for e in row if isinstance(e, Number) and e.best}
    assert bold == {1: {"0.6"}, 0: set(), -1: {"0.9"}}[sign]


def test_a_class_is_shown_by_its_name(study):
    found = measurements(study.design(), planted(0.2))
    figures = {"class_names": ["cat", "dog"], "class_probabilities": [0.7, 0.3]}
    learners = {"ours": LearnerExample(factual=Answer(location=[0]), figures=figures)}
    example = found.example.model_copy(update={"learners": learners})
    found = found.model_copy(update={"example": example})
    _, pair, table = unit(RunSummary(found, judge(found))).blocks
    assert ("Factual outcome", "dog") in pair.blocks[1].items
    assert [*map(plain, table.rows[0])] == ["ours", "cat", "30%"]


def test_a_unit_is_drawn_along_its_own_treatment(study):
    found = measurements(study.design(), planted(0.2))
    curve = Answer(location=[0, 1, 2, 10, 11, 12])
    grid = [[dose, treatment] for treatment in (0, 1) for dose in (0, 0.5, 1)]
    learners = {"ours": LearnerExample(factual=Answer(location=[11]), grid=curve)}
    changes = {"kind": "dose", "grid": grid, "query": [0.4, 1], "learners": learners}
    found = found.model_copy(update={"example": found.example.model_copy(update=changes)})
    (chart,) = unit(RunSummary(found, judge(found))).blocks[-1].charts
    assert chart.x.label == "dose"
    assert [(list(s.x), list(s.y)) for s in chart.series] == [
        ([0.4], [1]),
        ([0, 0.5, 1], [10, 11, 12]),
    ]
