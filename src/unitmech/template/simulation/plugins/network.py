"""A learner can be a plain torch module. The protocol gives its settings, loss and budget."""

from torch import Tensor, nn


class Network(nn.Module):
    def __init__(self, features: int, width: int = 32) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(features, width), nn.Tanh(), nn.Linear(width, 1))

    def forward(self, rows: Tensor) -> Tensor:
        return self.layers(rows)
