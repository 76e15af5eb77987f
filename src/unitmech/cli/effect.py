"""`unitmech effect`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unitmech.cli import table_options as options
from unitmech.cli.page_option import Report
from unitmech.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from unitmech.analysis.binary import BinaryAnalysis
    from unitmech.analysis.dose import DoseAnalysis
    from unitmech.analysis.variables import Variables

    Result = tuple[BinaryAnalysis | DoseAnalysis, pd.DataFrame, list[str]]


def command(
    table: Annotated[Path, typer.Argument(help="CSV or other text, Excel, Parquet or Stata.")],
    treatment: Annotated[str, typer.Option(metavar="COLUMN", help="What was done to each row.")],
    outcome: Annotated[str, typer.Option(metavar="COLUMN", help="Numbers, or two values.")],
    covariates: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B,...", help="Pretreatment columns. Default: all the others."),
    ] = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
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
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    missing: options.Missing = None,
    report: Report = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Estimate a treatment's effect, on average and for each row."""
    from unitmech.analysis.output import choose_path, write_rows
    from unitmech.analysis.variables import Roles, select_variables
    from unitmech.tables.reading import read_table

    path = choose_path(table, output)
    roles = Roles(treatment, outcome, covariates or (), keep or (), propensity)
    variables = select_variables(
        read_table(table, options.reading(drop, sheet, decimal, dates, missing)), roles
    )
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


def _binary(
    variables: "Variables", treated: str | None, seed: int, report: Path | None
) -> "Result":
    from unitmech.analysis import binary

    analysis, rows = binary.analyse(variables, treated, seed)
    if report:
        from unitmech.report.html import write_alone
        from unitmech.report.treatment import treatment_page

        write_alone(treatment_page(analysis), report)
    return analysis, rows, binary.describe(analysis)


def _dose(variables: "Variables", seed: int, image: Path, report: Path | None) -> "Result":
    from unitmech.analysis import dose
    from unitmech.files import write_text
    from unitmech.report.dose import dose_charts, dose_page
    from unitmech.report.drawing import side_by_side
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
