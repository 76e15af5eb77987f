"""Ways to get `confirmed` by accident, and the true claims that must still be won."""

import math
from pathlib import Path

import numpy as np
import pytest
from evidence.studies import GATE, Study, call, measurements, planted, protocol
from scipy import stats

from unitmech.errors import InputError
from unitmech.evidence.freezing import freeze
from unitmech.evidence.gates import Judged, inference, judge, judge_cells
from unitmech.evidence.gates.kinds import Rules, gate_statistics
from unitmech.evidence.ledger.recording import record_run
from unitmech.evidence.protocol.loading import resolve
from unitmech.evidence.protocol.traits import check_draws, with_traits
from unitmech.evidence.protocol.validation import check_gates
from unitmech.evidence.wording import describe, describe_claims
from unitmech.report.latex import results
from unitmech.report.summary import read_papers

SIMULATOR, TABLE = {"use": "treatment"}, {"use": "table", "path": "t.csv", "target": "y"}
PAIRED = {"kind": "log_effect", "metric": "mae", "baseline": "b"}
CHECK = {"kind": "check", "metric": "mae"}
METRIC = """
from unitmech.scoring.base import Metric

class Mine(Metric):
    columns = ("hits",)
    {line}

    def measure(self, case):
        return {{}}
"""
WORLD = """
from typing import ClassVar
import numpy as np
from unitmech.rows import PublicRows, Rows
from unitmech.worlds.base import Draw, SealedTruth, World

class Mine(World):
    number: int = 0
    {line}

    def draw(self, seed, folders):
        x = np.random.default_rng({data}).normal(size=(100, 2))
        x = x[np.random.default_rng({split}).permutation(100)]
        y = {outcome}
        x = {features}
        rows = Rows(x, x[:, :0], y)
        test = Rows(x[75:], x[75:, :0])
        public = PublicRows(rows.take(slice(50)), rows.take(slice(50, 75)), test)
        return Draw(public, SealedTruth(y[75:]))
"""


def raw_of(*gates, seeds=10, worlds=None, **changes):
    return {
        "worlds": worlds or {"w": SIMULATOR},
        "learners": {name: {"use": "direct"} for name in "abc"},
        "metrics": ["point", "law", "classes"],
        "gates": [{"claim": "helps", "candidate": "a"} | gate for gate in gates],
        "tiers": {
            "development": {"seeds": {"first": 1000, "count": 8}},
            "confirmatory": {"seeds": {"first": 0, "count": seeds}},
        },
    } | changes


def design_of(*gates, root=Path(), **changes):
    design = resolve(raw_of(*gates, **changes), root, "p", "e", "confirmatory", "e.yaml")
    return with_traits(design, root, root)


def found_in(design, value):
    found = measurements(design, value)
    names = {gate.metric for gate in design.gates}
    cells = [
        cell.model_copy(update={"metrics": dict.fromkeys(names, cell.metrics["mae"])})
        for cell in found.cells
    ]
    return found.model_copy(update={"cells": cells})


def judged(design, value):
    return judge(found_in(design, value))


def noisy(spread=0.01, **centres):
    """Each learner's centre, or a function of the cell that gives it, with independent noise."""

    def value(cell):
        centre = centres.get(cell.model, 1.0)
        keys = [*cell.world.encode(), int(100 * cell.level), ord(cell.model), cell.seed]
        noise = np.random.default_rng(keys).normal(0, spread)
        return (centre(cell) if callable(centre) else centre) * math.exp(noise)

    return value


def verdicts(design, value):
    return [result.verdict == "confirmed" for result in judged(design, value)]


def words(design, value):
    return "\n".join(describe_claims(design, judged(design, value)))


def tables(count):
    return {f"t{index}": TABLE | {"path": f"{index}.csv"} for index in range(count)}


@pytest.mark.parametrize(
    ("gate", "worlds"),
    [
        (PAIRED, None),
        (PAIRED | {"kind": "dataset"}, tables(6)),
        (CHECK | {"against": ["b"], "low": 1}, None),
    ],
    ids=["log_effect", "dataset", "check"],
)
def test_every_kind_confirms_the_more_accurate_learner_only(gate, worlds):
    design = design_of(gate | {"metric": "accuracy"}, worlds=worlds)
    assert verdicts(design, noisy(a=0.618, b=0.886)) == [False]
    assert verdicts(design, noisy(a=0.886, b=0.618)) == [True]


