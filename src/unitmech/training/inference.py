"""Runs trained models on rows."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from unitmech.models.base import Batch, Weights
from unitmech.rows import Array
from unitmech.training.batches import as_matrix, padded
from unitmech.training.runtime import isolated

CHUNK = 2048


def stack_weights(models: Sequence[dict[str, Array]]) -> Weights:
    return {name: torch.tensor(np.stack([model[name] for model in models])) for name in models[0]}


def infer(
    function: Callable[[Weights, Batch], Sequence[Tensor | None]],
    weights: Weights,
    columns: dict[str, Array],
) -> list[Array]:
    """The outputs of `function` that are not None, each as (rows, models, features).

    A column is (rows,) or (rows, features) when the models share it, and
    (rows, models, features) when each has its own.
    """
    models, rows = len(next(iter(weights.values()))), len(next(iter(columns.values())))
    found: list[Array] = []
    with isolated(), torch.no_grad():
        for start in range(0, max(rows, 1), CHUNK):
            batch = {
                name: _stacked(values[start : start + CHUNK]).expand(models, -1, -1)
                for name, values in columns.items()
            }
            parts = [part.numpy() for part in function(weights, batch) if part is not None]
            # Kept chunk by chunk, small outputs would fragment the heap between large temporaries.
            found = found or [np.empty((*part.shape[:2], rows), part.dtype) for part in parts]
            for whole, part in zip(found, parts, strict=True):
                whole[..., start : start + CHUNK] = part[..., : rows - start]
    return [whole.transpose(2, 0, 1) for whole in found]


def _stacked(values: Array) -> Tensor:
    values = values if values.ndim == 3 else as_matrix(values)[:, None]
    block = torch.zeros((*values.shape[1:], padded(len(values))), dtype=torch.float32)
    block.numpy()[..., : len(values)] = values.transpose(1, 2, 0)
    return block
