import math
from pathlib import Path

import numpy as np
import pytest
from evidence.studies import GATE, measurements, protocol, with_seeds
from scipy import stats

from unitmech.evidence.gates import Judged, judge, judge_cells
from unitmech.evidence.gates.inference import median_interval, resampled_median_interval, sign_test
from unitmech.evidence.gates.kinds import Rules, gate_statistics
from unitmech.evidence.power import Effects, confirmation_rate
from unitmech.evidence.protocol.design import Traits
from unitmech.evidence.protocol.loading import resolve

QUIET = np.linspace(-0.01, 0.01, 10)


def design_of(raw, tier="confirmatory"):
    return resolve(raw, Path(), "p", "e", tier, "e.yaml")


def paired(effects, control=QUIET, **changes):
    design = design_of(with_seeds(list(range(len(effects))), **changes))
    logs = {"main": effects, "flat": control}

    def error(cell):
        """Each seed has a size of its own, or equal effects would be one seed repeated."""
        return math.exp(cell.seed / 100 + logs[cell.world][cell.seed] * (cell.model == "theirs"))

    return measurements(design, error)


def failed(result):
    return {name for name, held in result.conditions.items() if not held}


@pytest.mark.parametrize(
    ("wins", "trials", "p"), [(4, 10, 0.8281), (3, 5, 0.5), (8, 10, 0.0547), (9, 10, 0.0107)]
)
def test_sign_test_gives_the_reference_values(wins, trials, p):
    assert sign_test(wins, trials) == pytest.approx(p, abs=5e-5)


@pytest.mark.parametrize("seed", range(5))
def test_log_effect_agrees_with_scipy(seed):
    effects, control = np.random.default_rng(seed).normal(0.03, 0.06, (2, 12))
    (result,) = judge(paired(effects, control))
    interval = stats.ttest_1samp(effects, 0).confidence_interval()
    upper = stats.ttest_1samp(control, 0).confidence_interval().high
    wins = int((effects > 0).sum())
    assert result.effects == pytest.approx(effects)
    assert (result.ci_low, result.ci_high) == pytest.approx(interval)
    assert result.sign_p == pytest.approx(stats.binomtest(wins, 12, alternative="greater").pvalue)
    assert result.control_upper == pytest.approx(1 - math.exp(-upper))
    assert result.largest_effect == pytest.approx(1 - math.exp(-interval.high))


def test_a_planted_effect_is_confirmed_and_survives_json():
    found = paired(0.1 + QUIET)
    judged = Judged(measurements=found, gates=judge(found))
    assert (judged.gates[0].verdict, judged.gates[0].diagnostic) == ("confirmed", False)
    assert Judged.model_validate_json(judged.model_dump_json()) == judged


@pytest.mark.parametrize(
    ("effects", "control", "conditions"),
    [
        ([0.01] * 9 + [-0.5], QUIET, {"mean", "interval", "bound"}),
        ([0.1] * 9 + [-0.5], QUIET, {"interval", "bound"}),
        ([0.1] * 9 + [-0.1], QUIET, {"bound"}),
        ([0.3] * 18 + [-0.01] * 12, np.tile(QUIET, 3), {"sign_test"}),
        (0.3 + QUIET, 0.11 + QUIET, {"control"}),
        (0.3 + QUIET, 30 * QUIET, {"control"}),
    ],
)
def test_each_condition_can_sink_the_gate(effects, control, conditions):
    (result,) = judge(paired(effects, control))
    assert (result.verdict, failed(result)) == ("not_confirmed", conditions)


def test_ties_are_dropped_from_the_sign_test():
    (result,) = judge(paired([0.2] * 6 + [0.0] * 4))
    assert (result.wins, result.ties, result.sign_p) == (6, 4, pytest.approx(0.5**6))


def test_one_seed_has_no_interval():
    (result,) = judge(paired([0.2], [0.0]))
    assert (result.verdict, result.ci_low, result.control_upper) == ("not_confirmed", None, None)


