"""Methods in order of their error, for each arm, with intervals."""

import numpy as np
from scipy import stats

from unitmech.evidence.measurements import CellResult, Measurements
from unitmech.rows import Array
from unitmech.schema import Schema


class Estimate(Schema):
    """A mean over splits, with its 95% interval."""

    mean: float
    low: float
    high: float


class Ranked(Schema):
    rank: int
    method: str
    rmse: Estimate
    behind_best: Estimate
    """Its RMSE less the best method's, paired by split."""
    mae: float
    coverage_90: float | None
    """How often its 90% interval held the clean outcome. None for a point prediction."""


class ArmRanking(Schema):
    corruption: str
    level: float
    methods: list[Ranked]
    failed: dict[str, str]
    """Methods that failed on some split, with the cause. They are not ranked."""


def rank(measurements: Measurements) -> list[ArmRanking]:
    """For a run with one world, at least two seeds, and the metrics `point` and `law`."""
    (world,) = measurements.worlds.values()
    overlap = world.test / (world.train + world.validation)
    results = sorted(measurements.cells, key=lambda result: result.cell.seed)
    rankings = []
    for arm in measurements.design.arms():
        cells = [each for each in results if (each.cell.corruption, each.cell.level) == arm]
        failed = {each.cell.model: each.note or "not finite" for each in cells if _failed(each)}
        methods = _ranked([each for each in cells if each.cell.model not in failed], overlap)
        rankings.append(ArmRanking(corruption=arm[0], level=arm[1], methods=methods, failed=failed))
    return rankings


def estimate(values: Array, overlap: float, least: float = -np.inf) -> Estimate:
    """Nadeau and Bengio's interval. `overlap` is the ratio of test rows to the other rows.

    Splits of one table share rows, so a plain t-interval would shrink to nothing with more splits.
    """
    mean, count = values.mean(), len(values)
    reach = stats.t.ppf(0.975, count - 1) * values.std(ddof=1) * np.sqrt(1 / count + overlap)
    return Estimate(mean=mean, low=max(least, mean - reach), high=mean + reach)


def _failed(result: CellResult) -> bool:
    return result.status != "ok" or not np.isfinite(result.metrics["rmse"])


def _ranked(cells: list[CellResult], overlap: float) -> list[Ranked]:
    def values(method: str, metric: str) -> Array:
        own = [each.metrics for each in cells if each.cell.model == method]
        return np.array([metrics[metric] for metrics in own if metric in metrics])

    errors = {each.cell.model: values(each.cell.model, "rmse") for each in cells}
    order = sorted(errors, key=lambda method: (errors[method].mean(), method))
    return [
        Ranked(
            rank=place,
            method=method,
            rmse=estimate(errors[method], overlap, least=0),
            behind_best=estimate(errors[method] - errors[order[0]], overlap),
            mae=values(method, "mae").mean(),
            coverage_90=held.mean() if len(held := values(method, "coverage_90")) else None,
        )
        for place, method in enumerate(order, 1)
    ]
