"""The kernel's fitted surface. A long table is cut into patches, to keep the cost linear."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor

from unitmech.methods.regression.kernel import Embedded, Kernel
from unitmech.methods.regression.warp import Warp
from unitmech.rows import Array
from unitmech.training.cores import across_cores
from unitmech.training.runtime import isolated

WHOLE_ROWS = 2560
"""A table of up to this many rows is one patch."""
PATCH_ROWS = 1280
CHUNK = 256


@dataclass(frozen=True)
class Patch:
    """Some training rows' places and dual weights, and the weights of the additive terms."""

    place: Array
    dual: Array
    additive: Array

    @classmethod
    def of(cls, rows: Embedded, dual: Tensor) -> "Patch":
        additive = torch.tensordot(dual, rows.terms, 1)
        return cls(rows.place.float().numpy(), dual.numpy(), additive.numpy())

    def level(self, kernel: Kernel, rows: Embedded) -> Tensor:
        place, dual, additive = self._tensors
        near = kernel.matern(rows.place, place)[0] @ dual + dual.sum()
        return near + torch.tensordot(rows.terms, additive, 2)

    def rises(self, kernel: Kernel, at: Embedded, low: Embedded, high: Embedded) -> Tensor:
        place, dual, additive = self._tensors
        pull = kernel.matern(at.place, place)[1].mul_(dual / 3)
        near = (pull @ place - pull.sum(1, keepdim=True) * at.place) * (high.place - low.place)
        return near + ((high.terms - low.terms) * additive).sum(2)

    @cached_property
    def _tensors(self) -> tuple[Tensor, Tensor, Tensor]:
        place, dual, additive = map(torch.tensor, (self.place, self.dual, self.additive))
        return place.double(), dual, additive


@dataclass(frozen=True)
class Surface:
    """`splits` is a complete binary tree in heap order: each row is a direction and a threshold."""

    settings: Array
    splits: Array
    patches: tuple[Patch, ...]
    warp: Warp | None = None

    @cached_property
    def kernel(self) -> Kernel:
        return Kernel(self.splits.shape[1] - 1, torch.tensor(self.settings))

    def relevance(self) -> Array:
        """How far the training rows spread along each column, as the kernel measures it."""
        return np.concatenate([patch.place for patch in self.patches]).std(0)

    def level(self, features: Array) -> Array:
        level = self._by_patch(Patch.level, features)
        return level if self.warp is None else self.warp.back(level)

    def rises(self, features: Array, below: Array, above: Array) -> Array:
        """(rows, columns): to first order, the rise as one column goes from `below` to `above`."""
        rises = self._by_patch(Patch.rises, features, below, above)
        if self.warp is not None:
            rises *= self.warp.stretch(self._by_patch(Patch.level, features))[:, None]
        return rises

    def _by_patch(self, answer: Callable[..., Tensor], *tables: Array) -> Array:
        """Each row's answer, from the patch in which its row of the first table lies."""

        @isolated()
        def visit(patch: Patch, index: Array) -> Array:
            embedded = (self.kernel.embed(torch.from_numpy(table[index])) for table in tables)
            return answer(patch, self.kernel, *embedded).numpy()

        with isolated():
            visits = list(self._visits(tables[0]))
        answers = np.concatenate(across_cores([partial(visit, *each) for each in visits]))
        return answers[np.argsort(np.concatenate([index for _, index in visits]))]

    def _visits(self, features: Array) -> Iterator[tuple[Patch, Array]]:
        """Chunks of rows, each with its patch."""
        node = np.zeros(len(features), int)
        if len(self.splits):
            places = _places(self.kernel, features)
            for _ in range(len(self.splits).bit_length()):
                split = self.splits[node]
                node = 2 * node + 1 + ((places * split[:, :-1]).sum(1) > split[:, -1])
        order = np.argsort(node, kind="stable")
        leaves, starts = np.unique(node[order] - len(self.splits), return_index=True)
        for leaf, group in zip(leaves, np.split(order, starts[1:]), strict=True):
            for start in range(0, len(group), CHUNK):
                yield self.patches[leaf], group[start : start + CHUNK]


def partition(kernel: Kernel, features: Array) -> tuple[Array, list[Array]]:
    """Halve the rows along their widest direction until the parts are small. Gives their rows."""
    groups, splits = [np.arange(len(features))], []
    if len(features) > WHOLE_ROWS:
        places = _places(kernel, features)
        while max(map(len, groups)) > PATCH_ROWS:
            halves = []
            for group in groups:
                direction = _widest(places[group])
                along = (places[group] * direction).sum(1)
                order, middle = np.argsort(along, kind="stable"), len(group) // 2
                splits.append(np.r_[direction, along[order[middle - 1 : middle + 1]].mean()])
                halves += np.split(group[order], [middle])
            groups = halves
    return np.reshape(splits, (-1, kernel.columns + 1)), groups


def _places(kernel: Kernel, features: Array) -> Array:
    chunks = torch.from_numpy(features).split(CHUNK)
    return torch.cat([kernel.place(chunk) for chunk in chunks]).numpy()


def _widest(places: Array) -> Array:
    """The first principal direction, by a few steps of power iteration."""
    centred = torch.from_numpy(places - places.mean(0))
    direction = centred.std(0)
    for _ in range(8):
        direction = torch.nn.functional.normalize(centred.T @ (centred @ direction), dim=0)
    return direction.numpy()
