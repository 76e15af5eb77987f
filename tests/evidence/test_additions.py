"""Cells added to a finished run, and the table of an experiment's cells."""

import pytest
from evidence.studies import PROTOCOL, call, findings, measurements, planted, protocol, with_seeds

import unitmech
from unitmech.errors import InputError
from unitmech.evidence.freezing import amend, withdraw
from unitmech.evidence.gates import Judged
from unitmech.evidence.ledger.recording import record_run
from unitmech.evidence.wording import describe
from unitmech.pipeline.schedule import select
from unitmech.report.latex import results
from unitmech.report.pages import experiment_page
from unitmech.report.summary import read_papers

RIVAL = {"rival": {"use": "mixture"}}
WIDE = {"wide": {"use": "bilinear", "heterogeneity": 2}}


def added(study, **sections):
    study.edit(protocol(added=sections))
    return select(study.project, ["p/e"], smoke=False)[1:]


def record(study, design):
    return record_run(
        study.project, Judged(measurements=measurements(design, planted(0)), gates=[])
    )


def shapes(designs):
    return [([*design.worlds], [*design.learners]) for design in designs]


def test_added_cells_are_labelled_and_leave_the_run_as_it_was(frozen):
    first = frozen.run()
    before = {name: data for name, data in frozen.files().items() if "/runs/" in name}
    designs = added(frozen, learners=RIVAL, worlds=WIDE)
    assert shapes(designs) == [
        (["main", "flat"], ["rival"]),
        (["wide"], ["ours", "theirs", "rival"]),
    ]
    assert all(design.seeds == first.design.seeds and not design.gates for design in designs)
    outcomes = [record(frozen, design) for design in designs]
    assert f"cells added after the verdict of {first.run}" in describe(outcomes[0])
    assert before.items() <= frozen.files().items()
    claim = frozen.claim()
    assert (claim.status, claim.evidence) == ("confirmed", [first.run])
    assert claim.attempts[0].added == [outcome.run for outcome in outcomes]
    assert call("status").output.count("cells added after the verdict") == 2
    assert frozen.run().reproduction.identical
    assert findings()[0] == ""


def test_the_report_labels_added_cells_and_keeps_every_other_figure(frozen):
    frozen.run()
    before = results(*read_papers(frozen.project))
    for design in added(frozen, learners=RIVAL, worlds=WIDE):
        record(frozen, design)
    (paper,) = read_papers(frozen.project)
    after = results(paper)
    new = {name: text for name, text in after.items() if before.get(name) != text}
    assert "e/added/mean/curve_error/wide/shuffle/0.4/ours" in new
    assert all(name.startswith("e/added/") and "resultmark{added}" in new[name] for name in new)
    table = next(t for t in experiment_page(paper, "e").named_tables() if "added" in t.name)
    assert table.header[-1] == "rival (added after the verdict)"
    assert [row[0] for row in table.rows] == ["main", "flat", "wide (added after the verdict)"]


def test_only_new_or_changed_entries_are_run_again(frozen):
    frozen.run()
    (first,) = added(frozen, learners=RIVAL)
    record(frozen, first)
    again, second = added(frozen, learners=RIVAL | {"more": {"use": "direct"}})
    assert again == first and [*second.learners] == ["more"]
    assert record(frozen, again).reproduction.identical
    (changed,) = added(frozen, learners={"rival": {"use": "direct"}})
    assert record(frozen, changed).run and len(frozen.claim().attempts[0].added) == 2


def test_cells_are_added_only_to_a_verdict_and_under_new_names(frozen):
    assert added(frozen, learners=RIVAL) == []
    frozen.run()
    with pytest.raises(InputError, match=r"added\.learners\.ours: the protocol has that name"):
        added(frozen, learners={"ours": {"use": "direct"}})
    frozen.edit(protocol(learners=PROTOCOL["learners"] | RIVAL))
    with pytest.raises(InputError, match="list it under `added:`"):
        frozen.run()


def test_the_audit_refuses_an_addition_that_repeats_the_runs_own_cells(frozen):
    frozen.run()
    (design,) = added(frozen, learners=RIVAL)
    record(frozen, design.model_copy(update={"learners": frozen.design().learners}))
    assert "does more than add cells" in findings()[0]


def test_load_cells_gives_the_cells_of_record(frozen, tmp_path, monkeypatch):
    assert set(unitmech.load_cells("p/e").tier) == {"development"}
    first = frozen.run(effect=0)
    frozen.run(effect=0.1, record=True)
    extra = record(frozen, *added(frozen, learners=RIVAL))
    cells = unitmech.load_cells("p/e")
    assert cells.groupby(["run", "attempt", "tier"]).size().to_dict() == {
        (extra.run, 1, "added"): 40,
        (first.run, 1, "confirmatory"): 80,
    }
    ours = cells.query("model == 'ours' and level == 0.4 and world == 'main'").curve_error
    assert list(ours) == [
        planted(0)(c)
        for c in first.design.cells()
        if c[::2][:2] == ("main", 0.4) and c.model == "ours"
    ]
    withdraw(frozen.project, "p", "e", "A bug.")
    assert unitmech.load_cells("p/e").empty
    frozen.edit(with_seeds({"first": 201, "count": 10}))
    amend(frozen.project, "p", "e", "Mended.")
    frozen.run()
    monkeypatch.chdir(tmp_path)
    assert set(unitmech.load_cells("p/e", project=frozen.root).attempt) == {2}
    everything = unitmech.load_cells("p/e", withdrawn=True, project=frozen.root)
    assert everything.groupby("attempt").withdrawn.all().to_dict() == {1: True, 2: False}
    assert len(unitmech.load_cells("p/e", tier="development", project=frozen.root)) == 40
    with pytest.raises(InputError, match="Did you mean 'p/e'"):
        unitmech.load_cells("p/ee", project=frozen.root)
