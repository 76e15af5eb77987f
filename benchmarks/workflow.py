"""A cold run of all of E01 beside a job per cell, and the other usual runs of `snakemake`."""

import os
import sys
from dataclasses import replace

from timing import FOLDER, ROOT, SNAKEMAKE, UNITMECH, command, fresh_clone, header, row, scratch

from unitmech.component import Use
from unitmech.corruptions.outcomes import Shuffle
from unitmech.evidence.protocol.loading import load_design
from unitmech.pipeline.stages.archive import writing
from unitmech.pipeline.stages.corrupt import corrupt
from unitmech.project import Project

E01 = "--config", "run=learning-discoscm/e01"
JOB_PER_CELL = """
rule all:
    input: expand("out/{model}-{draw}.json", model=MODELS, draw=DRAWS)
rule train:
    input: "{draw}.zip"
    output: "out/{model}-{draw}.zip"
    shell: "{PYTHON:q} {SCRIPT:q} train {wildcards.model} {input} {output}"
rule evaluate:
    input: "{draw}.zip", "out/{model}-{draw}.zip"
    output: "out/{model}-{draw}.json"
    shell: "{PYTHON:q} {SCRIPT:q} evaluate {wildcards.model} {input[0]} {output}"
"""


def job_per_cell(folder):
    """Seconds for all cells, from a sample of every learner in every world, less start-up."""
    design = load_design(Project.open(ROOT), "learning-discoscm", "e01", "confirmatory")
    for (name, use), level in zip(design.worlds.items(), (0.4, 0.1, 0.3, 0), strict=True):
        draw = use.build("world", ROOT).draw(0, None)
        outcomes, _ = corrupt(draw.public, Shuffle(), level, 0)
        splits = {key: replace(getattr(draw.public, key), outcome=y) for key, y in outcomes.items()}
        with writing(folder / f"{name}.zip") as put:
            put("public", replace(draw.public, **splits))
            put("truth", vars(draw.truth))
            for model, learner in design.learners.items():
                put(model, Use(use=learner.use, settings=learner.settings).model_dump_json())
    names = {
        "MODELS": [*design.learners],
        "DRAWS": [*design.worlds],
        "PYTHON": sys.executable,
        "SCRIPT": str(FOLDER / "one_cell.py"),
    }
    constants = "".join(f"{name} = {value!r}\n" for name, value in names.items())
    limits = 'wildcard_constraints: model=r"\\w+", draw=r"\\w+"\n'
    (folder / "Snakefile").write_text(constants + limits + JOB_PER_CELL)
    sample, start_up = (command([*SNAKEMAKE, "--cores", "all"], folder).seconds for _ in range(2))
    return (sample - start_up) * len(design.cells()) / len(design.worlds) / len(design.learners)


def main(clone):
    print(f"\nOn {os.cpu_count()} cores.")
    header("`snakemake`", "Seconds", "Peak GB")
    command([*UNITMECH, "report"], clone)  # Or the first run would draw every paper's pages.
    row("`smoke`, E01's 8 cells", command([*SNAKEMAKE, "smoke", *E01], clone))
    ours = command([*SNAKEMAKE, *E01], clone)
    row("E01's 1,400 cells", ours)
    row("The same, with nothing changed", command([*SNAKEMAKE, *E01], clone))
    with scratch() as folder:
        peer = job_per_cell(folder)
    row("E01 as a job per cell", f"{peer:,.0f} ({peer / ours.seconds:.1f}x ours)", "")
    row("K=1's 120 cells", command([*SNAKEMAKE, "--config", "run=learning-discoscm/k1"], clone))


if __name__ == "__main__":
    with fresh_clone() as root:
        main(root)
