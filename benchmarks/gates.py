"""How often each gate confirms: under true nulls, under true effects, and as `plan` predicts.

python benchmarks/gates.py [--runs 20000] [--tables 2000]     the manual's tables
python benchmarks/gates.py --cells 100000                     the time of gating that many cells
"""

import argparse
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy.stats import gmean

from unitmech.evidence.gates import GATE_VERSION, judge_cells
from unitmech.evidence.gates.kinds import Rules, gate_statistics
from unitmech.evidence.measurements import CellResult
from unitmech.evidence.power import estimate_power
from unitmech.evidence.protocol.gates import CheckGate, DatasetGate, LogEffectGate
from unitmech.evidence.protocol.loading import resolve

COUNTS = (3, 6, 10, 20, 50)
ROWS = (150, 1000, 5000)
SPREAD = 0.05
TEST_SHARE = 0.2

_ALL = {"claim": "c", "metric": "median_error", "candidate": "a", "corruption": "clean", "level": 0}
_PAIRED, _CHECK = _ALL | {"baseline": "b", "world": "w"}, _ALL | {"worlds": ["w"], "high": 1}
LOG_EFFECT, RATIO = LogEffectGate(**_PAIRED), CheckGate(**_CHECK, against=["b"])
MEAN, DATASET = CheckGate(**_CHECK), DatasetGate(**_ALL, baseline="b", worlds=["w"])
MEDIAN, GEOMETRIC = (CheckGate(**_CHECK, aggregate=a) for a in ("median", "geometric_mean"))

# Each has mean 0 and variance 1. A long tail of losses is the side that misleads.
LAWS = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "exponential": lambda rng, shape: rng.exponential(size=shape) - 1,
    "lognormal": lambda rng, shape: (rng.lognormal(size=shape) - np.exp(0.5)) / 2.161,
    "t, 3 df": lambda rng, shape: rng.standard_t(3, shape) / np.sqrt(3),
}


def rate(gate, own, rival=1.0, version=GATE_VERSION, overlap=0.0):
    """`own` and `rival` are errors, shaped (runs, units)."""
    pairs = np.stack(np.broadcast_arrays(own, rival), axis=1)[:, :, None, None]
    values = pairs.swapaxes(-1, -2) if gate.unit == "dataset" else pairs
    with np.errstate(all="ignore"):
        return gate_statistics(gate, values, Rules(version, overlap=overlap)).held.mean()


def simulated(rng, runs, effect=0.0):
    """For each gate, a function of the law and the count. `effect` is in standard deviations."""

    def losses(law, count, centre=np.mean):
        drawn = LAWS[law](rng, (runs, count))
        return SPREAD * (drawn - (np.median(drawn) if centre is np.median else 0) - effect)

    def ratio(law, count):
        size = rng.lognormal(sigma=0.5, size=(runs, count))
        return rate(RATIO, size * (1 + losses(law, count)), size)

    within = LogEffectGate(**_PAIRED, margin=0.5, equivalence=True)
    return {
        "`log_effect`": lambda *at: rate(LOG_EFFECT, np.exp(losses(*at))),
        "`log_effect` with a margin": lambda *at: rate(within, 1.5 * np.exp(losses(*at))),
        "`dataset`": lambda *at: rate(DATASET, 1 + losses(*at, np.median)),
        "`check` of a mean": lambda *at: rate(MEAN, 1 + losses(*at)),
        "`check` of a ratio of means": ratio,
        "`check` of a geometric mean": lambda *at: rate(GEOMETRIC, np.exp(losses(*at))),
        "`check` of a median": lambda *at: rate(MEDIAN, 1 + losses(*at, np.median)),
        "`log_effect`, version 1": lambda *at: rate(LOG_EFFECT, np.exp(losses(*at)), version=1),
    }