def test_a_control_may_be_another_level_or_absent():
    design = design_of(protocol(gates=[GATE | {"control": {"level": 0}}, GATE | {"control": None}]))
    found = measurements(design, lambda c: 1 + (c.model == "theirs") * (1 + c.seed / 1000))
    at_zero, absent = judge(found)
    assert (failed(at_zero), absent.verdict) == ({"control"}, "confirmed")


def test_bonferroni_divides_alpha_among_claims_and_not_gates():
    effects = 0.2 + QUIET[:5]

    def verdicts(gates, multiplicity):
        found = paired(effects, gates=gates, multiplicity=multiplicity)
        return {(result.verdict, result.alpha) for result in judge(found)}

    two_claims = [GATE, GATE | {"claim": "other"}]
    assert verdicts(two_claims, "bonferroni") == {("not_confirmed", 0.025)}
    assert verdicts(two_claims, "none") == {("confirmed", 0.05)}
    assert verdicts([GATE, GATE], "bonferroni") == {("confirmed", 0.05)}


@pytest.mark.parametrize("index", [0, 25], ids=["outside the gate", "inside the gate"])
@pytest.mark.parametrize(
    "change",
    [None, {"status": "failed"}, {"metrics": {"curve_error": math.nan}}],
    ids=["missing", "failed", "NaN"],
)
def test_any_broken_cell_gives_incomplete(index, change):
    found = paired(0.1 + QUIET)
    cells = list(found.cells)
    cells[index : index + 1] = [cells[index].model_copy(update=change)] if change else []
    (result,) = judge(found.model_copy(update={"cells": cells}))
    assert (result.verdict, result.mean) == ("incomplete", None)
    assert f"/{found.cells[index].cell.seed}" in result.reason


def test_a_secondary_metric_cannot_change_a_gate():
    found = paired(0.1 + QUIET)
    cells = [c.model_copy(update={"metrics": c.metrics | {"mae": math.inf}}) for c in found.cells]
    assert judge(found.model_copy(update={"cells": cells})) == judge(found)


def test_a_fault_or_a_doubled_cell_gives_invalid():
    found = paired(0.1 + QUIET)
    for change in ({"faults": ["a fingerprint moved"]}, {"cells": [*found.cells, found.cells[0]]}):
        assert judge(found.model_copy(update=change))[0].verdict == "invalid"


@pytest.mark.parametrize(("effect", "rate"), [(0, 0.008), (0.03, 0.13), (0.05, 0.37), (0.1, 0.93)])
def test_simulation_gives_the_reference_rates(effect, rate):
    found = confirmation_rate(Effects(effect, 0.0593), 10, runs=100_000)
    assert found == pytest.approx(rate, abs=0.001 if effect == 0 else 0.008)


def test_keeping_the_best_half_of_the_seeds_confirms_nothing_at_the_documented_rate():
    best = np.sort(np.random.default_rng(0).normal(size=(20_000, 20)))[:, 10:]
    gate = design_of(protocol(gates=[GATE | {"control": None}])).gates[0]
    errors = np.stack([np.ones_like(best), np.exp(best)], axis=1)[:, :, None, None]
    assert gate_statistics(gate, errors, Rules(version=1)).held.mean() == pytest.approx(
        0.74, abs=0.015
    )


def test_the_control_alone_can_sink_the_power():
    bound = -math.log(0.9) / (0.2 / math.sqrt(10))
    passes = stats.nct.sf(stats.t.ppf(0.975, 9), 9, bound)
    found = confirmation_rate(Effects(1.0, 0.05, 0.0, 0.2), 10)
    assert found == pytest.approx(passes, abs=0.01)


