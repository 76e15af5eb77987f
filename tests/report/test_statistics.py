"""The tables that papers print: standard errors, Monte Carlo errors and average ranks."""

import numpy as np
import pytest
from evidence.studies import Study, measurements, protocol
from report.sites import evidence_of, page_of, record, rows_of
from scipy import stats

from unitmech.evidence.numbers import plus_minus
from unitmech.report.latex import results
from unitmech.report.sections.ranks import Ranking


def recorded(folder, scores, worlds=("main",), learners=("ours", "theirs"), seeds=50):
    """A development run whose cells have the metrics that `scores` gives them."""
    raw = protocol(
        worlds={name: {"use": "bilinear"} for name in worlds},
        corruptions={"clean": {"levels": [0]}},
        learners={name: {"use": "unit"} for name in learners},
        gates=[],
        tiers={"development": {"seeds": {"first": 0, "count": seeds}}},
    )
    study = Study.create(folder, raw)
    found = measurements(study.design("development"), lambda cell: 0)
    cells = [result.model_copy(update={"metrics": scores(result.cell)}) for result in found.cells]
    record(study, found, cells=cells, example=found.example.model_copy(update={"kind": "table"}))
    return study


@pytest.mark.parametrize(
    ("mean", "error", "text"),
    [(0.91234, 0.00456, "0.9123 ± 0.0046"), (12345.6, 321.0, "12,346 ± 321"), (2.5, None, "2.50"),
     (-0.00001, 0.02, "0.000 ± 0.020"), (1.0, 0.0, "1.00 ± 0"),
     (3e12, 2e11, "3.00e12 ± 2.0e11")],
)  # fmt: skip
def test_a_mean_has_the_digits_that_its_error_allows(mean, error, text):
    assert plus_minus(mean, error) == text


def test_a_simulation_study_gives_bias_and_coverage_with_their_monte_carlo_errors(tmp_path):
    errors = np.random.default_rng(0).normal(0.3, 1, 50).round(4)

    def scores(cell):
        error = float(errors[cell.seed])
        return {"pehe": abs(error), "bias": error, "covered": float(cell.seed < 39)}

    study = recorded(tmp_path, scores)
    page, macros = page_of(study), results(evidence_of(study))
    bias = f"{errors.mean():.2f} ± {stats.sem(errors):.2f}"
    coverage = f"0.780 ± {(0.78 * 0.22 / 50) ** 0.5:.3f}"
    assert rows_of(page, "monte_carlo")[0] == ["main: ours", bias, coverage]
    assert ["covered (mean)", "0.780", "0.780"] in rows_of(page, "measures-main")
    size = f"{abs(errors).mean():.3f} ± {stats.sem(abs(errors)):.3f}"
    assert rows_of(page, "means-clean-0") == [["ours", size], ["theirs", size]]
    quoted = macros["e/development/mean_se/covered/main/clean/0/ours"]
    assert quoted == coverage.replace("±", r"\ensuremath{\pm}") + r"\resultmark{dev}"
    assert macros["e/development/se/pehe/main/clean/0/ours"].startswith(size[-5:])


@pytest.mark.parametrize("seed", range(5))
def test_friedmans_test_is_scipys_with_ties(seed):
    losses = np.random.default_rng(seed).integers(4, size=(12, 5))
    found = Ranking.of("abcde", losses.tolist())
    assert found.friedman_p == pytest.approx(stats.friedmanchisquare(*losses.T).pvalue)
    assert sum(found.ranks.values()) == pytest.approx(15)


@pytest.mark.parametrize(("count", "quantile"), [(2, 1.960), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_is_that_of_nemenyis_table(count, quantile):
    found = Ranking.of(range(count), [range(count)] * 14).critical_difference
    assert found == pytest.approx(quantile * (count * (count + 1) / (6 * 14)) ** 0.5, rel=3e-4)


def test_bars_join_the_longest_runs_within_the_critical_difference():
    ranks = {"a": 1.0, "b": 1.5, "c": 2.2, "d": 2.4, "e": 5.0}
    assert Ranking(ranks, 0.01, 1.0).groups() == [(1.0, 1.5), (1.5, 2.4)]
    assert Ranking(ranks, 0.2, 1.0).groups() == [(1.0, 5.0)]
    assert Ranking.of("ab", [[1, 1]] * 4).friedman_p == 1


def test_a_suite_is_ranked_and_its_worst_table_comes_first(tmp_path):
    def scores(cell):
        ours = 3.0 if cell.world == "hard" else 0.5
        return {"mae": {"ours": ours, "theirs": 1.0, "tied": 1.0}[cell.model]}

    study = recorded(tmp_path, scores, ["a", "b", "c", "hard"], ["ours", "theirs", "tied"], seeds=2)
    page = page_of(study)
    assert rows_of(page, "ranks")[:3] == [["ours", "1.50"], ["theirs", "2.25"], ["tied", "2.25"]]
    assert "ranks-clean-0" in [chart.name for chart in page.charts()]
    assert rows_of(page, "table-clean-0")[0][0] == "hard"
    assert results(evidence_of(study))["e/development/rank/clean/0/ours"].startswith("1.50")
