"""A job ends by writing the digests of its outputs. Only then is it finished."""

from pathlib import Path
from typing import Literal

from unitmech.files import file_digest, write_text


def vouch(output: Path) -> None:
    write_text(_beside(output), f"{file_digest(output)}\n")


def condition(output: Path) -> Literal["sound", "unfinished", "damaged"]:
    try:
        expected = _beside(output).read_bytes()
    except FileNotFoundError:
        return "unfinished"
    return "sound" if expected.strip() == file_digest(output).encode() else "damaged"


def _beside(output: Path) -> Path:
    return output.with_name(f"{output.name}.sha256")
