"""Independent pieces of work side by side. Each has one thread, so its bits are the same."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from operator import call
from typing import TypeVar

import torch
from threadpoolctl import ThreadpoolController

from unitmech.training.runtime import isolated

Result = TypeVar("Result")

# Finding the loaded libraries takes milliseconds, so it is done once.
_libraries = cache(ThreadpoolController)


def across_cores(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """One result a job, in order, on as many threads as torch has been allowed."""
    threads = min(torch.get_num_threads(), len(jobs))
    if threads < 2:
        return [job() for job in jobs]
    with (
        isolated(),
        _libraries().limit(limits=1, user_api="blas"),
        ThreadPoolExecutor(threads) as pool,
    ):
        return [*pool.map(call, jobs)]
