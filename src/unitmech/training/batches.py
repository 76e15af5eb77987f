"""Each member's own rows, in its own order, gathered into stacked batches."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
import torch

from unitmech.models.base import Batch
from unitmech.rows import Array
from unitmech.training.member import Member

# The tail of a vectorised loop rounds differently from its body, and BLAS picks kernels by
# alignment. Whole blocks leave no tail, so a model's bits do not depend on its place in a stack.
BLOCK = 32

# Values gathered in one call. A GPU pays for each call, and a CPU for leaving its cache.
GATHER_VALUES = {"cpu": 300_000, "cuda": 50_000_000}


def padded(length: int) -> int:
    return -(-length // BLOCK) * BLOCK


def as_matrix(column: Array) -> Array:
    return column[:, None] if column.ndim == 1 else column


def column_widths(columns: dict[str, Array]) -> dict[str, int]:
    return {
        name: as_matrix(values).shape[1] for name, values in columns.items() if name != "weight"
    }


def batch_bounds(rows: int, batch_size: int) -> list[tuple[int, int]]:
    """Batches of whole blocks and nearly equal size, so that an epoch ends on no small step."""
    blocks = padded(rows) // BLOCK
    steps = -(-blocks * BLOCK // padded(batch_size))
    return list(pairwise(BLOCK * (blocks * step // max(steps, 1)) for step in range(steps + 1)))


class Batches:
    """Holds every distinct table once. The last column of the pool is the row's weight."""

    def __init__(self, members: Sequence[Member], batch_size: int, device: str) -> None:
        self.members, self.batch_size, self.device = members, batch_size, device
        self.widths = column_widths(members[0].columns)
        self.noise_width = members[0].model.noise_width
        tables = {id(member.columns): member.columns for member in members}
        lengths = [len(next(iter(table.values()))) for table in tables.values()]
        *starts, total = accumulate(lengths, initial=0)
        pool = np.empty((total, sum(self.widths.values()) + 1), np.float32)
        for table, start, length in zip(tables.values(), starts, lengths, strict=True):
            parts = [*(table[name] for name in self.widths), table.get("weight", np.ones(length))]
            np.concatenate([*map(as_matrix, parts)], axis=1, out=pool[start : start + length])
        self.pool = torch.from_numpy(pool).to(device)
        offsets = dict(zip(tables, starts, strict=True))
        self.offsets = [offsets[id(member.columns)] for member in members]
        self.streams = [np.random.default_rng([member.seed, 1]) for member in members]

    def training(self, chosen: Sequence[int]) -> Iterator[Batch]:
        """One epoch of the chosen members. Shares sum to one in each batch."""
        streams = [self.streams[i] for i in chosen]
        orders = [self.streams[i].permutation(self.members[i].train) for i in chosen]
        for batch in self._gather(chosen, orders, streams):
            batch["share"] = batch["share"] / batch["share"].sum(2, keepdim=True).clamp_min(1e-30)
            yield batch

    def validation(self, chosen: Sequence[int]) -> Iterator[Batch]:
        """Shares are the rows' plain weights, and the noise is the same at every epoch."""
        seeds = [self.members[i].seed for i in chosen] if self.noise_width else []
        streams = [np.random.default_rng([seed, 2]) for seed in seeds]
        return self._gather(chosen, [self.members[i].validation for i in chosen], streams)

    def _gather(
        self, chosen: Sequence[int], orders: list[Array], streams: list[np.random.Generator]
    ) -> Iterator[Batch]:
        length = padded(len(orders[0]))
        index = np.empty((len(chosen), length), np.int64)
        for row, member, order in zip(index, chosen, orders, strict=True):
            # Padding repeats one of the member's own rows, with no weight.
            row[: len(order)], row[len(order) :] = order, order[:1]
            row += self.offsets[member]
        rows = torch.from_numpy(index).to(self.device)
        real = torch.from_numpy(np.arange(length) < [[len(order)] for order in orders])
        real = real.to(self.device, torch.float32)[:, None]
        for batch in self._cut(rows, real):
            if self.noise_width:
                shape = (self.noise_width, batch["share"].shape[2])
                noise = np.stack([stream.standard_normal(shape, np.float32) for stream in streams])
                batch["noise"] = torch.from_numpy(noise).to(self.device)
            yield batch

    def _cut(self, rows: torch.Tensor, real: torch.Tensor) -> Iterator[Batch]:
        """`rows` indexes the pool, (models, rows), and `real` is 0 where it is padding."""
        bounds = batch_bounds(rows.shape[1], self.batch_size)
        values = len(rows) * self.batch_size * self.pool.shape[1]
        steps = max(1, GATHER_VALUES[self.device] // values)
        for run in (bounds[first : first + steps] for first in range(0, len(bounds), steps)):
            start, stop = run[0][0], run[-1][1]
            block = _take(self.pool, rows[:, start:stop]).mT.contiguous()
            *columns, weight = block.split([*self.widths.values(), 1], dim=1)
            columns.append(weight * real[:, :, start:stop])
            sizes = [high - low for low, high in run]
            for parts in zip(*(column.split(sizes, dim=2) for column in columns), strict=True):
                yield dict(zip([*self.widths, "share"], parts, strict=True))


def _take(pool: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """`pool[rows]`. On a CPU, numpy copies short rows several times as fast as torch."""
    return pool[rows] if pool.is_cuda else torch.from_numpy(pool.numpy().take(rows.numpy(), 0))
