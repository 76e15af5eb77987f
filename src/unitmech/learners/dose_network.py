"""VCNet and DRNet, the published networks for a dose."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import NonNegativeFloat, PositiveInt

from unitmech.errors import CellError
from unitmech.learners.base import Predictor
from unitmech.learners.dosed import DoseLearner, Fit
from unitmech.training.budget import Budget


class DoseNetworkLearner(DoseLearner):
    head: Literal["varying", "stratified"] = "varying"
    """`varying` is VCNet, and `stratified` is DRNet."""
    width: PositiveInt = 50
    penalty: NonNegativeFloat = 0.005
    """On the sum of the squared weights."""
    density: NonNegativeFloat = 0.05
    """VCNet's weight on the dose's log likelihood."""
    targeting: NonNegativeFloat = 1.0
    """VCNet's weight on its targeted regularisation. Zero leaves that out."""
    strata: PositiveInt = 5
    budget: Budget = Budget(
        epochs=150, batch_size=512, learning_rate=0.02, weight_decay=0, schedule="cosine"
    )

    def fit_doses(self, fits: Sequence[Fit], device: str) -> Iterator[Predictor | CellError]:
        from unitmech.methods.dose.network import fit_dose_networks

        return fit_dose_networks(self, fits, device)
