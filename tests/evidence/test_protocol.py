import subprocess
import sys

import pytest
from evidence.studies import GATE, PROTOCOL, protocol, with_seeds

from unitmech.errors import InputError
from unitmech.evidence.protocol.loading import list_experiments, tiers_of

OURS, THEIRS = PROTOCOL["learners"].values()
TABLE = {"use": "table", "dataset": "diabetes"}


def smoke(**plan):
    return {"smoke": {"seeds": [0], **plan}}


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (protocol(lerners={}), "lerners: unknown key. Did you mean 'learners'"),
        (protocol(learners={"ours": {"use": "unti"}, "theirs": THEIRS}), "learners.ours: unknown"),
        (protocol(learners={"ours": OURS | {"hiden": [4]}, "theirs": THEIRS}), "ours: hiden"),
        (protocol(budget={"epoch": 3}), "budget.epoch: unknown key"),
        (protocol(corruptions={"shuffle": {"levels": [0.4, 1.5]}}), "shuffle.levels.1"),
        (protocol(corruptions={"shuffle": {"levels": [0.4, 0.4]}}), "levels: 0.4 is repeated"),
        (protocol(metrics=["curve", "curve"]), "metrics: 'curve' is repeated"),
        (
            protocol(metrics={"curve": {}, "again": {"use": "curve"}}),
            "metrics.again: 'curve' has a column 'curve_error' too",
        ),
        (with_seeds([1, 2, 2]), "confirmatory.seeds: 2 is repeated"),
        (with_seeds([-1]), "confirmatory.seeds.0"),
        (with_seeds({"first": 0, "count": 10**9}), "the limit is 100,000 seeds"),
        (protocol(gates=[GATE | {"candidate": "our"}]), "gates.0: candidate: .* 'ours'"),
        (protocol(gates=[GATE | {"baseline": "ours"}]), "compared with itself"),
        (protocol(gates=[GATE | {"level": 0.3}]), "gates.0: level"),
        (protocol(gates=[GATE | {"kind": "log"}]), "gates.0: kind"),
        (protocol(gates=[GATE | {"control": {"world": "main"}}]), "gates.0: control"),
        (protocol(gates=[GATE | {"metric": "curve_eror"}]), "gates.0: metric: .* 'curve_error'"),
        (protocol(gates=[GATE | {"metric": "rmse"}]), "no expectation in the heavy-tailed"),
        (protocol(gates=[GATE | {"claim": "sibling"}]), "declares no claim 'sibling'"),
        (protocol(gates=[GATE, GATE | {"claim": "other"}]), "multiplicity"),
        (protocol(worlds={"main": TABLE, "flat": TABLE}), "metrics.curve: it needs true resp"),
        (protocol(matched_size=[["ours", "thiers"]]), "matched_size"),
        (
            protocol(tuning_metric="curve_error"),
            "tuning_metric: .* inside the firewall",
        ),
        (
            protocol(learners={"ours": OURS | {"tune": {"budget.rate": [1]}}, "theirs": THEIRS}),
            "learners.ours.tune: budget.rate: unknown key",
        ),
        (
            protocol(tiers={"confirmatory": {"seeds": [1], "worlds": ["main"]}}),
            "tiers.confirmatory lacks cells of gates.0",
        ),
        (
            protocol(tiers={"confirmatory": {"seeds": [1], "overrides": {"budgt": {}}}}),
            "tiers.confirmatory.overrides: budgt",
        ),
        (
            with_seeds(
                {"first": 0, "count": 100_000},
                corruptions={"shuffle": {"levels": [step / 100 for step in range(100)]}},
            ),
            "40,000,000 cells is over the limit",
        ),
    ],
)
def test_a_faulty_protocol_is_refused_by_file_and_field(study, raw, words):
    study.edit(raw)
    with pytest.raises(InputError, match=rf"e\.yaml: .*{words}"):
        study.design()


