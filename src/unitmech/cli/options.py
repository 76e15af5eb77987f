"""The arguments and options that several commands take."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unitmech.errors import InputError

if TYPE_CHECKING:
    from unitmech.tables.options import Reading

Experiment = Annotated[
    str,
    typer.Argument(
        metavar="PAPER/EXPERIMENT", help="The protocol in config/papers/PAPER/EXPERIMENT.yaml."
    ),
]
Paper = Annotated[str | None, typer.Argument(metavar="PAPER", help="One paper. By default, all.")]
Table = Annotated[
    Path, typer.Argument(metavar="TABLE", help="CSV or other text, Excel, Parquet or Stata.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace existing files.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="The random seed.")]
Drop = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out. Repeatable.")
]
Keep = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN", help="Keep a column that looks like an id or has codes. Repeatable."
    ),
]
Unit = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="For repeated measures: each row's subject.")
]
Time = Annotated[str | None, typer.Option(metavar="COLUMN", help="With --unit: each row's time.")]
Sheet = Annotated[
    str | None, typer.Option(metavar="NAME", help="A workbook's sheet. Default: the largest.")
]
Decimal = Annotated[
    str | None, typer.Option(metavar=".|,", help="The decimal mark, where it is ambiguous.")
]
Dates = Annotated[
    str | None, typer.Option(metavar="dmy|mdy", help="The order of dates such as 01/02/2024.")
]
Missing = Annotated[
    list[str] | None,
    typer.Option(metavar="CODE", help="A code for a missing cell, or COLUMN=CODE. Repeatable."),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A text file's, such as cp1250. Default: detected."),
]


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


def is_panel(unit: str | None, time: str | None) -> bool:
    if time is not None and unit is None:
        raise InputError("--time needs --unit: the column that names each row's subject.")
    return unit is not None


def reading_options(
    drop: Drop,
    keep: Keep,
    encoding: Encoding,
    sheet: Sheet,
    decimal: Decimal,
    dates: Dates,
    missing: Missing,
) -> "Reading":
    from unitmech.schema import validate
    from unitmech.tables.options import Reading

    given = {"sheet": sheet, "decimal": decimal, "dates": dates, "missing": missing or None}
    return validate(
        Reading, {"drop": drop or (), "keep": keep or (), "encoding": encoding, **given}
    )
