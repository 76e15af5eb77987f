"""Regression that resists bad labels, with scikit-learn's interface."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from unitmech.errors import InputError
from unitmech.estimators.base import Estimator
from unitmech.estimators.validation import (
    RandomState,
    as_query,
    as_seed,
    as_table,
    as_vector,
    as_weights,
    check_aligned,
    fit_encoder,
)
from unitmech.laws import Law
from unitmech.laws.beliefs import Belief
from unitmech.methods.regression.fit import Progress, fit_regressor
from unitmech.methods.regression.outcome_law import Summary
from unitmech.methods.regression.settings import RegressorSettings
from unitmech.rows import Array, Rows
from unitmech.schema import validate
from unitmech.tables.encoding import Encoder


class UnitRegressor(RegressorMixin, Estimator):
    """Regression for any numeric outcome, of which some labels may be wrong.

    A Gaussian process and boosted trees predict, unit networks learn the spread, and the outcome's
    law is learned from held-out errors. `X` may hold text, dates and gaps, and needs no scaling.
    Predictions and intervals are for outcomes that are recorded correctly.

    Parameters
    ----------
    abduction : the family of each member's belief about a unit.
    mean_model : what predicts: the stack of the process and the trees, or one part alone.
    trust_labels : take every training label as correct.
    members : how many networks. Each holds out one fold of the rows.
    coordinates : the size of each member's belief.
    hidden : the widths of the encoder's layers. None follows the number of rows.
    epochs : the networks' passes over the rows. None follows the number of rows.
    learning_rate : where the cosine schedule starts.
    random_state : a whole number makes the fit repeatable.

    Attributes
    ----------
    bad_label_share_ : the estimated share of training labels that are mislinked or gross errors.
    bad_label_probability_ : each training row's probability of being one; NaN at a weight of zero.
    """

    _fitted_attribute = "regressor_"

    def __init__(
        self,
        *,
        abduction: Literal["point", "gaussian", "cauchy"] = "gaussian",
        mean_model: Literal["stack", "process", "trees", "network"] = "stack",
        trust_labels: bool = False,
        members: int = 5,
        coordinates: int = 4,
        hidden: tuple[int, ...] | None = None,
        epochs: int | None = None,
        learning_rate: float = 0.01,
        random_state: RandomState = None,
    ) -> None:
        self.abduction = abduction
        self.mean_model = mean_model
        self.trust_labels = trust_labels
        self.members = members
        self.coordinates = coordinates
        self.hidden = hidden
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: Any = None,
        *,
        query: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """With a `query`, `X` is evidence alone, and the prediction is linear in the query.

        `progress` is called with a few words as each step starts.
        """
        params = self.get_params()
        seed = as_seed(params.pop("random_state"))
        settings = validate(RegressorSettings, params, type(self).__name__)
        check_aligned(X=X, y=y, sample_weight=sample_weight, query=query)
        table = as_table(X)
        outcome = as_vector(y, "y", len(table))
        weight = as_weights(sample_weight, len(table))
        kept = np.flatnonzero(weight)
        query_encoder, asked = _fit_query(query, len(table), kept)
        rows = Rows(self._fit_encoder(table.take(kept, axis=0)), asked, outcome[kept])
        # The number of BLAS threads would change the last bits.
        with threadpool_limits(1, "blas"):
            regressor = fit_regressor(settings, rows, weight[kept], seed, progress)
        self.regressor_, self.query_encoder_ = regressor, query_encoder
        self.bad_label_share_ = regressor.bad_share
        self.bad_label_probability_ = np.full(len(table), np.nan)
        self.bad_label_probability_[kept] = regressor.bad
        return self

    def predict_dist(self, X: Any, *, query: Any = None) -> Law:
        """Each row's predictive law."""
        check_aligned(X=X, query=query)
        evidence = self._encode(X)
        if query is None and self.query_encoder_ is not None:
            raise InputError("this model was fitted with a query. Pass `query=` here too.")
        if query is None:
            return self.regressor_.factual(evidence, evidence)
        return self._abduct(evidence).respond(query)

    def predict(self, X: Any, *, query: Any = None) -> Array:
        """The mean of each row's law."""
        return self.predict_dist(X, query=query).mean().copy()

    def held_out_dist(self) -> Law:
        """The law of each training row of positive weight, by the models that left it out."""
        check_is_fitted(self)
        if self.regressor_.held_out is None:
            raise InputError("this model was saved without its held-out laws. Fit it again.")
        return self.regressor_.mechanism.law(Summary(*self.regressor_.held_out))

    def predict_interval(
        self, X: Any, coverage: float = 0.9, *, query: Any = None
    ) -> tuple[Array, Array]:
        """The low and high ends of each row's central interval."""
        return self.predict_dist(X, query=query).interval(coverage)

    def predict_quantiles(self, X: Any, quantiles: ArrayLike, *, query: Any = None) -> Array:
        """Shaped (rows, quantiles), or (rows,) for a single number."""
        levels = np.asarray(quantiles)[..., None]
        return np.moveaxis(self.predict_dist(X, query=query).quantile(levels), -1, 0)

    def abduct(self, X: Any) -> Belief:
        """Beliefs about the rows' units, which can then answer any query."""
        return self._abduct(self._encode(X))

    def local_slopes(self, X: Any) -> pd.DataFrame:
        """How each row's prediction changes with each encoded query column, its belief held fixed.

        Without a separate query these are implied by the model, and are not causal effects.
        """
        evidence, index = self._encode(X), X.index if isinstance(X, pd.DataFrame) else None
        names = (self.query_encoder_ or self.encoder_).names
        query = evidence if self.query_encoder_ is None else None
        return pd.DataFrame(self.regressor_.slopes(evidence, query), index, names)

    def _abduct(self, evidence: Array) -> Belief:
        basis = partial(_encode_query, self.query_encoder_ or self.encoder_)
        return replace(self.regressor_.abduct(evidence), basis=basis)


def _encode_query(encoder: Encoder, query: Any, units: int) -> Array:
    encoded = encoder.transform(as_query(query, len(encoder.columns)))
    if len(encoded) not in (1, units):
        raise InputError(
            f"there are {len(encoded)} queries for {units} units. Give one a unit, or one for all."
        )
    return np.broadcast_to(encoded, (units, encoded.shape[1]))


def _fit_query(query: Any, rows: int, kept: Array) -> tuple[Encoder | None, Array]:
    """The query's encoder, and its `kept` rows encoded. No query is a matrix with no columns."""
    if query is None:
        return None, np.empty((len(kept), 0))
    query = as_query(query.to_frame() if isinstance(query, pd.Series) else query)
    if len(query) != rows:
        raise InputError(f"the query has {len(query)} rows, but X has {rows}. Give one a row.")
    query = query.take(kept, axis=0)
    encoder = fit_encoder(query, "the query")
    asked = encoder.transform(query)
    if not np.ptp(asked, axis=0).any():
        raise InputError("the query never varies, so no response to it can be learned.")
    return encoder, asked
