"""Runs a record's gates on seeds that a reviewer's phrase decides. Nothing is recorded."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from unitmech.errors import InputError
from unitmech.evidence.audit.findings import Notes, Replication
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.settings import filled
from unitmech.files import derive_seed
from unitmech.pipeline.execution import run_design
from unitmech.pipeline.retraining.rerun import part_of, require_runnable
from unitmech.project import Project


def seeds_from(phrase: str, design: Design) -> list[int]:
    """As many seeds as the design has, and none of its own."""
    used, fresh = set(design.seeds), []
    for index in count():
        seed = derive_seed(phrase, design.name, index) % 2**31
        if seed not in used:
            used.add(seed)
            fresh.append(seed)
        if len(fresh) == len(design.seeds):
            break
    return fresh


def replicate(project: Project, run: Run, phrase: str, notes: Notes) -> None:
    design = filled(run.record.design, project.root)
    settings = {setting for gate in design.gates for setting in gate.settings()}
    models = {model for gate in design.gates for model in (gate.candidate, *gate.rivals())}
    part = part_of(design, settings, models, seeds_from(phrase, design))
    part = part.model_copy(update={"gates": design.gates})
    try:
        require_runnable(project, run, part)
        with TemporaryDirectory() as folder:
            judged = run_design(part, project, Path(folder))
    except InputError as error:
        notes.skip(f"A replication of {run.folder}: {error}")
        return
    notes.replications.append(
        Replication(run=run.id, design=part, gates=judged.gates, recorded=run.record.gates)
    )
