"""The files of a result: where they go, and the CSV of each row's."""

from pathlib import Path

import pandas as pd

from unitmech.errors import InputError
from unitmech.files import write_text

_FORMULA = r"^(?=[=+\-@\t\r])"


def choose_path(table: Path, output: Path | None, contents: str) -> Path:
    """By default, a file in the working folder named after the table and `contents`."""
    stem = Path(table.name.removesuffix(".gz")).stem
    path = output or Path(f"{stem}.{contents}.csv")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give --output the name of a file.")
    if path.exists() and table.exists() and path.samefile(table):
        raise InputError(f"{path} is the table itself. Give --output another name.")
    return path


def choose_image(table: Path, output: Path, plot: Path | None) -> Path:
    image = plot or output.with_suffix(".svg")
    if image.suffix.lower() != ".svg" or image.is_dir():
        raise InputError(f"the curve cannot be drawn in {image}. Give --plot a file named *.svg.")
    if image.resolve() in (table.resolve(), output.resolve()):
        raise InputError(f"{image} is the table or the output. Give --plot another name.")
    return image


def check_new(paths: list[Path]) -> None:
    if taken := [str(path) for path in paths if path.exists()]:
        raise InputError(
            f"this would replace {' and '.join(taken)}. Add --overwrite, or give another name."
        )


def write_rows(path: Path, identifiers: pd.DataFrame, results: pd.DataFrame) -> None:
    """CSV of each row's line in the table, its identifiers and its `results`."""
    rows = pd.concat([identifiers.apply(_as_cells), results], axis=1)
    rows.columns = _as_cells(rows.columns.to_series())
    write_text(path, rows.to_csv(index_label="line", float_format="%.8g", lineterminator="\n"))


def _as_cells(column: pd.Series) -> pd.Series:
    """Whole numbers keep every digit, and no text can start a spreadsheet's formula."""
    if column.dtype.kind == "f":
        return column.map(lambda value: f"{value:.{15 if value % 1 else 17}g}", na_action="ignore")
    return column.astype("string").replace(_FORMULA, "'", regex=True)