def over_tables(gate, error, tables=9, version=1):
    raw = with_seeds(
        [1, 2, 3],
        worlds={f"t{index}": {"use": "bilinear"} for index in range(tables)},
        corruptions={"clean": {"levels": [0]}, "outliers": {"levels": [0.1]}},
        learners={name: {"use": "direct"} for name in ("ours", "theirs", "third")},
        gates=[
            {"claim": "helps", "metric": "curve_error", "candidate": "ours"}
            | {"corruption": "outliers", **gate}
        ],
    )
    # The worlds stand for unrelated tables.
    design = design_of(raw).model_copy(
        update={"traits": Traits(directions={"curve_error": "lower"})}
    )
    return judge_cells(design, measurements(design, error).cells, version=version)[0]


BOTH = {"kind": "dataset", "baseline": "theirs", "contrasts": ["gap", "degradation"]}


@pytest.mark.parametrize("version", [1, 2])
def test_the_dataset_gate_counts_data_sets_and_not_seeds(version):
    def error(cell):
        harm = {"ours": 5 if cell.seed == 3 else 0.1}.get(cell.model, 0.5)
        return int(cell.world[1]) + 0.1 * (cell.model == "ours") + harm * (cell.level > 0)

    result = over_tables(BOTH, error, version=version)
    assert (result.verdict, result.unit, result.n, result.wins) == ("confirmed", "dataset", 9, 9)
    assert (result.pair_wins, result.pairs, result.sign_p) == (18, 27, pytest.approx(0.5**9))
    medians = {name: contrast.median for name, contrast in result.contrasts.items()}
    assert medians == pytest.approx({"gap": -0.3, "degradation": -0.4})
    assert failed(over_tables(BOTH, error, tables=4, version=version)) == {"sign_test"}


def test_a_data_set_matches_only_if_both_contrasts_are_negative():
    result = over_tables(BOTH, lambda c: 0.5 + 2 * c.level if c.model == "ours" else 1.0)
    assert (result.wins, failed(result)) == (0, {"sign_test", "degradation_interval"})


def test_in_version_1_the_candidate_faces_the_hardest_baseline_of_each_data_set():
    def error(cell):
        return {"ours": 1.0, "theirs": 2.0, "third": 0.5 if cell.world < "t3" else 3.0}[cell.model]

    result = over_tables({"kind": "dataset", "baseline": ["theirs", "third"]}, error)
    assert (result.verdict, result.wins) == ("not_confirmed", 6)
    assert set(result.contrasts["gap"].by_world.values()) == {0.5, -1.0}


@pytest.mark.parametrize("interval", [median_interval, resampled_median_interval])
def test_the_bootstrap_agrees_with_scipy_and_ignores_order(interval):
    sample = np.random.default_rng(0).normal(size=41)
    peer = stats.bootstrap((sample,), np.median, method="percentile", rng=0).confidence_interval
    assert interval(sample, 0.05) == pytest.approx(peer, abs=0.06)
    assert interval(sample, 0.05) == interval(sample[::-1], 0.05)


@pytest.mark.parametrize(("value", "conditions"), [(0.86, {"low"}), (0.9, set()), (0.94, {"high"})])
def test_in_version_1_a_check_holds_within_its_bounds(value, conditions):
    result = over_tables({"kind": "check", "low": 0.87, "high": 0.93}, lambda cell: value)
    assert (failed(result), result.unit, result.n) == (conditions, "seed", 27)


def test_in_version_1_a_check_takes_the_ratio_to_the_best_rival():
    def error(cell):
        ours = (1.0 if cell.world == "t0" else 4.0) * (100 if cell.seed == 3 else 1)
        return {"ours": ours, "theirs": 5.0, "third": 2.5}[cell.model]

    gate = {"kind": "check", "aggregate": "geometric_mean", "within_world": "median"}
    result = over_tables(gate | {"against": ["theirs", "third"], "high": 0.95}, error, tables=2)
    assert (result.verdict, result.best, result.unit) == ("confirmed", "third", "dataset")
    assert result.mean == pytest.approx(2 / 2.5)
