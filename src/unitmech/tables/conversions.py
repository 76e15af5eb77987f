"""How a pinned file is rebuilt where its source holds it in another form.

Each conversion is given a function that downloads the file's address with a suffix added. Nothing
that is downloaded is ever unpickled: the numbers are read from where they lie.
"""

import pickletools
from collections.abc import Callable
from io import BytesIO
from zipfile import ZipFile

import numpy as np

Download = Callable[[str], bytes]


def crlf(download: Download) -> bytes:
    return download("").replace(b"\n", b"\r\n")


def giks_rows(download: Download) -> bytes:
    """From a saved torch tensor, which is a zip archive."""
    stored = ZipFile(BytesIO(download(""))).read("archive/data/0")
    header = ["dose", *(f"x{n}" for n in range(1, 26)), "y"]
    rows = np.frombuffer(stored, "<f4").reshape(-1, len(header))
    return _csv(header, [[*map(str, row)] for row in rows])


def giks_curves(download: Download) -> bytes:
    """From a pickled array, with a column for each of 64 doses."""
    (stored,) = (data for op, data, _ in pickletools.genops(download("")) if op.name == "BINBYTES")
    curves = np.frombuffer(stored or b"", "<f8").reshape(-1, 64)
    header = [f"{dose:f}" for dose in np.arange(0.01, 1, 1 / 64)]
    return _csv(header, [[f"{value:.7g}" for value in row] for row in curves])


def giks_splits(download: Download) -> bytes:
    """From a folder with a list of test rows for each split."""
    lists = (download(f"/{split}/idx_test.txt").split() for split in range(50))
    rows = [[str(split), f"{float(row):.0f}"] for split, own in enumerate(lists) for row in own]
    return _csv(["split", "row"], rows)


def _csv(header: list[str], rows: list[list[str]]) -> bytes:
    return "".join(",".join(cells) + "\n" for cells in (header, *rows)).encode()
