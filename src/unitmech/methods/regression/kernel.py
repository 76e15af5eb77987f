"""A learned likeness of two units: a Matern kernel on warped columns, plus an additive one."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from unitmech.models.tabular import ramps

ADDITIVE_WIDTH = 200
"""About how many ramps all the columns share."""
LEAST_NOISE = 1e-5
_LOG2_E = 1 / np.log(2)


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

    @cached_property
    def named(self) -> dict[str, Tensor]:
        layout = self.layout(self.columns)
        return dict(zip(layout, self.settings.split([n for n, _ in layout.values()]), strict=True))

    def place(self, features: Tensor) -> Tensor:
        """`embed` without the terms."""
        return self._warp(features)[0].double()

    def embed(self, features: Tensor) -> Embedded:
        at, (place, steps) = self.named, self._warp(features)
        size = 0.5 * self.columns**-0.5 * (at["additive"] + at["additives"]).exp()
        trend = 0.25 * at["trend"].exp() * place[:, :, None]
        return Embedded(place.double(), torch.cat([steps * size[:, None], trend], dim=2).double())

    def _warp(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Each column under a rising function of its own, part its value and part its ramps.

        Gives those places, and the ramps at their heights.
        """
        at, (value, rank) = self.named, features.chunk(2, dim=1)
        heights = at["heights"].view(self.columns, -1).exp()
        count = heights.shape[1]
        steps = ramps(rank.T, count).permute(2, 0, 1) * (heights * 12**0.5 / count)
        place = torch.lerp(steps.sum(2), value, torch.sigmoid(at["linearity"] + at["linearities"]))
        sharpness = 1.1 * self.columns**-0.5 * (at["sharpness"] + at["sharpnesses"]).exp()
        return place * sharpness, steps

    def noise(self, level: Tensor) -> Tensor:
        """The outcome's variance about the surface. It may grow or shrink with the level."""
        at, standard = self.named, (level - level.mean()) / (level.std(correction=0) + 1e-9)
        (slope, bend), standard = at["noise_shape"], 2 * torch.tanh(standard / 2)
        shape = slope * standard + bend * (standard**2 - 0.7)
        return (2 * at["noise"] + shape - 1.5).exp() + LEAST_NOISE

    @torch.no_grad()
    def matern(self, left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
        """The kernel between two sets of places, and the pull.

        Its gradient in a left place is a third of the pull times the step to the right place.
        """
        # With two more columns, one product gives the squared distances.
        lengths = [side.square().sum(1, keepdim=True) for side in (left, right)]
        left = torch.cat([-2 * left, lengths[0], torch.ones_like(lengths[0])], dim=1)
        right = torch.cat([right, torch.ones_like(lengths[1]), lengths[1]], dim=1)
        squares = (left @ right.T).clamp_min_(0)
        log_variance = 2 * self.named["amplitude"].double()
        # These two take most of a prediction's time, and torch's sqrt and exp are slower.
        distance = torch.from_numpy(np.sqrt(squares.numpy()))
        decay = torch.sub(_LOG2_E * log_variance, distance, alpha=_LOG2_E).exp2_()
        pull = torch.addcmul(decay, distance, decay, out=distance)
        return torch.addcmul(pull, squares, decay, value=1 / 3, out=squares), pull
