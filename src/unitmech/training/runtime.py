"""The conditions under which torch gives the same bits every time."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from unitmech.errors import InputError


@contextmanager
def isolated(device: str = "cpu") -> Iterator[None]:
    """One thread inside the block; the caller's setting is put back afterwards."""
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("device: cuda was asked for, but torch finds no GPU. Use device: cpu.")
    # glibc keeps freed memory only up to twice the largest block that it has unmapped. Without
    # this one, each step would hand its activations back to the kernel and fault them in again.
    torch.empty(31 << 20, dtype=torch.uint8)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
