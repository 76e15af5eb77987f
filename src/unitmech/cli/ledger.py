"""Commands that lock and check evidence: `freeze`, `amend`, `rename`, `audit` and `bundle`."""

from pathlib import Path
from typing import Annotated

import typer

from unitmech.cli.options import AsJson, Experiment, Paper
from unitmech.errors import InputError

_OUTPUT = Path("results/evidence.zip")


def freeze(
    experiment: Experiment,
    reference: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Store where you have published the lock's digest."),
    ] = "",
    restore: Annotated[
        bool,
        typer.Option("--restore", help="Put back recorded runs that only results/ still holds."),
    ] = False,
) -> None:
    """Lock an experiment's plan, code and data before its final run.

    Commit your code first. The next run uses the confirmatory seeds, and gives the verdict.
    """
    from unitmech.evidence import freezing
    from unitmech.evidence.protocol.loading import find_experiment
    from unitmech.evidence.wording import describe_lock
    from unitmech.project import Project

    project = Project.open()
    paper, name = find_experiment(project, experiment)
    if restore:
        for entry in freezing.restore(project, paper):
            print(f"Restored {entry} to ledgers/{paper}.")
    print(describe_lock(freezing.freeze(project, paper, name, reference), paper))


def amend(
    experiment: Experiment,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Your reason, which is recorded.")],
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Only withdraw the latest verdict.")
    ] = False,
    never_ran: Annotated[
        bool,
        typer.Option("--never-ran", help="Keep the seeds, as the frozen experiment never ran."),
    ] = False,
) -> None:
    """Freeze a changed experiment again, or withdraw its verdict.

    Give the protocol new confirmatory seeds first. Every earlier attempt stays on record.
    """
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
    print(describe_lock(amendment.opens, amendment.paper))
    print(f"Since {earlier}, which stays listed:")
    print(*indented(amendment.differences or ["nothing has changed"]), sep="\n")


def rename(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The paper's name.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")],
) -> None:
    """Rename a paper, and keep its locks and records."""
    from unitmech.evidence.renaming import rename_paper
    from unitmech.project import Project

    rename_paper(Project.open(), old, new)
    print(f"The paper {old} is now {new}, in config/ and in ledgers/.")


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
        typer.Option(
            min=0, metavar="N", help="Repeat N random fits, and test that no test label leaked."
        ),
    ] = 0,
    cell: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Repeat this fit: [RUN/]world/corruption/level/model/seed."
        ),
    ] = None,
    replicate: Annotated[
        str | None,
        typer.Option(
            metavar="PHRASE", help="Repeat the experiments on new seeds, made from any phrase."
        ),
    ] = None,
    results: Annotated[
        bool, typer.Option(help="Also check the scores and the report in results/.")
    ] = True,
    as_json: AsJson = False,
) -> None:
    """Check that the recorded verdicts follow from their runs.

    Exits with 0 if all that was checked holds, whatever the verdicts, and with 1 if not.
    """
    from unitmech.evidence import audit as auditing
    from unitmech.evidence.audit.findings import describe_audit
    from unitmech.evidence.bundle import unpacked
    from unitmech.pipeline.retraining.receipts import receipts
    from unitmech.pipeline.retraining.rerun import rerun
    from unitmech.project import Project
    from unitmech.report.manifest import edited_report, stale_report

    depth = auditing.Depth(results, retrain, cell or (), replicate)
    tools = auditing.Tools(receipts, rerun, stale_report, edited_report)
    if target and target.endswith(".zip"):
        with unpacked(Path(target)) as folder:
            found = auditing.audit(Project.open(folder), None, depth, tools)
    else:
        found = auditing.audit(Project.open(), target, depth, tools)
    print(found.model_dump_json(indent=1) if as_json else describe_audit(found))
    raise typer.Exit(0 if found.sound else 1)


def bundle(
    paper: Paper = None,
    output: Annotated[Path, typer.Option(metavar="FILE.zip", help="Where to write it.")] = _OUTPUT,
    data: Annotated[bool, typer.Option("--data", help="Pack the runs' real data too.")] = False,
) -> None:
    """Pack the evidence into one anonymous archive, for a reviewer."""
    from unitmech.evidence.bundle import write_bundle
    from unitmech.pipeline.jobs import data_files
    from unitmech.project import Project

    packed = write_bundle(Project.open(), paper, output, data_files if data else None)
    check = f"A reviewer checks it with `unitmech audit {output}`."
    print(f"Wrote {output} (runs: {packed.runs}). {check}", *packed.lacking, sep="\n")
