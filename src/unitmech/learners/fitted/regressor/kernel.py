"""A learned likeness of two units: a Matern kernel on warped columns, plus an additive one."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from unitmech.models.tabular import ramps

ADDITIVE_WIDTH = 200
"""About how many ramps all the columns share."""
LEAST_NOISE = 1e-5


class Embedded(NamedTuple):
    """Rows as the kernel sees them: `place` is (rows, columns), `terms` (rows, columns, terms)."""

    place: Tensor
    terms: Tensor


@dataclass(frozen=True)
class Kernel:
    """`settings` is one vector of logarithms and logits, and zero is the prior's centre."""

    columns: int
    settings: Tensor

    @staticmethod
    def layout(columns: int) -> dict[str, tuple[int, float]]:
        """Each setting's length and its prior precision. Names in the plural have one a column."""
        steps = min(16, max(2, ADDITIVE_WIDTH // columns))
        shared = ("sharpness", "linearity", "additive", "trend", "amplitude", "noise")
        return dict.fromkeys(shared, (1, 0.0)) | {
            "noise_shape": (2, 1.0),
            "sharpnesses": (columns, 0.5),
            "linearities": (columns, 0.5),
            "additives": (columns, 0.5),
            "heights": (columns * steps, 1.0),
        }

    @classmethod
    def prior(cls, columns: int, rows: int) -> Tensor:
        """The precision of each entry of `settings`. With few rows a column, it is higher."""
        parts, crowding = cls.layout(columns).values(), max(1, 5 * columns / rows) ** 1.5
        return crowding * torch.cat([torch.full((n,), p, dtype=torch.float32) for n, p in parts])

    def optimism(self, rows: int) -> float:
        """By what part its leave-one-out errors fall short, since the settings saw every row.

        The prior's penalty counts the settings that the data moved. The constants come from the
        development tables.
        """
        moved = float(self.prior(self.columns, rows) @ self.settings.square())
        return min(0.5, (15 + 1.2 * min(moved, 60) + self.columns / 2) / rows)

    def named(self) -> dict[str, Tensor]:
        layout = self.layout(self.columns)
        return dict(zip(layout, self.settings.split([n for n, _ in layout.values()]), strict=True))

    def embed(self, features: Tensor) -> Embedded:
        """Each column is warped by a rising function of its own: part its value, part its ramps."""
        at, (value, rank) = self.named(), features.chunk(2, dim=1)
        heights = at["heights"].view(self.columns, -1).exp()
        count, each = heights.shape[1], self.columns**-0.5
        steps = ramps(rank.T, count).permute(2, 0, 1) * (heights * 12**0.5 / count)
        linear = torch.sigmoid(at["linearity"] + at["linearities"])
        place = torch.lerp(steps.sum(2), value, linear)
        place = place * (1.1 * each * (at["sharpness"] + at["sharpnesses"]).exp())
        additive = steps * (0.5 * each * (at["additive"] + at["additives"]).exp())[:, None]
        terms = torch.cat([additive, 0.25 * at["trend"].exp() * place[:, :, None]], dim=2)
        return Embedded(place.double(), terms.double())

    def noise(self, level: Tensor) -> Tensor:
        """The outcome's variance about the surface. It may grow or shrink with the level."""
        at, standard = self.named(), (level - level.mean()) / (level.std(correction=0) + 1e-9)
        (slope, bend), standard = at["noise_shape"], 2 * torch.tanh(standard / 2)
        shape = slope * standard + bend * (standard**2 - 0.7)
        return (2 * at["noise"] + shape - 1.5).exp() + LEAST_NOISE

    @torch.no_grad()
    def matern(self, left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
        """The kernel between two sets of places, and the pull.

        Its gradient in a left place is the pull times the step from there to the right place.
        """
        squares = left.square().sum(1, keepdim=True) + right.square().sum(1)
        squares = squares.addmm_(left, right.T, alpha=-2).clamp_min_(0)
        distance = squares.sqrt()
        decay = (2 * self.named()["amplitude"] - distance).exp_()
        pull = distance.add_(1).mul_(decay)
        return torch.addcmul(pull, squares, decay, value=1 / 3), pull.div_(3)
