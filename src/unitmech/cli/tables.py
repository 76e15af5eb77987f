"""Commands for a user's table, `compare`, and `data` for the public ones."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unitmech.errors import InputError, UnavailableError

if TYPE_CHECKING:
    from unitmech.tables.options import Reading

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


def compare(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="CSV or other text, Excel, Parquet or Stata.")
    ],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    classes: Annotated[
        bool, typer.Option("--classes", help="Treat a target of numbers as classes.")
    ] = False,
    group: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Never split up rows that share this column's value."),
    ] = None,
    unit: Unit = None,
    time: Time = None,
    drop: Drop = None,
    keep: Keep = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Run only this method, import path or plug-in. Repeatable."
        ),
    ] = None,
    max_rows: Annotated[
        int | None, typer.Option(metavar="N", help="Draw at most this many rows for each split.")
    ] = None,
    split_identical: Annotated[
        bool,
        typer.Option("--split-identical", help="Allow identical rows on both sides of a split."),
    ] = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing: Missing = None,
    report: Report = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Rank methods on your table, with clean and with corrupted labels."""
    from unitmech.analysis.comparison import plan_comparison, plan_panel_comparison, run_comparison
    from unitmech.analysis.display import show, showing_progress
    from unitmech.analysis.ranking import rank
    from unitmech.schema import validate
    from unitmech.worlds.panel import PanelWorld
    from unitmech.worlds.table import TableWorld

    settings = dict(reading_options(drop, keep, encoding, sheet, decimal, dates, missing))
    settings |= {"path": str(table), "target": target, "max_rows": max_rows}
    if is_panel(unit, time):
        if classes or group or split_identical:
            raise InputError(
                "a panel is split by --unit and has no classes. Leave out --group, "
                "--split-identical and --classes."
            )
        panel = validate(PanelWorld, settings | {"unit": unit, "time": time})
        comparison = plan_panel_comparison(panel, method or ())
    else:
        settings |= {"classes": classes, "group": group}
        settings |= {"group_identical": False if split_identical else None}
        comparison = plan_comparison(validate(TableWorld, settings), method or ())
    lines = [*comparison.notes, *(f"Warning: {warning}" for warning in comparison.warnings)]
    print(*lines, sep="\n", file=sys.stderr if as_json else sys.stdout, flush=True)
    with showing_progress(len(comparison.design.cells())) as progress:
        measurements = run_comparison(comparison, progress)
    rankings = rank(measurements)
    if as_json:
        about = {
            "target": comparison.target,
            "tier": comparison.design.tier,
            "seeds": comparison.design.seeds,
        }
        words = {"notes": comparison.notes, "warnings": comparison.warnings}
        arms = {"arms": [arm.as_json() for arm in rankings]}
        print(json.dumps(about | words | arms, indent=2))
    else:
        show(rankings)
    if report:
        from unitmech.report.compare import comparison_page
        from unitmech.report.html import write_alone

        write_alone(comparison_page(comparison, measurements, rankings), report)


def data(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="Default: every data set.")
    ] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Check the files, and download nothing.")
    ] = False,
) -> None:
    """Fetch the public data sets, and check their hashes.

    Exits with 1 if any is still missing or altered.
    """
    from unitmech.project import Project
    from unitmech.tables.catalogue import catalogue, find_dataset
    from unitmech.tables.fetching import fetch

    datasets = {name: find_dataset(name) for name in names or catalogue()}
    folder = (Project.open() if Project(Path()).papers.is_dir() else Project(Path())).data
    width, ready = max(map(len, datasets)), 0
    for name, dataset in datasets.items():
        try:
            fetch(name, folder, download=not offline)
        except UnavailableError as error:
            print(f"{name:{width}}  unavailable  {error}", flush=True)
        else:
            print(f"{name:{width}}  ready        sha256 {dataset.sha256[:12]}", flush=True)
            ready += 1
    print(f"{ready} of {len(datasets)} data sets are ready in {folder}.")
    raise typer.Exit(int(ready < len(datasets)))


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
