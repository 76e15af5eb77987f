"""Independent pieces of work side by side. Each has one thread, so its bits are the same."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

from unitmech.training.runtime import isolated

Item = TypeVar("Item")
Result = TypeVar("Result")


def across_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """One result an item, in order, on as many threads as torch has been allowed."""
    threads = min(torch.get_num_threads(), len(items))
    if threads < 2:
        return [*map(work, items)]
    with isolated(), ThreadPoolExecutor(threads) as pool:
        return [*pool.map(work, items)]
