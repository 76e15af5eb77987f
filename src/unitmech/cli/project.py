"""Commands that make and run a project: `init`, `check`, `plan` and `run`."""

import os
import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from unitmech.cli.options import Experiment


class Template(StrEnum):
    SIMULATION = "simulation"
    TABLES = "tables"
    CLASSES = "classes"
    SCORES = "scores"


def init(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or one with other work.")
    ],
    template: Annotated[
        Template,
        typer.Option(
            help="What to start from: a simulator and a model of your own, regressions on tables, "
            "classifiers, or another tool's scores."
        ),
    ] = Template.SIMULATION,
) -> None:
    """Make a project, with an example experiment that is ready to run."""
    from unitmech.pipeline.scaffold import make_project

    make_project(folder, template)
    first = "record my-paper/moons scores.csv" if template is Template.SCORES else "run"
    print(f"Made a project. To run it:\n\n  cd {shlex.quote(str(folder))}\n  unitmech {first}\n")
    print("Its claim and its protocol are in config/papers/my-paper.")


def check(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PLUGIN",
            help="A plug-in's file, or an import path. The default is all that protocols name.",
        ),
    ] = None,
    classes: Annotated[
        bool, typer.Option("--classes", help="Try a plug-in that no protocol names on classes.")
    ] = False,
) -> None:
    """Try your own learners, worlds, corruptions and metrics.

    Each must give finite values of the right shape, and repeat them. Exits with 1 if one fails.
    """
    from unitmech.pipeline.checking import fault_of, find_subjects

    faults = 0
    for subject in find_subjects(names or [], classes):
        fault = fault_of(subject)
        faults += fault is not None
        print(f"FAILED {subject}\n  {fault}" if fault else f"ok     {subject}", flush=True)
    raise typer.Exit(1 if faults else 0)


def plan(
    experiment: Experiment,
    pilot: Annotated[
        bool, typer.Option(help="If results/ holds no run to judge by, time a few fits.")
    ] = True,
) -> None:
    """Estimate an experiment's time, disk space and statistical power."""
    from unitmech.evidence.protocol.loading import find_experiment
    from unitmech.pipeline.planning import describe_plan
    from unitmech.project import Project

    project = Project.open()
    print(describe_plan(project, *find_experiment(project, experiment), pilot))


def run(context: typer.Context) -> None:
    """Run the experiments of the project in this folder.

    Arguments go to Snakemake. `unitmech run smoke` is a quick trial, and `-n` only lists the jobs.
    """
    # Snakemake finds the packaged default profile beside the packaged Snakefile.
    packaged = Path(__file__).parents[1] / "workflow" / "Snakefile"
    own = Path("Snakefile").exists() or Path("workflow/Snakefile").exists()
    snakefile = [] if own else ["--snakefile", str(packaged)]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *snakefile, *context.args])
