"""`unitmech predict`: predictions, intervals and suspect labels for a user's table."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from unitmech.cli.options import (
    AsJson,
    Dates,
    Decimal,
    Drop,
    Encoding,
    Keep,
    Missing,
    Overwrite,
    Seed,
    Sheet,
    Table,
    Time,
    Unit,
    is_panel,
    reading_options,
)
from unitmech.errors import InputError

LONG_FIT = 20_000
"""From this many rows, a log gets a line for each step."""


def _file(description: str, metavar: str = "FILE") -> Any:
    return typer.Option(metavar=metavar, help=description)


def predict(
    table: Table,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column to predict.")
    ] = None,
    unit: Unit = None,
    time: Time = None,
    new: Annotated[Path | None, _file("More rows to predict, with the same columns.")] = None,
    save: Annotated[Path | None, _file("Save the fitted model to this file.", "MODEL")] = None,
    model: Annotated[Path | None, _file("Predict TABLE with a saved model.", "MODEL")] = None,
    output: Annotated[
        Path | None, _file("The CSV to write. Default: NAME.predictions.csv.")
    ] = None,
    overwrite: Overwrite = False,
    coverage: Annotated[float, typer.Option(metavar="P", help="The intervals' coverage.")] = 0.9,
    trust_labels: Annotated[
        bool, typer.Option("--trust-labels", help="Take every label as correct.")
    ] = False,
    seed: Seed = 0,
    drop: Drop = None,
    keep: Keep = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing: Missing = None,
    as_json: AsJson = False,
) -> None:
    """Predict a column of your table, and find its suspect labels."""
    if not 0 < coverage < 1:
        raise InputError(f"--coverage must lie between 0 and 1, such as 0.9, not {coverage:g}.")
    if (target is None) == (model is None):
        raise InputError("give --target COLUMN to fit a model, or else --model MODEL to reuse one.")
    panel = is_panel(unit, time)
    if model and (new or save or trust_labels or panel):
        raise InputError(
            "--model fits nothing, so it takes no --new, --save, --trust-labels or --unit."
        )
    from unitmech import PanelRegressor, UnitRegressor
    from unitmech.analysis import predict as analysis
    from unitmech.analysis.output import write_rows
    from unitmech.tables.reading import read_table

    written = _outputs(table, new, model, output, save, overwrite)
    # A unit's labels may look like numbers with a few faults, as 207 and 207a do.
    keep = [*(keep or ()), *[str(unit)] * panel]
    reading = reading_options(drop, keep, encoding, sheet, decimal, dates, missing)
    log, result, lines = sys.stderr if as_json else sys.stdout, {}, []
    # Every file is read before the fit, so that a fault in one costs no wait.
    source = table if model else new
    fresh = analysis.read_new(source, reading) if source else None
    if model:
        regressor = analysis.load(model)
    else:
        given = read_table(table, reading), str(target), reading.keep
        if panel:
            training, roles = analysis.prepare_panel(*given, str(unit), time)
            regressor = PanelRegressor(**roles, trust_labels=trust_labels, random_state=seed)
        else:
            training = analysis.prepare(*given)
            regressor = UnitRegressor(trust_labels=trust_labels, random_state=seed)
        warnings = [f"Warning: {warning}" for warning in training.warnings]
        print(*training.notes, *warnings, sep="\n", file=log, flush=True)
        with _showing_steps(len(training.labelled.target) >= LONG_FIT) as progress:
            found, rows = analysis.fit(training, regressor, coverage, progress)
        if save:
            regressor.save(save)
        write_rows(written["output"], analysis.unused(training.table, regressor), rows)
        result = found.model_dump(mode="json") | {"warnings": training.warnings}
        filled = f", {found.unlabelled:,} of them for rows with no label" * bool(found.unlabelled)
        lines = ["", *analysis.describe(found), ""]
        lines.append(f"Wrote {len(rows):,} predictions to {written['output']}{filled}.")
    if fresh:
        print(*(f"{source}: {note}" for note in fresh.notes), sep="\n", file=log)
        path, rows = (
            written.get("new", written["output"]),
            analysis.predict(regressor, fresh, coverage),
        )
        write_rows(path, analysis.unused(fresh, regressor), rows)
        lines.append(f"Wrote {len(rows):,} predictions to {path}.")
    if as_json:
        print(json.dumps(result | {name: str(path) for name, path in written.items()}, indent=2))
    else:
        print(*lines, *([f"Saved the model in {save}."] if save else []), sep="\n")


def _outputs(
    table: Path,
    new: Path | None,
    model: Path | None,
    output: Path | None,
    save: Path | None,
    overwrite: bool,
) -> dict[str, Path]:
    """The files to write. None of them may be an input, or another of them."""
    from unitmech.analysis.output import check_new, choose_path

    written = {"output": choose_path(table, output, "predictions")}
    if new:
        written["new"] = written["output"].with_name(choose_path(new, None, "predictions").name)
    if save:
        written["model"] = save
    taken = [path.resolve() for path in (table, new, model) if path]
    for path in written.values():
        if path.resolve() in taken or path.is_dir():
            raise InputError(
                f"{path} is a folder, an input or another output. Give --output or --save "
                "another name."
            )
        taken.append(path.resolve())
    if not overwrite:
        check_new([*written.values()])
    return written


@contextmanager
def _showing_steps(long: bool) -> Iterator[Callable[[str], None]]:
    """A spinner and a clock on a terminal. A log gets plain lines, if the fit is long."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = SpinnerColumn(), "{task.description}", TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Encoding the columns", total=None)

        def show(step: str) -> None:
            bar.update(task, description=step)
            if bar.disable and long:
                print(step, file=sys.stderr, flush=True)

        yield show
