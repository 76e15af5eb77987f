"""`unitmech amend`."""

from typing import Annotated

import typer

from unitmech.cli.experiment_argument import Experiment


def command(
    experiment: Experiment,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes into the ledger.")],
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Withdraw the latest verdict, and open no attempt.")
    ] = False,
    never_ran: Annotated[
        bool,
        typer.Option("--never-ran", help="Declare that the attempt never ran, and keep its seeds."),
    ] = False,
) -> None:
    """Open a new attempt on fresh seeds, or withdraw a verdict."""
    from unitmech.errors import InputError
    from unitmech.evidence import freezing
    from unitmech.evidence.protocol.loading import find_experiment
    from unitmech.evidence.wording import describe_lock, indented
    from unitmech.project import Project

    if withdraw and never_ran:
        raise InputError("an attempt that never ran has no verdict to withdraw. Drop one option.")
    project = Project.open()
    names = find_experiment(project, experiment)
    if withdraw:
        amendment = freezing.withdraw(project, *names, reason)
    else:
        amendment = freezing.amend(project, *names, reason, never_ran)
    earlier = f"attempt {amendment.amends.attempt}"
    if amendment.opens is None:
        print(f"The verdict of {experiment}, {earlier}, is withdrawn. Its records stay listed.")
        return
    print(describe_lock(amendment.opens))
    print(f"Since {earlier}, which stays listed:")
    print(*indented(amendment.differences or ["nothing has changed"]), sep="\n")
