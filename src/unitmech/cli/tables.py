"""Commands for a user's table, `compare` and `effect`, and `data` for the public ones."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unitmech.errors import InputError, UnavailableError

if TYPE_CHECKING:
    import pandas as pd

    from unitmech.analysis.binary import BinaryAnalysis
    from unitmech.analysis.dose import DoseAnalysis
    from unitmech.analysis.variables import Variables
    from unitmech.tables.options import Reading

    Result = tuple[BinaryAnalysis | DoseAnalysis, pd.DataFrame, list[str]]

Drop = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out. Repeatable.")
]
Keep = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN", help="Use a column as it is, despite its looks or codes. Repeatable."
    ),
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
    typer.Option(metavar="CODE", help="A code for a missing cell, or COLUMN=CODE. Repeatable."),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of a text file, as cp1250. Default: detected.")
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


def compare(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="CSV or other text, Excel, Parquet or Stata.")
    ],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    classes: Annotated[
        bool, typer.Option("--classes", help="The target's numbers are classes. Words always are.")
    ] = False,
    group: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Rows that share its value stay on one side."),
    ] = None,
    drop: Drop = None,
    keep: Keep = None,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A method, import path or plug-in. Repeatable."),
    ] = None,
    max_rows: Annotated[
        int | None, typer.Option(metavar="N", help="Draw at most this many rows for each split.")
    ] = None,
    split_identical: Annotated[
        bool, typer.Option("--split-identical", help="Let identical feature rows part.")
    ] = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing: Missing = None,
    report: Report = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Rank methods on your table, as its labels go bad."""
    from unitmech.analysis.comparison import plan_comparison, run_comparison
    from unitmech.analysis.display import show, showing_progress
    from unitmech.analysis.ranking import rank
    from unitmech.schema import validate
    from unitmech.worlds.table import TableWorld

    settings = dict(_reading(drop, keep, encoding, sheet, decimal, dates, missing))
    settings |= {"path": str(table), "target": target, "classes": classes, "group": group}
    settings |= {"max_rows": max_rows, "group_identical": False if split_identical else None}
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


def effect(
    table: Annotated[Path, typer.Argument(help="CSV or other text, Excel, Parquet or Stata.")],
    treatment: Annotated[str, typer.Option(metavar="COLUMN", help="What was done to each row.")],
    outcome: Annotated[str, typer.Option(metavar="COLUMN", help="Numbers, or two values.")],
    covariates: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B,...", help="Pretreatment columns. Default: all the others."),
    ] = None,
    drop: Drop = None,
    keep: Keep = None,
    continuous: Annotated[
        bool | None,
        typer.Option("--continuous/--binary", help="Default: by the treatment's values."),
    ] = None,
    treated: Annotated[
        str | None, typer.Option(metavar="VALUE", help="Which of two values is the treated arm.")
    ] = None,
    propensity: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Known probabilities of being in the treated arm."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="CSV of per-row effects. Default: NAME.effects.csv."),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE.svg", help="Image of a dose's curve. Default: beside the CSV."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Deals the folds.")] = 0,
    encoding: Encoding = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing: Missing = None,
    report: Report = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Estimate a treatment's effect, on average and for each row."""
    from unitmech.analysis.output import choose_path, write_rows
    from unitmech.analysis.variables import Roles, select_variables
    from unitmech.tables.reading import read_table

    path = choose_path(table, output)
    roles = Roles(treatment, outcome, covariates or (), keep or (), propensity)
    reading = _reading(drop, keep, encoding, sheet, decimal, dates, missing)
    variables = select_variables(read_table(table, reading), roles)
    print(*variables.notes, sep="\n", file=sys.stderr if as_json else sys.stdout, flush=True)

    if variables.looks_continuous if continuous is None else continuous:
        if treated is not None or propensity is not None:
            raise InputError(
                "--treated and --propensity are for a binary treatment, and this one is a dose."
            )
        image = _image_path(table, path, plot)
        analysis, rows, lines = _dose(variables, seed, image, report)
        written = {"output": str(path), "plot": str(image)}
    else:
        if plot is not None:
            raise InputError("--plot draws a dose's curve. For a binary treatment, use --report.")
        analysis, rows, lines = _binary(variables, treated, seed, report)
        written = {"output": str(path)}

    write_rows(path, variables, rows)
    if as_json:
        print(json.dumps(analysis.model_dump(mode="json") | written, indent=2))
    else:
        warnings = [f"Warning: {warning}" for warning in analysis.warnings]
        print("", *lines, "", *warnings, f"Wrote each row's effect to {path}.", sep="\n")
        if "plot" in written:
            print(f"Drew the curve in {written['plot']}.")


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


def _reading(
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


def _binary(
    variables: "Variables", treated: str | None, seed: int, report: Path | None
) -> "Result":
    from unitmech.analysis import binary

    analysis, rows = binary.analyse(variables, treated, seed)
    if report:
        from unitmech.report.effect import treatment_page
        from unitmech.report.html import write_alone

        write_alone(treatment_page(analysis), report)
    return analysis, rows, binary.describe(analysis)


def _dose(variables: "Variables", seed: int, image: Path, report: Path | None) -> "Result":
    from unitmech.analysis import dose
    from unitmech.files import write_text
    from unitmech.report.drawing import side_by_side
    from unitmech.report.effect import dose_charts, dose_page
    from unitmech.report.html import write_alone

    analysis, rows = dose.analyse(variables, seed)
    write_text(image, side_by_side(dose_charts(analysis)))
    if report:
        write_alone(dose_page(analysis), report)
    return analysis, rows, dose.describe(analysis)


def _image_path(table: Path, output: Path, plot: Path | None) -> Path:
    image = plot or output.with_suffix(".svg")
    if image.suffix.lower() != ".svg" or image.is_dir():
        raise InputError(f"the curve cannot be drawn in {image}. Give --plot a file named *.svg.")
    if image.resolve() in (table.resolve(), output.resolve()):
        raise InputError(f"{image} is the table or the output. Give --plot another name.")
    return image
