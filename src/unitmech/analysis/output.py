"""The CSV file of per-row results."""

from pathlib import Path

import pandas as pd

from unitmech.analysis.variables import Variables
from unitmech.errors import InputError
from unitmech.files import write_text

_FORMULA = r"^(?=[=+\-@\t\r])"


def choose_path(table: Path, output: Path | None) -> Path:
    """By default, a file in the working folder that is named after the table."""
    stem = Path(table.name.removesuffix(".gz")).stem
    path = output or Path(f"{stem}.effects.csv")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give --output the name of a file.")
    if path.exists() and table.exists() and path.samefile(table):
        raise InputError(f"{path} is the table itself. Give --output another name.")
    return path


def write_rows(path: Path, variables: Variables, results: pd.DataFrame) -> None:
    """CSV of each row's line in the table, its identifiers and its `results`."""
    rows = pd.concat([variables.identifiers.apply(_as_cells), results], axis=1)
    rows.columns = _as_cells(rows.columns.to_series())
    write_text(path, rows.to_csv(index_label="line", float_format="%.8g", lineterminator="\n"))


def _as_cells(column: pd.Series) -> pd.Series:
    """Whole numbers keep every digit, and no text can start a spreadsheet's formula."""
    if column.dtype.kind == "f":
        return column.map("{:.17g}".format, na_action="ignore")
    return column.astype("string").replace(_FORMULA, "'", regex=True)