def test_learners_are_not_compared_on_coverage():
    design = design_of(PAIRED | {"metric": "coverage_90"})
    assert judged(design, noisy(a=0.09, b=0.9))[0].verdict == "incomplete"
    with pytest.raises(InputError, match=r"gates\.0: metric: .* between `low` and `high`"):
        check_gates(design)


def test_a_plug_in_metric_is_frozen_only_with_the_line_that_the_refusal_names(tmp_path):
    raw = raw_of(PAIRED | {"metric": "hits"}, metrics={"mine": {"use": "mine.py"}})
    study, line = Study.create(tmp_path, raw), 'better = {"hits": "higher"}'
    (tmp_path / "mine.py").write_text(METRIC.format(line=""))
    with pytest.raises(InputError) as refusal:
        freeze(study.project, "p", "e")
    assert line in str(refusal.value)
    (tmp_path / "mine.py").write_text(METRIC.format(line=line))
    freeze(study.project, "p", "e")
    # The lock's direction decides, whatever the run was told.
    found = found_in(study.design(), noisy(a=0.9, b=0.6))
    outcome = record_run(study.project, Judged(measurements=found, gates=judge(found)))
    assert (outcome.gates[0].verdict, outcome.gates[0].better) == ("confirmed", "higher")


@pytest.mark.parametrize(
    ("gate", "changes", "message"),
    [
        (CHECK | {"against": ["b"], "high": 1.05}, {"seeds": 1}, "at least 3 seeds"),
        (CHECK | {"aggregate": "median", "high": 1}, {"seeds": 4}, "at least 5 seeds"),
        (CHECK | {"within_world": "mean", "high": 1}, {}, "at least 3 data sets"),
        (CHECK | {"aggregate": "max", "high": 1}, {}, "add `exact: true`"),
        (CHECK | {"against": ["b"], "high": 1, "exact": True}, {}, "remove `exact`"),
        (CHECK | {"metric": "accuracy", "against": ["b"], "high": 1}, {}, "the worse learner"),
        (PAIRED | {"kind": "dataset"}, {"worlds": tables(4)}, "one `log_effect` .* in each"),
        (PAIRED | {"kind": "dataset"}, {"worlds": dict.fromkeys("uvwxy", TABLE)}, "same data"),
        (PAIRED, {"worlds": {"w": {"use": "lalonde"}}}, "one replicate"),
    ],
)
def test_freezing_refuses_a_gate_that_could_not_mean_what_it_says(gate, changes, message):
    with pytest.raises(InputError, match=message):
        check_gates(design_of(gate, **changes))


def rate(design, own, rival=1.0):
    values = np.stack(np.broadcast_arrays(own, rival), axis=1)[:, :, None, None]
    share = design.sampling(design.gates[0]).test_share
    return gate_statistics(
        design.gates[0], values, Rules(2, overlap=share / (1 - share))
    ).held.mean()


@pytest.mark.parametrize("gate", [PAIRED, CHECK | {"against": ["b"], "high": 1}])
def test_resplits_of_a_small_table_keep_the_level_and_still_win_a_true_claim(gate):
    rng, design = np.random.default_rng(0), design_of(gate, worlds={"w": TABLE})
    x, noise = rng.normal(size=(2, 600, 150)), rng.normal(size=(600, 150))
    tested = np.array([rng.permutation(150) < 30 for _ in range(50)], float).T

    def errors(y):
        """Of least squares through the origin, on each feature alone."""
        slopes = ((x * y) @ (1 - tested)) / ((x * x) @ (1 - tested))
        squares = (y * y) @ tested - 2 * slopes * ((x * y) @ tested) + slopes**2 * (x**2 @ tested)
        return np.sqrt(squares / 30)

    equal = errors(x.sum(0) + noise)
    assert rate(design_of(gate), *equal) > 0.15 > 0.05 > rate(design, *equal)
    assert rate(design, *errors(x[0] + noise)) > 0.9


@pytest.mark.parametrize("seeds", [6, 10, 30])
@pytest.mark.parametrize("gate", [PAIRED, CHECK | {"high": 1}])
def test_rare_large_losses_keep_the_level(gate, seeds):
    losses = (np.random.default_rng(0).lognormal(size=(20_000, seeds)) - math.exp(0.5)) / 100
    own = np.exp(losses) if gate is PAIRED else 1 + losses
    assert 0.02 < rate(design_of(gate), own) < 0.05 + 2 * math.sqrt(0.05 * 0.95 / 20_000)