def coverage(rng, runs, count, rows):
    covered = rng.binomial(rows, 0.9, (runs, count)) / rows
    # Seeds that all give one share strictly between 0 and 1 are one replicate, which has no bound.
    covered[(np.ptp(covered, axis=1) == 0) & (covered[:, 0] % 1 > 0)] = np.nan
    return rate(CheckGate(**_ALL, worlds=["w"], low=0.9), covered)


def fitted_errors(features, outcome, tested):
    """Least squares, fitted to each table on each split, and its test RMSE: (tables, splits)."""
    columns = np.dstack([np.ones_like(outcome), features, outcome])
    tables, rows, width = columns.shape
    products = (columns[..., :, None] * columns[..., None, :]).reshape(tables, rows, -1)
    test = (tested @ products).reshape(tables, -1, width, width)
    train = products.sum(1).reshape(tables, 1, width, width) - test
    slopes = np.linalg.solve(train[..., :-1, :-1], train[..., :-1, -1:])
    weights = np.concatenate([slopes, -np.ones_like(slopes[..., :1, :])], axis=-2)
    return np.sqrt((weights.swapaxes(-1, -2) @ test @ weights)[..., 0, 0] / tested[0].sum())


def fitted_pairs(rng, tables, tested):
    """Pairs of learners whose expected errors are equal, but for the last."""
    rows = tested.shape[1]
    x, noise = rng.standard_normal((tables, rows, 2)), rng.standard_normal((tables, rows))

    def one_each(features, outcome):
        return [fitted_errors(features[..., [column]], outcome, tested) for column in (0, 1)]

    # At this slope, what least squares gains over the mean is what estimating it costs.
    weak = noise + x[..., 0] / np.sqrt(rows - tested[0].sum() - 3)
    nested = [fitted_errors(x[..., :width], weak, tested) for width in (1, 0)]
    return {
        "normal": one_each(x, x.sum(-1) + noise),
        "skewed": one_each(np.exp(x), np.exp(x).sum(-1) + noise),
        "heavy-tailed": one_each(x, x.sum(-1) + rng.standard_t(3, noise.shape)),
        "line against mean": nested,
        "mean against line": nested[::-1],
        "true": one_each(x, x[..., 0] + noise),
    }


