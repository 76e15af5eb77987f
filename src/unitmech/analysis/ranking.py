"""Methods in order of their score, for each arm, with intervals."""

from typing import Any

import numpy as np

from unitmech.evidence.gates.inference import t_interval
from unitmech.evidence.measurements import CellResult, Measurements
from unitmech.evidence.protocol.design import ALPHA
from unitmech.rows import Array
from unitmech.schema import Schema

BESIDE = {"rmse": ("mae", "coverage_90"), "accuracy": ("balanced_accuracy", "log_loss", "auc")}
"""The metrics that rank methods, for numbers and for classes, and those shown beside each."""


class Estimate(Schema):
    """A mean over splits, with its 95% interval."""

    mean: float
    low: float
    high: float


class Ranked(Schema):
    rank: int
    method: str
    score: Estimate
    behind_best: Estimate
    """How much worse its score is than the best method's, paired by split."""
    others: dict[str, float | None]
    """The means of other metrics. One that needs a law is None for a point prediction."""

    @property
    def is_tied(self) -> bool:
        return self.behind_best.low <= 0


class ArmRanking(Schema):
    corruption: str
    level: float
    metric: str
    """The one that gives the scores."""
    methods: list[Ranked]
    failed: dict[str, str]
    """Methods that failed on some split, with the cause. They are not ranked."""

    def as_json(self) -> dict[str, Any]:
        """Each method has every metric under the metric's own name."""
        arm = self.model_dump()
        for method in arm["methods"]:
            method |= {self.metric: method.pop("score")} | method.pop("others")
        return arm


def rank(measurements: Measurements) -> list[ArmRanking]:
    """For a run with one world, at least two seeds, and `classes` or both `point` and `law`."""
    (world,) = measurements.worlds.values()
    overlap = world.test / (world.train + world.validation)
    metric = "accuracy" if "classes" in measurements.design.metrics else "rmse"
    results = sorted(measurements.cells, key=lambda result: result.cell.seed)
    rankings = []
    for name, level in measurements.design.arms():
        cells = [
            each for each in results if (each.cell.corruption, each.cell.level) == (name, level)
        ]
        failed = {
            each.cell.model: each.note or "not finite"
            for each in cells
            if each.status != "ok" or not np.isfinite(each.metrics[metric])
        }
        methods = _ranked(
            [each for each in cells if each.cell.model not in failed], metric, overlap
        )
        rankings.append(
            ArmRanking(corruption=name, level=level, metric=metric, methods=methods, failed=failed)
        )
    return rankings


def estimate(
    values: Array, overlap: float, least: float = -np.inf, most: float = np.inf
) -> Estimate:
    """Nadeau and Bengio's interval. `overlap` is the ratio of test rows to the other rows.

    Splits of one table share rows, so a plain t-interval would shrink to nothing with more splits.
    """
    low, high = t_interval(values, ALPHA, overlap)
    return Estimate(mean=values.mean(), low=max(least, float(low)), high=min(most, float(high)))


def _ranked(cells: list[CellResult], metric: str, overlap: float) -> list[Ranked]:
    def values(method: str, column: str) -> Array:
        own = [each.metrics for each in cells if each.cell.model == method]
        return np.array([metrics[column] for metrics in own if column in metrics])

    sign, most = (-1, 1) if metric == "accuracy" else (1, np.inf)
    scores = {each.cell.model: values(each.cell.model, metric) for each in cells}
    order = sorted(scores, key=lambda method: (sign * scores[method].mean(), method))
    return [
        Ranked(
            rank=place,
            method=method,
            score=estimate(scores[method], overlap, 0, most),
            behind_best=estimate(sign * scores[method] - sign * scores[order[0]], overlap),
            others={
                column: found.mean() if len(found := values(method, column)) else None
                for column in BESIDE[metric]
            },
        )
        for place, method in enumerate(order, 1)
    ]
