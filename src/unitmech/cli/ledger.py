"""Commands that lock and check evidence: `freeze`, `amend`, `audit` and `bundle`."""

from pathlib import Path
from typing import Annotated

import typer

from unitmech.cli.project import Experiment
from unitmech.errors import InputError

_OUTPUT = Path("results/evidence.zip")


def freeze(
    experiment: Experiment,
    reference: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where you posted the lock's digest.")
    ] = "",
) -> None:
    """Lock a protocol's confirmatory tier, with its code and data."""
    from unitmech.evidence import freezing
    from unitmech.evidence.protocol.loading import find_experiment
    from unitmech.evidence.wording import describe_lock
    from unitmech.project import Project

    project = Project.open()
    print(describe_lock(freezing.freeze(project, *find_experiment(project, experiment), reference)))


def amend(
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


def audit(
    target: Annotated[
        str | None,
        typer.Argument(
            metavar="TARGET",
            help="A paper, a paper/experiment, or a bundle's .zip. By default, all.",
        ),
    ] = None,
    retrain: Annotated[
        int,
        typer.Option(min=0, metavar="N", help="Train N random cells again, and test for leaks."),
    ] = 0,
    cell: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Retrain this cell: [RUN/]world/corruption/level/model/seed."
        ),
    ] = None,
    replicate: Annotated[
        str | None, typer.Option(metavar="PHRASE", help="Run the gates on seeds from your phrase.")
    ] = None,
    results: Annotated[
        bool, typer.Option(help="Check the metrics and the report in results/.")
    ] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check the ledgers. Exit 0: sound, whatever the verdicts. 1: something does not hold."""
    from unitmech.cli import auditing
    from unitmech.evidence.bundle import unpacked
    from unitmech.project import Project

    depth = auditing.Depth(results, retrain, cell or (), replicate)
    if target and target.endswith(".zip"):
        with unpacked(Path(target)) as folder:
            found = auditing.audit(Project.open(folder), None, depth)
    else:
        found = auditing.audit(Project.open(), target, depth)
    print(found.model_dump_json(indent=1) if as_json else auditing.describe_audit(found))
    raise typer.Exit(0 if found.sound else 1)


def bundle(
    paper: Annotated[
        str | None, typer.Argument(metavar="PAPER", help="One paper. By default, all.")
    ] = None,
    output: Annotated[Path, typer.Option(metavar="FILE.zip", help="The archive.")] = _OUTPUT,
) -> None:
    """Pack the evidence into one anonymous archive, for the audit."""
    from unitmech.evidence.bundle import write_bundle
    from unitmech.project import Project

    runs = write_bundle(Project.open(), paper, output)
    print(f"Wrote {output} (runs: {runs}). A reviewer checks it with `unitmech audit {output}`.")
