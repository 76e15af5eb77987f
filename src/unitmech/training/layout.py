"""One flat row of floats per model, so that the optimiser steps a stack in a single call."""

import math
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from unitmech.models.base import Model, Weights
from unitmech.rows import Array

# The tail of a vectorised loop rounds differently from its body, and BLAS picks kernels by
# alignment. Whole blocks leave no tail, so a model's bits do not depend on its place in a stack.
BLOCK = 32


def padded(length: int) -> int:
    return -(-length // BLOCK) * BLOCK


class Layout:
    def __init__(self, model: Model) -> None:
        self.shapes = {name: part.shape for name, part in model.parameters().items()}
        sizes = [math.prod(shape) for shape in self.shapes.values()]
        *starts, self.width = accumulate(map(padded, sizes), initial=0)
        spans = (slice(start, start + size) for start, size in zip(starts, sizes, strict=True))
        self.spans = dict(zip(self.shapes, spans, strict=True))

    def pack(self, models: list[dict[str, Array]]) -> Tensor:
        flat = np.zeros((len(models), self.width), np.float32)
        for row, weights in zip(flat, models, strict=True):
            for name, span in self.spans.items():
                row[span] = weights[name].reshape(-1)
        return torch.tensor(flat)

    def views(self, flat: Tensor) -> Weights:
        """Named weights that share the memory of `flat`, which is (models, width)."""
        return {
            name: flat[:, span].view(len(flat), *self.shapes[name])
            for name, span in self.spans.items()
        }

    def unpack(self, row: Tensor) -> dict[str, Array]:
        return {name: view[0].cpu().numpy().copy() for name, view in self.views(row[None]).items()}
