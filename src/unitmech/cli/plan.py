"""`unitmech plan`."""

from typing import Annotated

import typer

from unitmech.cli.experiment_argument import Experiment


def command(
    experiment: Experiment,
    pilot: Annotated[
        bool, typer.Option(help="With no run in results/, time a few development cells.")
    ] = True,
) -> None:
    """An experiment's cells, time and disk, and its gates' power."""
    from unitmech.evidence.protocol.loading import find_experiment
    from unitmech.pipeline.planning import describe_plan
    from unitmech.project import Project

    project = Project.open()
    print(describe_plan(project, *find_experiment(project, experiment), pilot))
