"""What the estimators of effects share: reading a study's rows, and their warning."""

import warnings
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from unitmech.errors import InputError
from unitmech.estimators.arms import find_event
from unitmech.estimators.base import Estimator
from unitmech.estimators.validation import (
    as_labels,
    as_table,
    as_vector,
    as_weights,
    fit_encoder,
)
from unitmech.methods.inference import Estimates, TwoMeans
from unitmech.rows import Array, Rows


class EffectWarning(UserWarning):
    """Overlap, complete outcomes or finite moments fail, so some effects are less sure."""


class AverageInference(NamedTuple):
    """What EconML's tree interpreters read of a leaf. Arrays have one value for each treated arm.

    `std_point` is the deviation of the rows' own effects.
    """

    averages: list[TwoMeans | Estimates]
    std_point: Array
    unit: float = 1.0

    @property
    def mean_point(self) -> Array:
        return self.unit * np.array([average.value for average in self.averages])

    def conf_int_mean(self, *, alpha: float = 0.05) -> tuple[Array, Array]:
        low, high = self.unit * np.transpose([each.interval(alpha) for each in self.averages])
        return low, high


class CausalEstimator(Estimator):
    """After `fit`, `event_` is the word whose probability is meant, if the outcome is two words,
    and `cautions_` holds the sentences of any EffectWarning.
    """

    has_covariates_ = True
    has_controls_ = False
    _d_y: ClassVar[tuple[int, ...]] = ()
    """The shape of one row's outcome, which EconML's policy trees read."""

    def _read(
        self, Y: Any, query: Array, X: Any, W: Any, groups: Any, sample_weight: Any
    ) -> tuple[Rows, list[str]]:
        """The rows to fit, and the name of each encoded column of `X` and then of `W`."""
        count, known = len(query), {}
        evidence = self._fit_encoder(np.zeros((count, 1)) if X is None else X)
        encoders, tables = [self.encoder_], {"X": evidence}
        if W is not None:
            encoders.append(fit_encoder(controls := as_table(W, "W"), "W"))
            known["controls"] = tables["W"] = encoders[1].transform(controls)
        if groups is not None:
            tables["groups"] = groups = pd.factorize(as_labels(groups, "groups"))[0]
        for name, table in tables.items():
            if len(table) != count:
                raise InputError(
                    f"T has {count:,} values for {len(table):,} rows of {name}. Give one a row."
                )
        if sample_weight is not None:
            known["weight"] = as_weights(sample_weight, count)
        outcome, self.event_ = as_outcome(Y, "Y", count)
        self.has_covariates_, self.has_controls_ = X is not None, W is not None
        names = [encoder.columns[source] for encoder in encoders for source in encoder.sources]
        return Rows(evidence, query[:, None], outcome, known, unit=groups), names

    def _caution(self, cautions: list[str], lacks_variance: bool) -> None:
        extreme = (
            "A few extreme outcomes dominate, so the variance may not be finite and intervals can "
            "be too narrow. Check those rows, or estimate the effect on the logarithm or on the "
            "location."
        )
        self.cautions_ = cautions + [extreme] * lacks_variance
        for caution in self.cautions_:
            warnings.warn(caution, EffectWarning, stacklevel=3)

    def _evidence(self, X: Any, *treatments: Any) -> Array:
        """With no `X` all units are alike, and there is one for each of the `treatments` given."""
        check_is_fitted(self)
        if X is None and self.has_covariates_:
            raise InputError("X is None, but this model was fitted with covariates. Pass X.")
        alike = max([1, *map(np.size, treatments)])
        return self._encode(np.zeros((alike, 1)) if X is None else X)


def as_outcome(values: Any, name: str, rows: int) -> tuple[Array, Any]:
    """Numbers, and None; or for two words, 0 and 1, and the word that 1 stands for.

    A missing outcome is NaN.
    """
    labels, event = as_labels(values, name, gaps=True), None
    if len(labels) != rows:
        raise InputError(f"{name} has {len(labels)} values for {rows} rows. Give one a row.")
    if not (seen := labels.notna().to_numpy()).any():
        raise InputError(f"{name} is missing in every row. Choose another outcome.")
    labels, outcome = labels[seen], np.full(rows, np.nan)
    if labels.nunique() == 2 and all(isinstance(label, str) for label in labels.unique()):
        labels = labels == (event := find_event(labels))
    outcome[seen] = as_vector(labels, name)
    if outcome[seen].min() == outcome[seen].max():
        raise InputError(f"{name} is the same in every row. Choose an outcome that varies.")
    return outcome, event
