"""The linkage-aware likelihood, for any law.

A mislinked outcome says nothing of its row: it is a draw from the outcomes' marginal law. So a
row's density is (1 - share) p(y | evidence, query) + share p(y), and the share is learned.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from unitmech.laws import Law
from unitmech.models.base import Batch, LawModel, Model, Parameter, Weights
from unitmech.rows import Array

LOGITS = "linkage.logits"
PACE = 10.0
"""Multiplies the stored logits. At the network's own rate they would take hundreds of epochs."""


@dataclass(frozen=True)
class LinkageAware(LawModel):
    """Wraps a model whose loss is a negative log density. It predicts the core's law.

    `batch["background"]` holds the log density of each row's outcome, were its label mislinked.
    """

    core: LawModel

    @property
    def noise_width(self) -> int:
        return self.core.noise_width

    def parameters(self) -> dict[str, Parameter]:
        return self.core.parameters() | {LOGITS: Parameter((1, 1), centre=-2 / PACE)}

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, ...]:
        return self.core.outputs(weights, batch)

    def law(self, *outputs: Array) -> Law:
        return self.core.law(*outputs)

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        return -self.mix(weights, batch, -self.core.loss(weights, batch))

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        mean = super().objective(weights, batch)
        if type(self.core).objective is Model.objective:
            return mean
        # The core adds a penalty of its own, which must not be lost.
        penalised = mean + self.core.objective(weights, batch)
        return penalised - Model.objective(self.core, weights, batch)

    def mix(self, weights: Weights, batch: Batch, sound: Tensor) -> Tensor:
        """The log density of a label that may be bad, from its log density if it is `sound`."""
        densities = torch.cat([sound, batch["background"]], dim=1)
        return (log_shares(weights, densities.shape[2]) + densities).logsumexp(1, keepdim=True)


def log_shares(weights: Weights, rows: int = 1) -> Tensor:
    """(models, 2, rows): the share of sound labels, and that of mislinked ones."""
    # Spread over the rows first: a short vector would round by its place in the stack.
    logits = functional.pad(PACE * weights[LOGITS].expand(-1, -1, rows), (0, 0, 1, 0))
    return logits - logits.logsumexp(1, keepdim=True)
