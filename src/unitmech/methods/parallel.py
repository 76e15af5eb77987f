"""Independent pieces of work side by side. Each has one thread, so its bits are the same."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from operator import call
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from unitmech.rows import Array

Result = TypeVar("Result")

# Finding the loaded libraries takes milliseconds, so it is done once.
_libraries = cache(ThreadpoolController)

CHUNK = 4096


def across_cores(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """One result a job, in order, on as many threads as the numerical libraries are allowed."""
    if len(jobs) < 2:
        return [job() for job in jobs]
    # Torch takes a second to import, so a model with no network must not pay for it.
    alone: Callable[[], AbstractContextManager[None]] = nullcontext
    threads = max((pool["num_threads"] for pool in _libraries().info()), default=1)
    if torch := sys.modules.get("torch"):
        from unitmech.training.runtime import isolated

        alone, threads = isolated, torch.get_num_threads()
    if threads < 2:
        return [job() for job in jobs]
    with (
        alone(),
        _libraries().limit(limits=1, user_api="blas"),
        ThreadPoolExecutor(threads) as pool,
    ):
        return [*pool.map(call, jobs)]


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
