from dataclasses import replace
from pathlib import Path

import numpy as np

from unitmech.evidence.protocol.loading import load_design
from unitmech.pipeline.execution import run_jobs
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.retraining.leak import prediction_digests, replace_sealed, trained_again
from unitmech.pipeline.stages.archive import Archive, writing
from unitmech.project import Project

PROJECT = Project(Path(__file__).parents[2])


def test_k1_reads_the_factual_test_outcome_and_not_the_grid(tmp_path):
    design = load_design(PROJECT, "learning-discoscm", "k1", "smoke")
    narrowed = {
        "worlds": {"same_unit": design.worlds["same_unit"]},
        "learners": {name: design.learners[name] for name in ("updated", "carried_residual")},
        "seeds": design.seeds[:1],
        "gates": [],
    }
    jobs = plan_jobs(design.model_copy(update=narrowed), PROJECT, tmp_path)[:-2]
    run_jobs(jobs)
    training, by_stage = jobs[-1:], {job.stage: job for job in jobs}
    first, truth = prediction_digests(training), by_stage["seal"].outputs["truth"]
    grid = Archive(truth)["0"]["grid"].location

    replace_sealed(jobs)
    assert not np.allclose(Archive(truth)["0"]["grid"].location, grid)
    assert trained_again(training) == first

    # The same test is able to fail: the factual outcomes, which are public, do change the bits.
    path = by_stage["corrupt"].outputs["rows"]
    records = {name: Archive(path)[name] for name in Archive(path).names()}
    test = records["0"].test
    records["0"] = replace(records["0"], test=replace(test, outcome=test.y[::-1].copy()))
    with writing(path) as put:
        for name, record in records.items():
            put(name, record)
    assert trained_again(training) != first
