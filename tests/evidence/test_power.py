from types import SimpleNamespace

import numpy as np
import pytest
from evidence.test_validity import CHECK, PAIRED, TABLE, design_of, found_in, noisy, rate, tables
from scipy import stats

from unitmech.evidence.power import Effects, confirmation_rate, estimate_power
from unitmech.evidence.wording import describe_power


def power(design, value, development=None):
    earlier = development or design
    cells = found_in(earlier, value).cells
    run = SimpleNamespace(id="run", record=SimpleNamespace(design=earlier), cells=lambda: cells)
    return estimate_power(design, [run])


def standardised(count, mean, spread):
    drawn = np.random.default_rng(0).normal(size=count)
    return mean + spread * (drawn - drawn.mean()) / drawn.std(ddof=1)


@pytest.mark.parametrize("prefix", ["t", "other"], ids=["same tables", "other tables"])
def test_each_gate_of_a_claim_has_its_own_power(prefix):
    def three(prefix):
        worlds = {f"{prefix}{index}": TABLE for index in range(3)}
        return design_of(*(PAIRED | {"world": name} for name in worlds), worlds=worlds)

    value = noisy(a=lambda cell: 1.1 if cell.world.endswith("1") else 0.8)
    found = power(three("t"), value, three(prefix))
    assert [own.power for own in found] == [1, 0, 1]
    assert found[1].effect < 0 and found[1].seeds_needed is None
    assert "Gate 2 of helps. Power: 0%" in describe_power(three("t"), found)[1]


def test_a_gate_that_development_left_out_borrows_no_other_tables_power():
    design = design_of(*(PAIRED | {"world": name} for name in tables(2)), worlds=tables(2))
    found = power(design, noisy(a=0.8), design_of(PAIRED, worlds=tables(1)))
    assert [own.power for own in found] == [1, None]


@pytest.mark.parametrize("gate", [PAIRED, CHECK | {"high": 1}])
def test_the_plan_agrees_with_the_gate_on_fresh_draws(gate):
    shape = np.exp if gate is PAIRED else lambda losses: 1 + losses
    seen, design = shape(standardised(10, -0.05, 0.05)), design_of(gate)
    (found,) = power(design, lambda cell: seen[cell.seed] if cell.model == "a" else 1.0)
    noise = np.random.default_rng(1).normal(0, 0.05, (20_000, 10))
    assert found.power == pytest.approx(rate(design, shape(noise - 0.05)), abs=0.025)
    assert found.false_rate == pytest.approx(rate(design, shape(noise)), abs=0.003)


def test_hundreds_of_seeds_are_searched_and_uncertainty_asks_for_more():
    seen = standardised(400, 0.2, 1) / 10
    design = design_of(CHECK | {"low": 1}, seeds=400)
    (found,) = power(design, lambda cell: 1 + seen[cell.seed])
    normal_theory = ((stats.norm.ppf(0.95) + stats.norm.ppf(0.8)) / 0.2) ** 2
    assert found.seeds_needed == pytest.approx(normal_theory, rel=0.15)
    assert found.seeds_assured > found.seeds_needed and found.assurance < found.power
    assert found.effect_low < found.effect < found.effect_high


def test_the_power_of_a_rate_is_binomial():
    design = design_of(CHECK | {"metric": "coverage_90", "low": 0.9}, seeds=100)
    (found,) = power(design, lambda cell: float(cell.seed >= 4))
    least = stats.binom.isf(0.05, 100, 0.9)
    assert found.power == pytest.approx(stats.binom.sf(least, 100, 0.96), abs=0.025)


def test_a_data_set_gate_has_power_on_the_same_tables_and_on_others():
    gate = PAIRED | {"kind": "dataset"}
    design, others = (design_of(gate, worlds=tables(count), seeds=5) for count in (8, 6))
    mixed = noisy(a=lambda cell: 1.2 if cell.world < "t3" else 0.8)
    assert [power(design, value)[0].power for value in (noisy(a=0.8), mixed)] == [1, 0]
    (found,) = power(design, mixed, others)
    assert found.power == pytest.approx(stats.binom.sf(6, 8, 0.5), abs=0.02)
    assert found.false_rate == pytest.approx(stats.binom.sf(6, 8, 0.5), abs=0.005)


def test_allowing_for_skewness_costs_some_power():
    old, new = (confirmation_rate(Effects(0.05, 0.0593), 10, version=v) for v in (1, 2))
    assert 0.2 < new < old