def test_the_resplit_interval_is_nadeau_and_bengios():
    (result,) = judged(design_of(PAIRED, worlds={"w": TABLE}), noisy(a=0.9))
    error = np.std(result.effects, ddof=1) * math.sqrt(1 / 10 + 0.2 / 0.8)
    expected = stats.t.interval(0.95, 9, np.mean(result.effects), error)
    assert (result.ci_low, result.ci_high) == pytest.approx(expected)
    assert (result.replicates, result.verdict) == ("resplits", "confirmed")


def test_exact_bounds_agree_with_scipy():
    hits = np.arange(40) < 37
    peer = stats.binomtest(37, 40).proportion_ci(0.9)
    assert inference.rate_bounds(hits, 0.05) == pytest.approx(peer)
    sample = np.random.default_rng(0).normal(size=23)
    peer = stats.quantile_test(sample).confidence_interval(0.9)
    assert inference.median_bounds(sample, 0.05) == pytest.approx(peer)


@pytest.mark.parametrize("aggregate", ["mean", "median", "geometric_mean"])
def test_a_check_holds_only_when_its_confidence_bound_does(aggregate):
    design = design_of(CHECK | {"against": ["b"], "high": 1.05, "aggregate": aggregate})
    found = found_in(design, noisy(0.1, a=0.97))
    (old,), (new,) = (judge_cells(design, found.cells, version=version) for version in (1, 2))
    assert (old.verdict, old.basis, old.ci_high) == ("confirmed", "point_estimate", None)
    assert (new.verdict, new.basis) == ("not_confirmed", "statistical")
    assert new.mean < 1.05 < new.ci_high
    assert verdicts(design, noisy(0.01, a=0.97)) == [True]


@pytest.mark.parametrize(("seeds", "held"), [(28, False), (29, True)])
def test_intervals_that_all_cover_need_as_many_seeds_as_the_binomial_law_says(seeds, held):
    design = design_of(CHECK | {"metric": "coverage_90", "low": 0.9}, seeds=seeds)
    assert verdicts(design, lambda cell: 1.0) == [held] == [0.9**seeds <= 0.05]


def test_an_exact_check_needs_every_cell_and_says_so():
    design = design_of(CHECK | {"high": 1e-9, "exact": True}, seeds=2)
    check_gates(design)
    assert verdicts(design, lambda cell: 1.5e-9 * cell.seed) == [False]
    assert "CONFIRMED" in (said := words(design, lambda cell: 0.0))
    assert "Every cell is at most 1e-9" in said and "exact check of 2 cells" in said


@pytest.mark.parametrize("gate", [PAIRED, CHECK | {"high": 0.9}])
@pytest.mark.parametrize("period", [1, 2])
def test_repeated_replicates_count_once(gate, period):
    design, value = design_of(gate, seeds=40), noisy(0.05, a=0.8)
    (result,) = judged(design, lambda cell: value(cell._replace(seed=cell.seed % period)))
    assert (result.verdict, result.n, result.repeats) == ("not_confirmed", period, 40 - period)


@pytest.mark.parametrize("digits", [6, 17])
def test_accuracies_that_agree_by_chance_are_not_repeats(digits):
    design = design_of(PAIRED | {"metric": "accuracy"}, seeds=20)
    (result,) = judged(
        design, lambda c: round((20 + c.seed % 3 + 6 * (c.model == "a")) / 30, digits)
    )
    assert (result.verdict, result.n) == ("confirmed", 20)


def test_seeds_that_cover_everything_stay_in_the_mean():
    design = design_of(CHECK | {"metric": "coverage_90", "high": 0.92}, seeds=60)
    shares = [1.0 if seed % 3 == 0 else (91 + seed) / (101 + seed) for seed in range(60)]
    (result,) = judged(design, lambda cell: shares[cell.seed])
    assert (result.n, result.mean) == (60, pytest.approx(np.mean(shares)))


def test_copies_of_a_table_are_one_data_set():
    design, value = design_of(PAIRED | {"kind": "dataset"}, worlds=tables(6)), noisy(a=0.8)
    (result,) = judged(design, lambda cell: value(cell._replace(world="t0")))
    assert (result.verdict, result.n) == ("not_confirmed", 1)


def plug_in(root, **changes):
    parts = {"data": "seed", "split": "seed", "features": "x", "outcome": "x.sum(1) + self.number"}
    (root / "w.py").write_text(WORLD.format(**parts | {"line": ""} | changes))
    return {"use": "w.py"}


BALANCED = "1.0 * (x.sum(1) > np.median(x.sum(1)))"


