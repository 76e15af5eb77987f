"""The argument that `plan`, `freeze` and `amend` share."""

from typing import Annotated

import typer

Experiment = Annotated[
    str,
    typer.Argument(
        metavar="PAPER/EXPERIMENT", help="The protocol in config/papers/PAPER/EXPERIMENT.yaml."
    ),
]
