"""Digests and atomic writes."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def sha256(content: bytes | str) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def digest(value: object) -> str:
    """SHA-256 of a JSON value, whatever the order of its keys."""
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":")))


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def files_under(path: Path) -> list[Path]:
    """The path itself, or a folder's files, less hidden ones and Python's caches."""
    if not path.is_dir():
        return [path]
    inner = sorted(p for p in path.iterdir() if not p.name.startswith((".", "__pycache__")))
    return [file for part in inner for file in files_under(part)]


def derive_seed(*axes: object) -> int:
    """A 63-bit seed that depends on the named axes and on nothing else."""
    return int(digest(axes)[:16], 16) >> 1


@contextmanager
def atomic_open(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes appear at `path` whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write atomically. A file that already holds `text` keeps its modification time."""
    data = text.encode()
    if path.is_file() and path.read_bytes() == data:
        return
    with atomic_open(path) as stream:
        stream.write(data)