def test_a_repeated_key_is_refused(study):
    path = study.root / "config/papers/p/e.yaml"
    path.write_text(path.read_text() + "metrics: [law]\n")
    with pytest.raises(InputError, match=r"e\.yaml.*'metrics' is repeated"):
        study.design()


@pytest.mark.parametrize("value", ["2024-13-01", "!!bool maybe", "!!timestamp soon"])
def test_a_value_that_yaml_cannot_build_is_refused(study, value):
    path = study.root / "config/papers/p/e.yaml"
    path.write_text(path.read_text() + f"title: {value}\n")
    with pytest.raises(InputError, match=r"e\.yaml has a bad value"):
        study.design()


def test_an_unsafe_name_is_refused(study):
    assert list_experiments(study.project) == [("p", "e")]
    assert tiers_of(study.project, "p", "e") == ["smoke", "development", "confirmatory"]
    study.write("config/papers/p/a; b.yaml", PROTOCOL)
    assert list_experiments(study.project) == [("p", "e")]
    with pytest.raises(InputError, match="cannot be a name"):
        tiers_of(study.project, "p", "a; b")


def test_defaults_are_filled_and_a_tiers_budget_wins(study):
    learners = {"ours": OURS | {"budget": {"epochs": 7, "patience": 2}}, "theirs": THEIRS}
    tiers = PROTOCOL["tiers"] | smoke(overrides={"budget": {"epochs": 3}})
    study.edit(protocol(budget={"epochs": 50, "patience": 9}, learners=learners, tiers=tiers))

    def budgets(tier):
        found = [use.settings["budget"] for use in study.design(tier).learners.values()]
        return [(budget["epochs"], budget["patience"], budget["batch_size"]) for budget in found]

    assert budgets("development") == [(7, 2, 256), (50, 9, 256)]
    assert budgets("smoke") == [(3, 2, 256), (3, 9, 256)]


def test_a_lower_tier_may_bring_its_own_world_and_lose_the_gate(study):
    overrides = {"worlds": {"stand_in": {"use": "bilinear", "units": 100}}}
    tiers = smoke(worlds=["stand_in"], levels=[0.4], learners=["ours"], overrides=overrides)
    study.edit(protocol(tiers=PROTOCOL["tiers"] | tiers))
    design = study.design("smoke")
    assert (design.cells(), design.gates) == ([("stand_in", "shuffle", 0.4, "ours", 0)], [])
    assert list(study.design().worlds) == ["main", "flat"]
    assert study.design().focus() == ("main", "shuffle", 0.4)


def test_key_order_and_prose_are_no_change_but_order_is_kept_for_display(study):
    before = study.design()
    learners = {"theirs": THEIRS | {"about": "A network."}, "ours": OURS}
    study.edit(dict(reversed(protocol(learners=learners, title="New").items())))
    assert study.design().digest() == before.digest()
    assert list(study.design().learners) == ["theirs", "ours"]


def test_resolving_runs_no_plug_in(study):
    (study.root / "mine.py").write_text("raise SystemExit('it ran')")
    forest = {"use": "sklearn.ensemble.RandomForestRegressor", "n_estimators": 5}
    learners = {"ours": {"use": "mine.py", "depth": 2}, "theirs": forest}
    study.edit(protocol(learners=learners, budget={"epochs": 2}))
    settings = [use.settings for use in study.design().learners.values()]
    assert settings == [{"depth": 2}, {"n_estimators": 5}]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from unitmech.cli.results import status; status()", "numpy"),
        (
            "from unitmech.evidence.ledger import lock, recording; import unitmech.project as p;"
            "from unitmech.evidence.protocol import loading; project = p.Project.open();"
            "lock.admit(project, loading.load_design(project, 'p', 'e', 'confirmatory'))",
            "scipy pandas torch",
        ),
    ],
    ids=["status", "planning"],
)
def test_heavy_libraries_stay_unloaded(frozen, code, absent):
    check = f"{code}; import sys; assert not set({absent.split()}) & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], cwd=frozen.root, check=True)
