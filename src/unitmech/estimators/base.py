"""What the estimators share: encoding X, and saving."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from unitmech.errors import InputError
from unitmech.estimators import saving
from unitmech.estimators.inputs import as_table
from unitmech.rows import Array
from unitmech.tables.encoding import Encoder


class Estimator(BaseEstimator):
    """`fit` calls `_fit_encoder` once, and every later method calls `_encode`."""

    encoder_: Encoder

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted estimator to one safetensors file. No pickle is involved."""
        check_is_fitted(self)
        saving.save(self, Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        loaded = saving.load(Path(path))
        if not isinstance(loaded, cls):
            raise InputError(f"{path} holds a {type(loaded).__name__}, not a {cls.__name__}.")
        return loaded

    def _fit_encoder(self, X: Any) -> Array:
        """Learn how to encode `X`, and give it as a finite float matrix."""
        table = as_table(X)
        encoder = Encoder.fit(table)
        if not encoder.names:
            raise InputError(
                "no column of X has a value that recurs, so there is nothing to learn."
            )
        matrix = encoder.transform(table)
        self.encoder_, self.n_features_in_ = encoder, len(encoder.columns)
        self.__dict__.pop("feature_names_in_", None)
        if encoder.named:
            self.feature_names_in_ = np.array(encoder.columns, dtype=object)
        return matrix

    def _encode(self, X: Any) -> Array:
        check_is_fitted(self)
        table = as_table(X)
        by_name = self.encoder_.named and isinstance(table, pd.DataFrame)
        if not by_name and table.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return self.encoder_.transform(table)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
