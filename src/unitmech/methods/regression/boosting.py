"""Gradient-boosted trees, one model a fold. They follow the steps that a kernel can only blur."""

from dataclasses import dataclass
from functools import cached_property

import lightgbm
import numpy as np

from unitmech.methods.parallel import map_chunks
from unitmech.methods.regression.settings import SHORT
from unitmech.rows import Array

WIDE = 30
"""Beyond so many columns, each tree sees ever less of them."""
NARROW = 4
"""Up to here each tree sees every column, or none could learn how three of them interact."""
_ALWAYS: dict[str, float] = {
    "bin_construct_sample_cnt": 10_000,
    "min_data_in_bin": 1,
    "deterministic": True,
    "force_row_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}
_SHORT_TABLE = {
    "num_iterations": 400,
    "early_stopping_round": 30,
    "learning_rate": 0.15,
    "min_data_in_leaf": 1,
    "lambda_l2": 1,
    "feature_fraction_bynode": 0.6,
}
_LONG_TABLE = {
    "num_iterations": 150,
    "early_stopping_round": 10,
    "learning_rate": 0.2,
    "min_data_in_leaf": 5,
    "lambda_l2": 2,
    "feature_fraction": 0.6,
}


@dataclass(frozen=True)
class BoostedTrees:
    """`models` are in LightGBM's text format. They read the features' ranks."""

    models: tuple[str, ...]

    @cached_property
    def _boosters(self) -> list[lightgbm.Booster]:
        return [lightgbm.Booster(model_str=model) for model in self.models]

    def mean(self, features: Array) -> Array:
        boosters = self._boosters

        def answer(chunk: Array) -> list[Array]:
            return [np.mean([_predict(booster, chunk) for booster in boosters], axis=0)]

        return map_chunks(answer, features)[0]


def folds_for(rows: int) -> int:
    """Each model misses a fold, which costs most where rows are few."""
    return 8 if rows < SHORT / 2 else 5 if rows < SHORT else 3


def boost(
    features: Array, outcome: Array, weight: Array, held: Array, seed: int
) -> tuple[str, Array]:
    """A model that stops early on the rows marked `held`, and its predictions of them."""
    own: dict[str, float] = {
        "num_leaves": int(np.clip(len(outcome) // 200, 16, 48)),
        "seed": seed % 2**31,
    }
    settings = _ALWAYS | (_SHORT_TABLE if len(outcome) < SHORT else _LONG_TABLE) | own
    if (columns := features.shape[1] // 2) > WIDE:
        settings["feature_fraction"] = (WIDE / columns) ** 0.5 / 2
    elif columns <= NARROW:
        settings["feature_fraction"] = 1
    training, validation = (
        lightgbm.Dataset(_ranks(features[part]), outcome[part], weight=weight[part])
        for part in (~held, held)
    )
    booster = lightgbm.train(
        settings, training, valid_sets=[validation], keep_training_booster=True
    )
    return booster.model_to_string(), _predict(booster, features[held])


def _ranks(features: Array) -> Array:
    return np.ascontiguousarray(np.hsplit(features, 2)[1])


def _predict(booster: lightgbm.Booster, features: Array) -> Array:
    return np.asarray(booster.predict(_ranks(features), num_threads=1))
