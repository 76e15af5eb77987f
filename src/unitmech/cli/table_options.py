"""The options of commands that read a user's table."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from unitmech.tables.options import Reading

Drop = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out. Repeatable.")
]
Keep = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="Use a column that looks like an identifier. Repeatable."),
]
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
    typer.Option(
        metavar="CODE",
        help="A code for a missing cell. Repeatable. Turns off the search for codes such as -999.",
    ),
]


def reading(
    drop: Drop, sheet: Sheet, decimal: Decimal, dates: Dates, missing: Missing
) -> "Reading":
    from unitmech.schema import validate
    from unitmech.tables.options import Reading

    given = {"sheet": sheet, "decimal": decimal, "dates": dates, "missing": missing or None}
    return validate(Reading, {"drop": drop or (), **given})
