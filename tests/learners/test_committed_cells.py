"""One committed cell of each of our learners, trained again and set beside its record."""

from importlib import import_module
from typing import NamedTuple

import pytest
from support import ROOT

from unitmech.code import libraries
from unitmech.evidence.audit.reruns import Pick
from unitmech.evidence.celltable import as_stored
from unitmech.evidence.ledger.ledger import Run
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.stages.evaluate import score
from unitmech.project import Project

ROUNDING = 1e-8
"""Some metrics are themselves rounding errors."""


class Pin(NamedTuple):
    """The first cell of a world and a model in an experiment's latest confirmatory run."""

    experiment: str
    world: str
    model: str
    drift: float = 0.0
    """The relative change allowed in the record's own environment. It is above zero only where the
    cell's last bits follow the CPU's vector width, or sums have been reordered since the record."""


# Remove a learner's line when its method changes on purpose.
CELLS = {
    "bayes_types": Pin("token-causation/types", "independent", "declares_rank"),
    "carried_residual": Pin("learning-discoscm/k1", "event_noise", "carried_residual"),
    "direct": Pin("learning-discoscm/e01", "matched", "direct_cauchy"),
    "dose_network": Pin("continuous-treatment/simu1", "simu1", "vcnet"),
    "identities": Pin("ualbm/identities", "cauchy", "identities", 1e-12),
    "inspected_unit": Pin("ualbm/diagnostics", "diabetes", "penalised_ualbm"),
    "mixture": Pin("learning-discoscm/e01", "matched", "cauchy_mixture"),
    "propensity_score": Pin("continuous-treatment/simu1", "simu1", "propensity_score", 1e-12),
    "sampled_affine": Pin("token-causation/affine", "cauchy", "sampled_affine"),
    "sampled_unit": Pin("learning-discoscm/k1", "event_noise", "updated"),
    "unit": Pin("learning-discoscm/e01", "matched", "cauchy_unit"),
    "updated_unit": Pin("learning-discoscm/k1", "event_noise", "updated_bilinear"),
    "varying_coefficient": Pin("learning-discoscm/e01", "matched", "varying_coefficient_cauchy"),
}


def trained_again(pick, results):
    """The cell's scores, from its jobs run in this process and so outside the firewall."""
    *jobs, evaluation, _ = plan_jobs(pick.design(), Project.open(ROOT), results)
    for job in jobs:
        run = import_module(f"unitmech.pipeline.stages.{job.stage}").run
        run(job, "process") if job.stage == "train" else run(job)
    return score(evaluation)


@pytest.mark.parametrize("learner", CELLS)
def test_a_committed_cell_is_what_its_learner_gives_today(learner, tmp_path):
    experiment, world, model, drift = CELLS[learner]
    folders = ROOT.glob("ledgers/{}/runs/{}-confirmatory-*".format(*experiment.split("/")))
    run = max(map(Run.read, folders), key=lambda run: run.record.lock.attempt)
    assert run.record.design.learners[model].use == learner
    old = next(row for row in run.cells() if (row.cell.world, row.cell.model) == (world, model))
    scores = trained_again(Pick(run, old.cell), tmp_path)
    (new,) = as_stored(run.record.design, scores.cells)
    assert (new.status, new.parameters) == ("ok", old.parameters)
    assert old.metrics
    found = {name: new.metrics.get(name) for name in old.metrics}
    here = scores.environment | libraries(run.record.design.uses(), ROOT)
    if all(here.get(name, own) == own for name, own in run.record.environment.items()):
        assert found == pytest.approx(old.metrics, rel=drift, abs=ROUNDING if drift else 0)
    else:
        # Training magnifies another CPU's rounding, and a share of a few test rows moves in jumps.
        tolerance = run.record.design.tolerance.cell
        near = [
            found[name] == pytest.approx(value, rel=tolerance, abs=ROUNDING)
            for name, value in old.metrics.items()
        ]
        assert sum(near) >= 0.75 * len(near), (found, old.metrics)
