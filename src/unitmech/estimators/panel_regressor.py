"""Prediction for units that have several events, with scikit-learn's interface."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from unitmech.errors import InputError, suggest
from unitmech.estimators.base import Estimator
from unitmech.estimators.validation import (
    MAX_COLUMNS,
    RandomState,
    as_seed,
    as_table,
    as_vector,
    check_aligned,
)
from unitmech.laws import Law
from unitmech.laws.beliefs import Bounds, FittedBelief
from unitmech.methods.panel.fit import fit_panel
from unitmech.methods.panel.model import UnitStates
from unitmech.methods.panel.settings import PanelSettings
from unitmech.rows import Array, Rows
from unitmech.schema import validate
from unitmech.tables.features import spell
from unitmech.tables.panels import PanelEncoder

History = tuple[Any, ArrayLike]
"""Some events, as their `X` and their `y`."""


class PanelRegressor(RegressorMixin, Estimator):
    """Predicts a unit's events from its evidence and from its other events.

    Columns of `X` that are constant within units are evidence, and the others are the query. They
    may hold text, dates and gaps. Predictions and intervals are for outcomes that are recorded
    correctly.

    Parameters
    ----------
    unit : the column that says whose each row is: its name, or its position in an array.
    time : the column of numbers or dates that orders a unit's events, if there is one.
    linear : fit a plain linear mixed model, with no splines, shrinkage or network.
    networks : let networks correct the mixed model, where held-out units show a gain.
    serial_correlation : let events that are near in time share noise.
    trust_labels : take every outcome as correct, and every law as Gaussian in the fit.
    small_sample_correction : with few units, prefer fewer random effects and widen the intervals.
    coordinates : the size of a unit's state.
    hidden : the widths of the networks' layers.
    epochs : passes over the units. None follows the size of the panel.
    random_state : a whole number makes the fit repeatable.

    Attributes
    ----------
    event_share_ : the share of the variance left by evidence and query that is event noise, as
        `estimate`, with the `low` and `high` ends of its 95% interval.
    bad_label_share_ : the estimated share of outcomes that are gross errors or mislinked.
    network_weight_ : how much of the networks' correction is kept. At 0 the model is linear.
    outcome_name_ : the name of `y`, if it has one.
    evidence_columns_, query_columns_ : how the columns were divided.
    """

    def __init__(
        self,
        *,
        unit: str | int = "unit",
        time: str | int | None = None,
        linear: bool = False,
        networks: bool = True,
        serial_correlation: bool = True,
        trust_labels: bool = False,
        small_sample_correction: bool = True,
        coordinates: int = 4,
        hidden: tuple[int, ...] = (32, 32),
        epochs: int | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.unit = unit
        self.time = time
        self.linear = linear
        self.networks = networks
        self.serial_correlation = serial_correlation
        self.trust_labels = trust_labels
        self.small_sample_correction = small_sample_correction
        self.coordinates = coordinates
        self.hidden = hidden
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """The rows may come in any order."""
        given = {name: getattr(self, name) for name in PanelSettings.model_fields}
        settings, seed = (
            validate(PanelSettings, given, type(self).__name__),
            as_seed(self.random_state),
        )
        frame, outcome = _events(X, y)
        unit, time = str(self.unit), None if self.time is None else str(self.time)
        if unit == time:
            raise InputError(f"{unit!r} is both the unit and the time. Name two columns.")
        if time is not None:
            _column(frame, time, "time")
        labels, numbers = np.unique(_labels(frame, unit), return_inverse=True)
        encoder = PanelEncoder.fit(frame.drop(columns=unit), numbers, time)
        if (width := len(encoder.evidence.names) + len(encoder.query.names)) > MAX_COLUMNS // 2:
            raise InputError(
                f"X encodes to {width:,} features, over the limit of {MAX_COLUMNS // 2:,}. "
                "Drop some columns."
            )
        # The number of BLAS threads would change the last bits.
        with threadpool_limits(1):
            model = fit_panel(settings, encoder.rows(frame, numbers, outcome), seed)
        self.model_, self.panel_encoder_ = model, encoder
        self.unit_column_, self.units_ = unit, {label: n for n, label in enumerate(labels.tolist())}
        self.outcome_name_ = None if (name := getattr(y, "name", None)) is None else str(name)
        self.event_share_, self.network_weight_ = model.event_share, model.network_weight
        self.bad_label_share_ = model.mechanism.contamination.share
        self.evidence_columns_, self.query_columns_ = (
            encoder.evidence.columns,
            encoder.query.columns,
        )
        self.n_features_in_, self.feature_names_in_ = frame.shape[1], frame.columns.to_numpy(object)
        return self

    def predict_dist(self, X: Any, *, history: History | None = None) -> Law:
        """Each row's law, given its unit's events in `fit` and in `history`."""
        frame = _frame(X)
        if history is None:
            rows, _ = self._rows(frame, np.full(len(frame), np.nan), {})
            return self.model_.predict(rows, None).factual
        if not isinstance(history, tuple | list) or len(history) != 2:
            raise InputError("history must be a pair: (X_seen, y_seen).")
        if not len(history[0]) and not np.size(history[1]):
            return self.predict_dist(frame)
        seen, new = self._rows(*_events(*history), {})
        asked, _ = self._rows(frame, np.full(len(frame), np.nan), new)
        belief, position = self.model_.abduct(seen.join(asked))
        return belief.respond(np.column_stack([position[len(seen) :], asked.query]))

    def predict(self, X: Any, *, history: History | None = None) -> Array:
        """The centre of each row's law."""
        return self.predict_dist(X, history=history).location.copy()

    def predict_interval(
        self, X: Any, coverage: float = 0.9, *, history: History | None = None
    ) -> tuple[Array, Array]:
        """The low and high ends of each row's central interval."""
        return self.predict_dist(X, history=history).interval(coverage)

    def leave_one_out(self, X: Any, y: ArrayLike) -> tuple[Law, Array]:
        """Each row's law given its unit's other events, and the probability that its `y` is bad.

        Here `y` may be NaN, and the probability then is too.
        """
        check_aligned(X=X, y=y)
        frame, known = _frame(X), ~np.ravel(pd.isna(np.asarray(y)))
        outcome = as_vector(np.where(known, np.ravel(y), 0), "y", len(frame))
        rows, _ = self._rows(frame, np.where(known, outcome, np.nan), {})
        return self.model_.leave_one_out(rows)

    def abduct(self, X: Any, y: ArrayLike | None = None) -> "PanelBelief":
        """One belief for each unit of `X`, from its events here and in `fit`.

        With no `y`, the rows give only evidence.
        """
        frame, outcome = (_frame(X), np.nan) if y is None else _events(X, y)
        rows, _ = self._rows(frame, np.broadcast_to(outcome, len(frame)), {})
        belief, position = self.model_.abduct(rows)
        units = dict(sorted(zip(position.tolist(), _labels(frame, self.unit_column_), strict=True)))
        basis = _Queries(self.panel_encoder_, self.unit_column_, {u: n for n, u in units.items()})
        return PanelBelief(belief.coordinates, belief.mechanism, belief.family, basis=basis)

    def _rows(
        self, frame: pd.DataFrame, outcome: Array, new: dict[str, int]
    ) -> tuple[Rows, dict[str, int]]:
        """`new` numbers the units that the fit did not see. It comes back with those of `frame`."""
        check_is_fitted(self)
        known, new = self.units_, dict(new)
        numbers = [
            known[label] if label in known else new.setdefault(label, len(known) + len(new))
            for label in _labels(frame, self.unit_column_)
        ]
        return self.panel_encoder_.rows(frame, np.array(numbers), outcome), new


