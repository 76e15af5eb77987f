"""The list of commands. Each imports its heavy libraries only when it runs."""

import atexit
import gc
import sys
from importlib import import_module
from typing import Annotated

import typer

from unitmech import __version__
from unitmech.errors import InputError

COMMANDS = (
    "status", "audit", "report", "bundle", "compare", "effect", "data",
    "init", "check", "run", "plan", "freeze", "amend",
)  # fmt: skip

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
    """Evidence for Unit Mechanism Learning, from a declared experiment to a checkable verdict."""


for _name in COMMANDS:
    _module = import_module(f"unitmech.cli.{_name}")
    app.command(_name, **getattr(_module, "OPTIONS", {}))(_module.command)


def main() -> None:
    atexit.register(gc.freeze)  # Or exit spends a third of a second collecting libraries' objects.
    try:
        app(prog_name="unitmech")
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