def test_a_world_that_draws_from_a_generator_of_its_own_cannot_be_frozen(tmp_path):
    line = "_rng: ClassVar = np.random.default_rng(0)"
    world = plug_in(tmp_path, line=line, data="self._rng")
    with pytest.raises(InputError, match=r"worlds\.w: one seed gave two draws"):
        freeze(Study.create(tmp_path, raw_of(PAIRED, worlds={"w": world})).project, "p", "e")


def test_a_plug_ins_views_of_one_table_are_one_data_set(tmp_path):
    def check(**changes):
        world = plug_in(tmp_path, features="x * (1 + self.number)", outcome=BALANCED, **changes)
        worlds = {f"w{number}": world | {"number": number} for number in range(5)}
        design = design_of(PAIRED | {"kind": "dataset"}, root=tmp_path, worlds=worlds)
        check_draws(design, tmp_path, tmp_path)

    check(data="self.number")
    check(data="seed")
    with pytest.raises(InputError, match="'w0' and 'w1' draw on the same data"):
        check(data=0)


@pytest.mark.parametrize(
    ("changes", "replicates"),
    [
        ({}, "independent"),
        ({"line": "replicates: int = 3"}, "independent"),
        ({"line": "replicates = 'resplits'"}, "resplits"),
        ({"data": 0}, "resplits"),
        ({"data": 0, "features": "x / x[:50].std(0)"}, "resplits"),
        ({"outcome": BALANCED}, "independent"),
        ({"outcome": BALANCED, "data": 0, "features": "x / x[:50].std(0)"}, "resplits"),
        ({"data": 0, "split": 0, "line": "replicates = 'independent'"}, "identical"),
        ({"data": 0, "split": "seed % 5"}, "identical"),
    ],
)
@pytest.mark.filterwarnings("ignore:Field name")
def test_a_plug_in_worlds_draws_show_what_its_seeds_are(tmp_path, changes, replicates):
    design = design_of(PAIRED, root=tmp_path, worlds={"w": plug_in(tmp_path, **changes)})
    sampling = design.traits.worlds["w"]
    assert (sampling.replicates, sampling.test_share) == (
        replicates,
        (replicates == "resplits") / 4,
    )
    # A learner's own randomness makes the cells differ, and is no replication.
    assert verdicts(design, noisy(a=0.5)) == [replicates != "identical"]


@pytest.mark.parametrize(
    ("data", "coupled"), [("seed", True), ([0], True), ("[seed, self.number]", False)]
)
@pytest.mark.parametrize(
    "gate", [PAIRED | {"kind": "dataset"}, CHECK | {"within_world": "mean", "high": 1}]
)
def test_worlds_on_the_same_random_numbers_must_also_hold_over_seeds(tmp_path, gate, data, coupled):
    worlds = {f"w{n}": plug_in(tmp_path, data=data) | {"number": n} for n in range(6)}
    design = design_of(gate, root=tmp_path, worlds=worlds, seeds=3)
    lucky = noisy(0.001, a=lambda cell: (0.8, 0.9, 1.2)[cell.seed])
    assert verdicts(design, lucky) == [not coupled]
    assert verdicts(design, noisy(0.001, a=0.8)) == [True]


@pytest.mark.parametrize(
    "gate",
    [
        PAIRED | {"baseline": ["b", "c"], "world": "t0"},
        PAIRED | {"baseline": ["b", "c"], "kind": "dataset"},
        CHECK | {"against": ["b", "c"], "high": 1, "worlds": ["t0"]},
    ],
)
def test_the_candidate_must_pass_against_each_baseline(gate):
    design = design_of(gate, worlds=tables(6))
    (result,) = judged(design, noisy(a=0.8, c=0.8))
    assert (result.verdict, result.best) == ("not_confirmed", "c")
    assert {name: own.held for name, own in result.comparisons.items()} == {"b": True, "c": False}
    assert verdicts(design, noisy(a=0.8, c=0.9)) == [True]


def test_each_tables_luckiest_rival_does_not_count():
    design = design_of(PAIRED | {"kind": "dataset", "baseline": ["b", "c"]}, worlds=tables(9))
    lucky = {
        name: lambda c, at=at: 0.5 if c.world == at else 1
        for name, at in zip("bc", ("t0", "t1"), strict=True)
    }
    assert verdicts(design, noisy(a=0.8, **lucky)) == [True]


