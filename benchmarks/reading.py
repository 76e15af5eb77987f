"""`read_table` beside `pandas.read_csv`, on one table saved in several ways. Takes a row count."""

import sys

import pandas as pd
from table_commands import mixed
from timing import header, row, scratch, seconds

from unitmech.tables.reading import read_table

FORMS = {
    "Commas": {},
    "Windows line ends, `NA` in the gaps": {"lineterminator": "\r\n", "na_rep": "NA"},
    "Semicolons and decimal commas": {"sep": ";", "decimal": ","},
}


def race(name, table, form):
    dialect = {key: form[key] for key in ("sep", "decimal") if key in form}
    with scratch() as folder:
        table.to_csv(path := folder / "table.csv", index=False, **form)
        ours = seconds(lambda: read_table(path), 3)
        theirs = seconds(lambda: pd.read_csv(path, **dialect), 3)
    row(name, len(table), ours, theirs, ours / theirs)


if __name__ == "__main__":
    header("File", "Rows", "`read_table`, s", "`pandas.read_csv`, s", "Ratio")
    table = mixed(int(sys.argv[1]) if sys.argv[1:] else 500_000)
    for name, form in FORMS.items():
        race(name, table, form)
