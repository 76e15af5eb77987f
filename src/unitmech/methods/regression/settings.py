"""The unit regressor's settings, and the sizes that follow the number of rows."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from unitmech.schema import Schema
from unitmech.training.budget import Budget

SHORT, LONG = 1500, 12_000
"""Numbers of rows at which the network grows."""
ROW_PASSES = 3_000_000


class RegressorSettings(Schema):
    """A setting that is None follows the number of rows."""

    abduction: Literal["point", "gaussian", "cauchy"] = "gaussian"
    trust_labels: bool = False
    members: int = Field(5, ge=2, le=100)
    coordinates: int = Field(4, ge=1, le=256)
    hidden: tuple[PositiveInt, ...] | None = None
    epochs: PositiveInt | None = None
    learning_rate: PositiveFloat = 0.01

    def hidden_for(self, rows: int) -> tuple[int, ...]:
        if self.hidden is not None:
            return self.hidden
        return (48, 48) if rows < SHORT else (64, 64, 64) if rows < LONG else (96, 96, 96)

    def steps_for(self, rows: int, columns: int) -> int:
        """How many ramps embed a column. One would only repeat its rank."""
        steps = min(4, 96 // columns) if rows < SHORT else min(6, 192 // columns)
        return steps if steps > 1 else 0

    def budget_for(self, rows: int) -> Budget:
        epochs = self.epochs or (60 if rows < SHORT else min(36, max(5, ROW_PASSES // rows)))
        return Budget(
            epochs=epochs,
            patience=epochs,
            batch_size=min(512, max(96, rows // 16)),
            learning_rate=self.learning_rate,
            weight_decay=0.15,
            averaging=0.9 if rows < SHORT else 0.98,
            schedule="cosine",
        )
