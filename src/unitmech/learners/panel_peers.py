"""Peers for panels. Each is tuned on the validation rows, and then fitted again with them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from unitmech.errors import CellError, InputError
from unitmech.laws import Law, Point, gaussian, stack
from unitmech.learners.base import Learner
from unitmech.methods.base import Prediction, Predictor, Task
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows


@dataclass(frozen=True)
class EventPredictor(Predictor):
    """For predictors that need each row's unit."""

    answer: Callable[[Rows], Law]

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        if grid is None:
            return Prediction(self.answer(rows))
        asked = (replace(rows, query=np.tile(query, (len(rows), 1))) for query in grid)
        return Prediction(self.answer(rows), stack([*map(self.answer, asked)]))


class LastValue(Learner):
    """A peer: a unit's last outcome carried forward, or the mean for a unit that has shown none."""

    def fit(self, task: Task) -> Predictor:
        seen = _pooled(task)

        def answer(rows: Rows) -> Law:
            return Point(np.nan_to_num(_history(seen, rows)[:, 0], nan=seen.y.mean()))

        return EventPredictor(answer)


class LinearMixedModel(Learner):
    """A peer: statsmodels' `MixedLM`, with a correlated random intercept and slope, by REML.

    Least squares on the validation rows decides whether the fixed effects also get the square of
    time, and its product with the evidence.
    """

    needs = {"statsmodels": "peers"}

    def fit(self, task: Task) -> Predictor:
        from scipy.linalg import qr
        from statsmodels.regression.mixed_linear_model import MixedLM

        seen = _pooled(task)
        effects = partial(_random_effects, Scaling.by_moments(seen.query))
        features = Scaling.by_moments(_features(seen))

        def design(rows: Rows, square: bool, crossed: bool) -> Array:
            plain, slope = features(_features(rows)), effects(rows)[:, -1:]
            products = plain[:, : rows.evidence.shape[1]] * slope
            return np.hstack([slope**0, plain, *[slope**2] * square, *[products] * crossed])

        def error(form: tuple[bool, ...]) -> float:
            weights = np.linalg.lstsq(design(task.train, *form), task.train.y)[0]
            return np.sum((design(task.validation, *form) @ weights - task.validation.y) ** 2)

        form = min(product((False, True), repeat=2), key=error)
        triangle, order = qr(design(seen, *form), mode="r", pivoting=True)
        kept = order[: np.sum(abs(triangle.diagonal()) > 1e-8 * abs(triangle[0, 0]))]
        model = MixedLM(seen.y, design(seen, *form)[:, kept], seen.unit, effects(seen))
        try:
            with warnings.catch_warnings(action="ignore"):
                fit = model.fit()
        except (np.linalg.LinAlgError, ValueError) as failure:
            raise CellError(f"MixedLM failed: {failure}") from None
        # Its own `random_effects` inverts their covariance, which a boundary fit leaves singular.
        residual, loadings, own = seen.y - model.exog @ fit.fe_params, effects(seen), {}
        for unit, index in model.row_indices.items():
            gram = fit.cov_re @ loadings[index].T @ loadings[index]
            gain = np.linalg.solve(gram + fit.scale * np.eye(len(gram)), fit.cov_re)
            own[unit] = gain @ (residual[index] @ loadings[index]), fit.scale * gain
        unseen = np.zeros(len(fit.cov_re)), fit.cov_re

        def answer(rows: Rows) -> Law:
            beliefs = (own.get(unit, unseen) for unit in np.asarray(rows.unit))
            (means, covariances), loadings = (
                map(np.array, zip(*beliefs, strict=True)),
                effects(rows),
            )
            centre = design(rows, *form)[:, kept] @ fit.fe_params + (means * loadings).sum(1)
            variance = np.einsum("na,nab,nb->n", loadings, covariances, loadings) + fit.scale
            return gaussian(centre, np.sqrt(variance))

        return EventPredictor(answer)


