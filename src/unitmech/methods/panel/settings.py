"""The panel regressor's settings, and the budget that follows the size of the panel."""

from pydantic import Field, PositiveInt

from unitmech.schema import Schema
from unitmech.training.budget import Budget

STEPS = 150
EVENT_PASSES = 1_000_000


class PanelSettings(Schema):
    linear: bool = False
    """A plain linear mixed model: no splines, no shrinkage and no network."""
    networks: bool = True
    """Whether networks may correct the mixed model."""
    serial_correlation: bool = True
    trust_labels: bool = False
    """Gaussian throughout, with every event taken as correctly recorded."""
    small_sample_correction: bool = True
    """Whether the intervals, and the choice of random effects, allow for a small panel."""
    coordinates: int = Field(4, ge=2, le=16)
    hidden: tuple[PositiveInt, ...] = (32, 32)
    epochs: PositiveInt | None = None

    def budget_for(self, segments: int, events: int) -> Budget:
        batch = min(256, max(64, segments // 8))
        epochs = self.epochs or max(3, min(80, EVENT_PASSES // events, STEPS * batch // segments))
        return Budget(
            epochs=epochs,
            patience=max(3, epochs // 5),
            batch_size=batch,
            learning_rate=0.005,
            weight_decay=0.1,
            schedule="cosine",
        )
