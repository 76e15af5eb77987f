import shlex
import sys
from pathlib import Path

from unitmech.pipeline.stages.tickets import read_ticket, ticket_path


def python(wildcards):
    """Jobs run on the Python that runs Snakemake, since keys and locks name its libraries."""
    # -P keeps the working folder off the import path, and so outside the firewall.
    return f"{shlex.quote(sys.executable)} -P"


def run_stage(wildcards):
    """A job ends when its parent, which is Snakemake, does."""
    return f"exec {python(wildcards)} -m unitmech.pipeline.stages --parent $PPID"


def ticket(stage, wildcards):
    return read_ticket(stage, ticket_path(Path("results"), stage, "-".join(wildcards)))


def scores_of_run(wildcards):
    files = ticket("gate", wildcards).inputs.values()
    return [f"results/evaluate/{file.parent.name}/scores.json" for file in files]


def gpus(wildcards):
    return 1 if ticket("train", wildcards).device == "cuda" else None


def learners_environment(wildcards):
    """The conda environment of a learner that is a command, if it declares one."""
    job = ticket("train", wildcards)
    return job.conda and str((job.root / job.conda).resolve())


def no_environment(wildcards):
    return None
