"""Finding a catalogued data set's files, downloading those that are missing, and checking them."""

import gzip
import zlib
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile

from unitmech.errors import UnavailableError
from unitmech.files import atomic_open, sha256
from unitmech.tables.catalogue import DataFile, find_dataset

_TIMEOUT_SECONDS = (4, 60)
"""To connect, and between bytes. The first is short so that an offline node soon says so."""


def fetch(name: str, data: Path, download: bool = True) -> list[Path]:
    """The data set's checked files, in the catalogue's order, or an UnavailableError."""
    dataset = find_dataset(name)
    paths = [file.locate(data) for file in dataset.files]
    for file, path in zip(dataset.files, paths, strict=True):
        if path.is_file():
            if _content(path.read_bytes(), file.sha256) is None:
                raise UnavailableError(
                    f"data set {name!r}: {path} is not the pinned copy (sha256 {file.sha256[:12]}"
                    f"...). Move it away. {_advice(name, file, path)}"
                )
            continue
        reason = _download(file, path) if download and file.url else "is missing"
        if reason:
            advice = _advice(name, file, path)
            raise UnavailableError(f"data set {name!r}: {file.path} {reason}. {advice}")
    return paths


def _download(file: DataFile, path: Path) -> str:
    """Why it failed, or nothing. Only checked content ever reaches `path`."""
    from pooch import HTTPDownloader

    from unitmech.tables import conversions

    def download(suffix: str) -> bytes:
        received = BytesIO()
        HTTPDownloader(timeout=_TIMEOUT_SECONDS)(file.url + suffix, received, None)
        return received.getvalue()

    try:
        found = getattr(conversions, file.conversion)(download) if file.conversion else download("")
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else "no connection"
        return f"is missing, and its download failed ({cause})"
    except (ValueError, KeyError, BadZipFile):
        found = b""  # A proxy's page, say, which no conversion can read.
    content = _content(found, file.sha256)
    if content is None:
        return "is missing, and its download did not match the pinned hash"
    try:
        with atomic_open(path) as stream:
            stream.write(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
    except OSError as error:
        return f"is missing, and its download could not be stored ({error.strerror})"
    return ""


def _content(stored: bytes, pinned: str) -> bytes | None:
    """The decompressed bytes, if they are the pinned ones."""
    try:
        content = gzip.decompress(stored) if stored.startswith(b"\x1f\x8b") else stored
    except (OSError, EOFError, zlib.error):
        return None
    return content if sha256(content) == pinned else None


def _advice(name: str, file: DataFile, path: Path) -> str:
    if file.package:
        return f"Reinstall the package {file.package}."
    packed = " gzipped," if path.suffix == ".gz" and not file.url.endswith(".gz") else ""
    by_hand = "" if file.conversion else f" or save {file.url}{packed} as {path},"
    return (
        f"Run `unitmech data {name}` where there is a network,{by_hand} or point UNITMECH_DATA at "
        "a folder that has it."
    )