@dataclass(frozen=True)
class _Queries:
    """The basis of a `PanelBelief`: each row's unit, by its position, and then its query."""

    encoder: PanelEncoder
    column: str
    positions: dict[str, int]

    def __call__(self, X: Any, units: int) -> Array:
        frame = _frame(X)
        try:
            positions = [self.positions[label] for label in _labels(frame, self.column)]
        except KeyError as error:
            raise InputError(
                f"this belief is not about the unit {error}. Abduct it first."
            ) from None
        return np.column_stack([positions, self.encoder.queries(frame)])


@dataclass(frozen=True, eq=False, repr=False)
class PanelBelief(FittedBelief[UnitStates]):
    """A query is a table with the unit's column and the query's, and any number of rows a unit."""

    basis: _Queries = field(kw_only=True)

    @property
    def units(self) -> list[str]:
        """Their labels, as text."""
        return list(self.basis.positions)

    def update(self, query: Any, outcome: ArrayLike, **declared: Any) -> "PanelBelief":
        """The belief given more events. Any number of updates equal one with all of their rows."""
        if declared:
            raise InputError(
                f"a panel's update is exact, and its event share is fitted: drop `{min(declared)}`."
            )
        frame, outcomes = _events(query, outcome)
        trend, prior, events, seen = self.coordinates
        events, seen = (
            np.concatenate([events, self._encode(frame)]),
            np.concatenate([seen, outcomes]),
        )
        return replace(self, coordinates=UnitStates(trend, prior, events, seen))

    def _bounds(self, queries: tuple[Array, Array], threshold: Array) -> Bounds:
        return super()._bounds(self._paired(queries), threshold)

    def _attribute(self, queries: tuple[Array, Array], *others: Any) -> Any:
        return super()._attribute(self._paired(queries), *others)

    def _paired(self, queries: tuple[Array, Array]) -> tuple[Array, Array]:
        baseline, query = (part[:, 0] for part in queries)
        if not np.array_equal(baseline, query) or sorted(query) != [*range(len(self))]:
            raise InputError("the baseline and the query each need one row a unit, in one order.")
        return queries


def _frame(X: Any) -> pd.DataFrame:
    """With text for names. An array's columns are named by their positions."""
    table = as_table(X)
    frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table).infer_objects()
    if not all(isinstance(name, str) for name in frame.columns.tolist()):
        frame = frame.set_axis([*map(str, frame.columns)], axis=1)
    if not frame.columns.is_unique:
        raise InputError("two columns have the same name. Rename one.")
    return frame


def _events(X: Any, y: ArrayLike) -> tuple[pd.DataFrame, Array]:
    check_aligned(X=X, y=y)
    frame = _frame(X)
    return frame, as_vector(y, "y", len(frame))


def _column(frame: pd.DataFrame, name: str, role: str) -> Array:
    if name not in frame.columns:
        hint = "Use reset_index()." if name in frame.index.names else suggest(name, frame.columns)
        raise InputError(f"X has no column {name!r} for the {role}. {hint}")
    return frame[name].to_numpy()


def _labels(frame: pd.DataFrame, unit: str) -> Array:
    """Each row's, as text, so that 7 and 7.0 are one unit."""
    index, spelled = spell(_column(frame, unit, "unit"))
    if gaps := np.sum(index == 0):
        raise InputError(f"the unit {unit!r} is missing in {gaps:,} row(s). Drop those rows.")
    return np.array(spelled, object)[index]
