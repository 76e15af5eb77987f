"""`unitmech freeze`."""

from typing import Annotated

import typer

from unitmech.cli.experiment_argument import Experiment


def command(
    experiment: Experiment,
    reference: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where you posted the lock's digest.")
    ] = "",
) -> None:
    """Lock a protocol's confirmatory tier, with its code and data."""
    from unitmech.evidence.freezing import freeze
    from unitmech.evidence.protocol.loading import find_experiment
    from unitmech.evidence.wording import describe_lock
    from unitmech.project import Project

    project = Project.open()
    print(describe_lock(freeze(project, *find_experiment(project, experiment), reference)))
