"""The list of commands. Each imports its heavy libraries only when it runs."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from unitmech.errors import InputError

COMMANDS = (
    "status", "plan", "freeze", "amend", "audit", "bundle", "report",
    "compare", "effect", "data", "init", "run", "check",
)  # fmt: skip

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _about() -> None:
    """Evidence for Unit Mechanism Learning, from a declared experiment to a checkable verdict."""


for _name in COMMANDS:
    if find_spec(f"unitmech.cli.{_name}"):
        _module = import_module(f"unitmech.cli.{_name}")
        app.command(_name, **getattr(_module, "OPTIONS", {}))(_module.command)


def main() -> None:
    try:
        app(prog_name="unitmech")
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