class _Boosting(Learner):
    leaves: tuple[PositiveInt, ...] = (4, 16)
    """The sizes of tree to try. Early stopping sets the number of trees."""
    learning_rate: PositiveFloat = 0.1
    rounds: PositiveInt = 1000
    patience: PositiveInt = 20

    def _tuned(self, task: Task, boost: Callable[[dict[str, Any], int, bool], Any]) -> Any:
        """`boost` takes parameters, rounds, and whether to stop early on the validation rows."""
        if not len(task.validation):
            raise InputError("this peer is tuned on validation rows, and this world has none.")
        shared = {
            "learning_rate": self.learning_rate,
            "min_data_in_leaf": int(np.clip(len(task.train) // 50, 3, 20)),
            "metric": "l2",
            "seed": task.seed % 2**31,
            "num_threads": 1,
            "verbose": -1,
        }
        grid = [shared | {"num_leaves": leaves} for leaves in self.leaves]
        trials = [(boost(parameters, self.rounds, True), parameters) for parameters in grid]
        best, parameters = min(trials, key=lambda trial: trial[0].best_score["valid_0"]["l2"])
        return boost(parameters, best.best_iteration, False)


class GPBoost(_Boosting):
    """A peer: GPBoost's trees, with a random intercept and slope for each unit."""

    needs = {"gpboost": "peers"}

    def fit(self, task: Task) -> Predictor:
        import gpboost

        seen = _pooled(task)
        outcome, query = Scaling.by_moments(seen.y), Scaling.by_moments(seen.query)

        def grouping(rows: Rows, suffix: str = "") -> dict[str, Any]:
            slopes = _random_effects(query, rows)[:, 1:]
            given = {
                "group_data": rows.unit,
                "group_rand_coef_data": slopes if slopes.size else None,
            }
            return {name + suffix: values for name, values in given.items()}

        def boost(parameters: dict[str, Any], rounds: int, early: bool) -> Any:
            rows, stopping = task.train if early else seen, {}
            effects = gpboost.GPModel(
                **grouping(rows),
                ind_effect_group_rand_coef=[1] if _sloped(rows) else None,
                num_parallel_threads=1,
                # Each unit's block is tiny, so this is faster than the iterative default.
                matrix_inversion_method="cholesky",
            )
            data = gpboost.Dataset(_features(rows), outcome(rows.y))
            if early:
                effects.set_prediction_data(**grouping(task.validation, "_pred"))
                held_out = data.create_valid(_features(task.validation), outcome(task.validation.y))
                stopping = {"valid_sets": held_out, "early_stopping_rounds": self.patience}
            return gpboost.train(parameters, data, rounds, effects, verbose_eval=False, **stopping)

        booster = self._tuned(task, boost)

        def answer(rows: Rows) -> Law:
            found = booster.predict(_features(rows), predict_var=True, **grouping(rows, "_pred"))
            law = gaussian(found["response_mean"], np.sqrt(found["response_var"]))
            return law.affine(outcome.centre, outcome.spread)

        return EventPredictor(answer)


class HistoryBoosting(_Boosting):
    """A peer: LightGBM on a row's columns and on summaries of its unit's history.

    Each training unit shows as many events as a validation unit typically has, and its later ones
    are the examples.
    """

    learning_rate: PositiveFloat = 0.05

    def fit(self, task: Task) -> Predictor:
        import lightgbm

        seen = _pooled(task)

        def table(history: Rows, rows: Rows) -> Array:
            return np.hstack([_features(rows), _history(history, rows)])

        def boost(parameters: dict[str, Any], rounds: int, early: bool) -> Any:
            rows, held_out = task.train if early else seen, task.validation
            first = _positions(rows) < np.median(_history(task.train, held_out)[:, -1])
            later = rows.take(~first)
            data = lightgbm.Dataset(table(rows.take(first), later), later.y)
            if not early:
                return lightgbm.train(parameters, data, rounds)
            valid = data.create_valid(table(rows, held_out), held_out.y)
            stop = lightgbm.early_stopping(self.patience, verbose=False)
            return lightgbm.train(parameters, data, rounds, [valid], callbacks=[stop])

        booster = self._tuned(task, boost)
        return EventPredictor(lambda rows: Point(booster.predict(table(seen, rows))))


def _pooled(task: Task) -> Rows:
    if task.train.unit is None:
        raise InputError("these rows name no units. Use a panel world, or another learner.")
    return task.train.join(task.validation)


def _features(rows: Rows) -> Array:
    return np.hstack([rows.evidence, rows.query])


def _sloped(rows: Rows) -> bool:
    return "time" in rows.known or rows.query.shape[1] == 1


def _random_effects(scaling: Scaling, rows: Rows) -> Array:
    """Ones, and time. With no time, the query if it is one column."""
    return np.hstack([np.ones((len(rows), 1)), scaling(rows.query)[:, : int(_sloped(rows))]])


def _frame(rows: Rows) -> Any:
    """In the order of time, if there is one. `at` is the query's first column."""
    import pandas as pd

    at = rows.query[:, 0] if rows.query.shape[1] else 0.0
    frame = pd.DataFrame({"unit": rows.unit, "y": rows.y, "at": at})
    return frame.sort_values("at", kind="stable") if "time" in rows.known else frame


def _positions(rows: Rows) -> Array:
    return _frame(rows).groupby("unit").cumcount().sort_index().to_numpy()


def _history(seen: Rows, rows: Rows) -> Array:
    """Summaries of each row's unit: its last outcome comes first, and its count of events last."""
    frame = _frame(seen)
    centred = frame["at"] - frame.groupby("unit")["at"].transform("mean")
    units = frame.assign(cross=centred * frame["y"], square=centred**2).groupby("unit")
    summary = units["y"].agg(["last", "first", "mean", "median", "std"])
    summary["slope"] = units["cross"].sum() / units["square"].sum().where(lambda total: total > 0)
    summary["since"], summary["count"] = units["at"].last(), units.size()
    summary = summary.reindex(rows.unit).fillna({"count": 0})
    summary["since"] = rows.query[:, :1].sum(1) - summary["since"]
    return summary.to_numpy()