def resplit_errors(rng, tables, rows):
    tested = np.array(
        [rng.permutation(rows) < TEST_SHARE * rows for _ in range(max(COUNTS))], float
    )
    batch = max(1, 200_000 // rows)
    parts = [fitted_pairs(rng, min(batch, tables - at), tested) for at in range(0, tables, batch)]
    return {name: np.concatenate([part[name] for part in parts], axis=1) for name in parts[0]}


def resplit_rates(rng, errors, count):
    """A check's bound is the rival's true value.

    The data-set gate takes `count` of the tables, and its null is a median gap of zero.
    """
    own, rival = errors[..., :count]
    gaps = np.median(errors[0] - errors[1], axis=-1)
    chosen = rng.integers(len(own), size=own.shape)
    overlap = TEST_SHARE / (1 - TEST_SHARE)
    return {
        "`log_effect`": rate(LOG_EFFECT, own, rival, overlap=overlap),
        "`check` of a ratio of means": rate(RATIO, own, rival, overlap=overlap),
        "`check` of a mean": rate(MEAN, own / errors[1].mean(), overlap=overlap),
        "`check` of a geometric mean": rate(
            GEOMETRIC, own / gmean(errors[1], None), overlap=overlap
        ),
        "`check` of a median": rate(MEDIAN, own / np.median(errors[1]), overlap=overlap),
        "`dataset`": rate(DATASET, gaps[chosen], np.median(gaps)),
        "`log_effect`, version 1": rate(LOG_EFFECT, own, rival, version=1),
    }


def design_of(gate, seeds, worlds=1):
    raw = {
        "worlds": {f"w{index or ''}": {"use": "bilinear"} for index in range(worlds)},
        "learners": {"a": {"use": "direct"}, "b": {"use": "direct"}},
        "gates": [gate.model_dump(exclude={"worlds"})],
        "tiers": {"confirmatory": {"seeds": {"first": 0, "count": seeds}}},
    }
    return resolve(raw, Path(), "p", "e", "confirmatory", "")


def cells_of(design, own):
    """`own` holds the candidate's error at each seed, and the rival's is 1."""
    return [
        CellResult(
            cell=c, status="ok", metrics={"median_error": own[c.seed] if c.model == "a" else 1}
        )
        for c in design.cells()
    ]


def planned(rng, gate, count):
    """What `plan` says after a development run with an effect of one standard deviation."""
    drawn = rng.standard_normal(10)
    losses = SPREAD * ((drawn - drawn.mean()) / drawn.std(ddof=1) - 1)
    design = design_of(gate, 10)
    cells = cells_of(design, np.exp(losses) if gate.takes_logs else 1 + losses)
    run = SimpleNamespace(id="", record=SimpleNamespace(design=design), cells=lambda: cells)
    return estimate_power(design_of(gate, count), [run])[0]


def table(title, rows):
    """Each row has a rate for each count, or several, which share a cell."""
    print(f"\n{title}\n\n| | {' | '.join(map(str, COUNTS))} |\n{'|---' * (1 + len(COUNTS))}|")
    for label, rates in rows.items():
        cells = (" / ".join(f"{100 * one:.1f}" for one in np.atleast_1d(own)) for own in rates)
        print(f"| {label} | {' | '.join(cells)} |")


def rates(runs, tables):
    rng = np.random.default_rng(0)
    null, true = simulated(rng, runs), simulated(rng, runs, effect=1.0)
    rows = {gate: [[null[gate](law, n) for law in LAWS] for n in COUNTS] for gate in null}
    rows["`check` of coverage"] = [
        [coverage(rng, runs, n, m) for m in (1, 12, 200)] for n in COUNTS
    ]
    table(f"False confirmations (%), by {' / '.join(LAWS)}; coverage of 1 / 12 / 200 rows", rows)

    worst, power = [], {gate: [true[gate]("normal", n) for n in COUNTS] for gate in true}
    for size in ROWS:
        errors = resplit_errors(rng, tables, size)
        found = {name: [resplit_rates(rng, own, n) for n in COUNTS] for name, own in errors.items()}
        better = found.pop("true")
        worst.append([[[*at.values()] for at in own] for own in found.values()])
        for gate in ("`log_effect`", "`check` of a ratio of means") if size == ROWS[0] else ():
            power[f"{gate}, on resplits of {size} rows"] = [at[gate] for at in better]
    rows = dict(zip(better[0], np.max(worst, axis=1).T, strict=True))
    table(f"False confirmations (%) on resplits of {' / '.join(map(str, ROWS))} rows", rows)
    table("Power (%)", power)

    rows = {}
    for name, gate in (("`log_effect`", LOG_EFFECT), ("`check` of a mean", MEAN)):
        said = [planned(rng, gate, count) for count in COUNTS]
        rows[name] = [(each.false_rate, each.power) for each in said]
    table("As `plan` gives them (%): false confirmations / power", rows)


def scaling(cells):
    for gate, worlds in ((LOG_EFFECT, 1), (RATIO, 1), (DATASET, 100)):
        for size in (cells // 10, cells):
            design = design_of(gate, max(1, size // (2 * worlds)), worlds)
            found = cells_of(design, np.random.default_rng(0).lognormal(size=len(design.seeds)))
            start = time.process_time()
            judge_cells(design, found)
            print(f"{gate.kind}, {len(found):,} cells: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20_000)
    parser.add_argument("--tables", type=int, default=2_000)
    parser.add_argument("--cells", type=int)
    given = parser.parse_args()
    if given.cells:
        scaling(given.cells)
    else:
        rates(given.runs, given.tables)
