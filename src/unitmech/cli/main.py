"""The list of commands. Each imports its heavy libraries only when it runs."""

import atexit
import gc
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from unitmech import __version__
from unitmech.cli import effect, ledger, predict, project, results, tables
from unitmech.errors import InputError

COMMANDS: tuple[Callable[..., None], ...] = (
    project.init, project.check, project.run, project.plan, ledger.freeze, results.record,
    results.status, results.report, ledger.audit, ledger.bundle, ledger.amend, ledger.rename,
    predict.predict, tables.compare, effect.effect, tables.data,
)  # fmt: skip
_PASSED_ON: dict[str, Any] = {
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
    "options_metavar": "[SNAKEMAKE ARGUMENTS]",
}

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 100, "help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"unitmech {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Test a claim about a method in a frozen experiment that others can audit.

    Start with `unitmech init DIR`. To analyse a table of your own, with no project, use `predict`,
    `compare` or `effect`.
    """


for _command in COMMANDS:
    app.command(**_PASSED_ON if _command is project.run else {})(_command)


def main() -> None:
    # Full collections would take a sixth of the time that imports do.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)  # Or exit spends a third of a second collecting libraries' objects.
    try:
        app(prog_name="unitmech")
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
