"""A fitted Gaussian process: a Matern kernel on warped columns plus an additive one, and its mean.

A long table is cut into blocks that are solved apart, to keep the cost linear.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from unitmech.methods.parallel import across_cores, chunks, map_chunks
from unitmech.methods.regression.preprocessing import Warp
from unitmech.models.tabular import ramps
from unitmech.rows import Array
from unitmech.training.runtime import isolated

ADDITIVE_WIDTH = 200
"""About how many ramps all the columns share."""
LEAST_NOISE = 1e-5
_LOG2_E = 1 / np.log(2)
_GOLDEN = (5**0.5 - 1) / 2

WHOLE_ROWS = 1600
"""A table of up to this many rows is one block. Longer ones have ever smaller blocks."""
BLOCK_ROWS = 480
CHUNK = 256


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

    def noise(self) -> Tensor:
        """The outcome's variance about the mean."""
        return (2 * self.named["noise"].double() - 1.5).exp() + LEAST_NOISE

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


@dataclass(frozen=True)
class Block:
    """Some training rows' places and dual weights, and the weights of the additive terms."""

    place: Array
    dual: Array
    additive: Array

    @classmethod
    def of(cls, rows: Embedded, dual: Tensor) -> "Block":
        additive = torch.tensordot(dual, rows.terms, 1)
        return cls(rows.place.float().numpy(), dual.numpy(), additive.numpy())

    def mean(self, kernel: Kernel, rows: Embedded) -> Tensor:
        place, dual, additive = self._tensors
        near = kernel.matern(rows.place, place)[0] @ dual + dual.sum()
        return near + torch.tensordot(rows.terms, additive, 2)

    def differences(self, kernel: Kernel, at: Embedded, low: Embedded, high: Embedded) -> Tensor:
        place, dual, additive = self._tensors
        pull = kernel.matern(at.place, place)[1].mul_(dual / 3)
        near = (pull @ place - pull.sum(1, keepdim=True) * at.place) * (high.place - low.place)
        return near + ((high.terms - low.terms) * additive).sum(2)

    @cached_property
    def _tensors(self) -> tuple[Tensor, Tensor, Tensor]:
        place, dual, additive = map(torch.tensor, (self.place, self.dual, self.additive))
        return place.double(), dual, additive


@dataclass(frozen=True)
class GaussianProcess:
    """`splits` is a complete binary tree in heap order: each row is a direction and a threshold."""

    settings: Array
    splits: Array
    blocks: tuple[Block, ...]
    warp: Warp | None = None

    @cached_property
    def kernel(self) -> Kernel:
        return Kernel(self.splits.shape[1] - 1, torch.tensor(self.settings))

    def mean(self, features: Array) -> Array:
        level = self._by_block(Block.mean, features)
        return level if self.warp is None else self.warp.back(level)

    def differences(self, features: Array, below: Array, above: Array) -> Array:
        """(rows, columns): to first order, the change as a column goes from `below` to `above`."""
        differences = self._by_block(Block.differences, features, below, above)
        if self.warp is not None:
            differences *= self.warp.stretch(self._by_block(Block.mean, features))[:, None]
        return differences

    def _by_block(self, answer: Callable[..., Tensor], *tables: Array) -> Array:
        """Each row's answer, from the block in which its row of the first table lies."""

        @isolated()
        def visit(block: Block, index: Array) -> Array:
            embedded = (self.kernel.embed(torch.from_numpy(table[index])) for table in tables)
            return answer(block, self.kernel, *embedded).numpy()

        with isolated():
            visits = list(self._visits(tables[0]))
        answers = np.concatenate(across_cores([partial(visit, *each) for each in visits]))
        return answers[np.argsort(np.concatenate([index for _, index in visits]))]

    def _visits(self, features: Array) -> Iterator[tuple[Block, Array]]:
        """Chunks of rows, each with its block."""
        node = np.zeros(len(features), int)
        if len(self.splits):
            places = _places(self.kernel, features)
            for _ in range(len(self.splits).bit_length()):
                split = self.splits[node]
                node = 2 * node + 1 + ((places * split[:, :-1]).sum(1) > split[:, -1])
        order = np.argsort(node, kind="stable")
        leaves, starts = np.unique(node[order] - len(self.splits), return_index=True)
        for leaf, group in zip(leaves, np.split(order, starts[1:]), strict=True):
            for rows in chunks(len(group), CHUNK):
                yield self.blocks[leaf], group[rows]


def partition(kernel: Kernel, features: Array) -> tuple[Array, list[Array]]:
    """Halve the rows along their widest direction until the parts are small. Gives their rows."""
    groups, splits = [np.arange(len(features))], []
    if len(features) > WHOLE_ROWS:
        places, most = _places(kernel, features), max(BLOCK_ROWS, WHOLE_ROWS**2 / len(features))
        while max(map(len, groups)) > most:
            halves = []
            for group in groups:
                direction = _widest(places[group])
                along = (places[group] * direction).sum(1)
                # Rows come sorted by outcome, so ties in that order would part high from low.
                order, middle = np.lexsort([group * _GOLDEN % 1, along]), len(group) // 2
                splits.append(np.r_[direction, _threshold(along[order], middle)])
                halves += np.split(group[order], [middle])
            groups = halves
    return np.reshape(splits, (-1, kernel.columns + 1)), groups


def _threshold(rising: Array, middle: int) -> float:
    """Between two halves. A value that both hold goes to the half with more of it."""
    first, last = (rising.searchsorted(rising[middle], side) for side in ("left", "right"))
    cut = first if middle - first <= last - middle else last
    return float(np.r_[rising[0] - 1, rising, rising[-1] + 1][cut : cut + 2].mean())


def _places(kernel: Kernel, features: Array) -> Array:
    def place(chunk: Array) -> list[Array]:
        return [kernel.place(torch.from_numpy(chunk)).numpy()]

    return map_chunks(place, features, size=4 * CHUNK)[0]


def _widest(places: Array) -> Array:
    """The first principal direction, by a few steps of power iteration."""
    centred = torch.from_numpy(places - places.mean(0))
    direction = centred.std(0)
    for _ in range(8):
        direction = torch.nn.functional.normalize(centred.T @ (centred @ direction), dim=0)
    return direction.numpy()
