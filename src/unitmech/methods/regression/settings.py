"""The unit regressor's settings, and the sizes that follow the number of rows."""

from typing import Literal, NamedTuple

from pydantic import Field, PositiveFloat, PositiveInt

from unitmech.schema import Schema
from unitmech.training.budget import Budget

SHORT, LONG = 2500, 12_000
"""Numbers of rows at which the models change their sizes."""
ROW_PASSES = 3_000_000
SPREAD_PASSES = 25_000
"""Networks that learn only the spread see about so many rows, or every row once."""


class NetworkPlan(NamedTuple):
    """`ramps` is how many piecewise-linear steps embed a column."""

    hidden: tuple[int, ...]
    ramps: int
    budget: Budget


class RegressorSettings(Schema):
    """A setting that is None follows the number of rows."""

    abduction: Literal["point", "gaussian", "cauchy"] = "gaussian"
    mean_model: Literal["stack", "process", "trees", "network"] = "stack"
    trust_labels: bool = False
    members: int = Field(5, ge=2, le=100)
    coordinates: int = Field(4, ge=1, le=256)
    hidden: tuple[PositiveInt, ...] | None = None
    epochs: PositiveInt | None = None
    learning_rate: PositiveFloat = 0.01

    def network_for(self, rows: int, columns: int, predicts: bool) -> NetworkPlan:
        """Networks that predict the outcome need far more than those that learn its spread."""
        short = rows < SHORT
        hidden: tuple[int, ...] = (24,)
        ramps, epochs = 0, min(30, max(1, round(SPREAD_PASSES / rows)))
        if predicts:
            hidden = (48, 48) if short else (64, 64, 64) if rows < LONG else (96, 96, 96)
            ramps = min(4, 96 // columns) if short else min(6, 192 // columns)
            epochs = 60 if short else min(36, max(5, ROW_PASSES // rows))
        budget = Budget(
            epochs=self.epochs or epochs,
            patience=self.epochs or epochs,
            batch_size=min(512, max(96, rows // 16)),
            learning_rate=self.learning_rate,
            weight_decay=0.15,
            averaging=0.98 if predicts and not short else 0.9,
            schedule="cosine",
        )
        # One ramp would only repeat its column's rank.
        return NetworkPlan(
            hidden if self.hidden is None else self.hidden, ramps * (ramps > 1), budget
        )
