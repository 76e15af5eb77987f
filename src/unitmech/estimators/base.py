"""What the estimators share: encoding X, and saving."""

from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from unitmech.errors import InputError
from unitmech.estimators.validation import as_table, fit_encoder
from unitmech.rows import Array
from unitmech.tables.encoding import Encoder


class Estimator(BaseEstimator):
    """`fit` calls `_fit_encoder` once, and every later method calls `_encode`."""

    encoder_: Encoder
    _fitted_attribute: ClassVar[str] = "model_"
    """What `fit` sets once it has succeeded."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted estimator to one safetensors file. No pickle is involved."""
        # It imports every method, and a fit needs only its own.
        from unitmech.estimators import saving

        check_is_fitted(self)
        fitted = {name: value for name, value in vars(self).items() if name.endswith("_")}
        attributes = self.get_params(deep=False) | fitted
        saving.save(saving.Saved(type(self).__name__, attributes), Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that `save` wrote, in this version or an earlier one."""
        from unitmech.estimators import saving

        name, attributes = saving.load(Path(path))
        if name != cls.__name__:
            raise InputError(f"{path} holds a {name}, not a {cls.__name__}.")
        loaded = cls()
        loaded.__dict__.update(attributes)
        return loaded

    def _fit_encoder(self, X: Any) -> Array:
        """Learn how to encode `X`, and give it as a finite float matrix."""
        table = as_table(X)
        encoder = fit_encoder(table, "X")
        # A fit that is then refused must not leave the old model behind a new encoder.
        for stale in (self._fitted_attribute, "feature_names_in_"):
            self.__dict__.pop(stale, None)
        self.encoder_, self.n_features_in_ = encoder, len(encoder.columns)
        if isinstance(table, pd.DataFrame) and all(
            isinstance(label, str) for label in table.columns
        ):
            self.feature_names_in_ = np.array(encoder.columns, dtype=object)
        return encoder.transform(table)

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

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._fitted_attribute)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags
