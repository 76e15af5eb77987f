"""`--report`, which `compare` and `effect` share."""

import os
from pathlib import Path
from typing import Annotated

import typer


def _writable(path: Path | None) -> Path | None:
    """Checked before the fit, which may take minutes. The suffix keeps a table from harm."""
    if path is None:
        return None
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise typer.BadParameter("name a file that ends in .html.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise typer.BadParameter(f"{folder} is not a folder that you can write to.")
    return path


Report = Annotated[
    Path | None,
    typer.Option(metavar="PAGE.html", callback=_writable, help="Also write the result as a page."),
]
