"""Independent pieces of work side by side. Each has one thread, so its bits are the same."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from unitmech.rows import Array
from unitmech.training.cores import across_cores

CHUNK = 4096


def chunks(rows: int, size: int = CHUNK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, rows, size)]


def map_chunks(
    answer: Callable[..., Sequence[Array]], *tables: Array, size: int = CHUNK
) -> list[Array]:
    """Each of `answer`'s results, joined over chunks of the tables' rows.

    It bounds the working memory, and shares a long table between the cores.
    """
    spans = chunks(max(len(tables[0]), 1), size)
    parts = across_cores([partial(answer, *(table[rows] for table in tables)) for rows in spans])
    return [*map(np.concatenate, zip(*parts, strict=True))]