@pytest.mark.parametrize("metric", ["mae", "accuracy"])
@pytest.mark.parametrize(("kind", "worlds"), [("log_effect", None), ("dataset", tables(6))])
def test_a_margin_tests_non_inferiority_or_equivalence(kind, worlds, metric):
    gate = PAIRED | {"kind": kind, "metric": metric, "margin": 0.1}
    design = design_of(gate, gate | {"equivalence": True}, worlds=worlds)
    worse = 1 if metric == "mae" else -1
    expected = {0.03: [True, True], 0.15: [False, False], -0.15: [True, False]}
    assert {gap: verdicts(design, noisy(a=1 + worse * gap)) for gap in expected} == expected
    assert "within 0." in words(design, noisy())


def test_holm_confirms_what_bonferroni_cannot_and_stops_at_the_first_failure():
    gates = [PAIRED | {"claim": name, "world": name} for name in "xyz"]
    worlds = dict.fromkeys("xyz", SIMULATOR)

    def passed(rule, ties):
        """A tie halves the sign test's evidence: seven wins give p = 1/128, and five 1/32."""
        design, value = design_of(*gates, worlds=worlds, seeds=7, multiplicity=rule), noisy(b=2)
        same = lambda cell: cell.seed < ties[cell.world]  # noqa: E731
        found = judged(design, lambda c: value(c._replace(model="a") if same(c) else c))
        return [(result.conditions["sign_test"], round(0.05 / result.alpha)) for result in found]

    assert passed("bonferroni", {"x": 0, "y": 0, "z": 2}) == [(True, 3), (True, 3), (False, 3)]
    assert passed("holm", {"x": 0, "y": 0, "z": 2}) == [(True, 3), (True, 3), (True, 1)]
    assert passed("holm", {"x": 0, "y": 2, "z": 2}) == [(True, 3), (False, 2), (False, 2)]


@pytest.mark.parametrize("reference", [{"corruption": "clean"}, {"world": "v"}])
def test_resisting_is_told_from_being_always_a_little_better(reference):
    gate = PAIRED | {"corruption": "shuffle", "world": "w"}
    design = design_of(
        gate,
        gate | {"relative_to": reference},
        worlds={"w": SIMULATOR, "v": SIMULATOR},
        corruptions={"clean": {"levels": [0]}, "shuffle": {"levels": [0.4]}},
    )
    resisting = noisy(a=lambda cell: 0.7 if (cell.world, cell.level) == ("w", 0.4) else 0.9)
    assert verdicts(design, noisy(a=0.9)) == [True, False]
    assert judged(design, resisting)[1].mean == pytest.approx(math.log(0.9 / 0.7), abs=0.02)
    assert verdicts(design, resisting) == [True, True]


def test_a_claim_has_one_verdict_and_names_its_evidence(study):
    check = {"kind": "check", "metric": "mae", "candidate": "ours", "level": 0, "exact": True}
    gate = check | {"claim": "helps", "metric": "curve_error", "high": 0.1}
    study.edit(protocol(gates=[GATE, gate]))
    freeze(study.project, "p", "e")
    said = describe(study.run())
    assert said.count("CONFIRMED") == said.count("helps: NOT CONFIRMED") == 1
    assert "Gate 1 of 2 holds." in said and "Gate 2 of 2 fails." in said
    macros = results(read_papers(study.project)[0])
    found = [macros[f"e/confirmatory/helps/{gate}verdict"] for gate in ("", "1/", "2/")]
    assert found == ["not confirmed", "confirmed", "not confirmed"]
    assert macros["claim/helps/basis"] == "statistical test and exact check"
    assert "statistical test and exact check, on independent seeds" in call("status").output


def test_a_reproduction_is_judged_under_the_version_that_its_lock_names(study, monkeypatch):
    gate = {"claim": "helps", "kind": "check", "metric": "curve_error", "candidate": "ours"}
    cells = (c for c in study.design().cells() if (c.world, c.model) == ("flat", "ours"))
    bound = float(np.mean([*map(planted(0), cells)])) + 0.001
    study.edit(protocol(gates=[gate | {"level": 0, "worlds": ["flat"], "high": bound}]))
    monkeypatch.setattr("unitmech.evidence.freezing.GATE_VERSION", 1)
    freeze(study.project, "p", "e")
    first, again = study.run(), study.run(record=True)
    assert study.judged().gates[0].verdict == "not_confirmed"
    assert [run.gates[0].verdict for run in (first, again)] == ["confirmed"] * 2
    assert again.reproduction.agrees and study.claim().basis == ["point_estimate"]
    assert "This is a point estimate" in describe(again)
    assert call("audit").exit_code == 0
