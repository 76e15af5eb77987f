"""Cells that are added to a finished run. They are runs of their own, and serve no gate."""

import sys
from collections import defaultdict
from collections.abc import Iterator

from unitmech.component import Use
from unitmech.errors import InputError
from unitmech.evidence.ledger.ledger import Ledger, Run, open_ledger
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.gates import Setting
from unitmech.evidence.protocol.loading import load_design
from unitmech.evidence.protocol.settings import filled
from unitmech.files import digest
from unitmech.project import Project


def added_designs(project: Project, paper: str, experiment: str) -> list[Design]:
    """The runs of a protocol's `added` section: those recorded, then the cells they lack."""
    ledger = open_ledger(project, paper)
    locks = ledger.locks_of(experiment)
    runs = ledger.runs_under(locks[-1]) if locks else []
    if not runs or ledger.withdrawal(locks[-1]):
        waiting = "has no verdict of record yet, so its added cells wait for a later run"
        print(f"{paper}/{experiment} {waiting}.", file=sys.stderr)
        return []
    whole = load_design(project, paper, experiment, "added")
    seen = runs[0].record.previously_seen
    whole = whole.model_copy(update={"adds_to": runs[0].id, "previously_seen": seen})
    wanted = dict(_pairs(whole))
    recorded = [filled(run.record.design) for run in ledger.added_to(runs[0])]
    current = [own for own in recorded if dict(_pairs(own)).items() <= wanted.items()]
    done = {pair for design in (runs[0].record.design, *current) for pair, _ in _pairs(design)}
    lacking: dict[tuple[str, ...], list[Setting]] = defaultdict(list)
    for world in whole.worlds:
        if models := tuple(model for model in whole.learners if (world, model) not in done):
            lacking[models] += [Setting(world, *arm) for arm in whole.arms()]
    return current + [whole.part(places, own, whole.seeds) for own, places in lacking.items()]


def original_of(design: Design, ledger: Ledger) -> Run:
    """The run that an added design extends."""
    for run in ledger.runs_of(design.experiment, "confirmatory"):
        if run.id == design.adds_to:
            return run
    raise InputError(f"{ledger.folder} lacks {design.adds_to}, the run that these cells add to.")


def _pairs(design: Design) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    """The names of each world and learner, with their settings."""

    def settings(use: Use) -> str:
        return digest(use.model_dump(mode="json", exclude={"about"}))

    learners = {model: settings(use) for model, use in design.learners.items()}
    for world, use in design.worlds.items():
        own = settings(use)
        yield from (((world, model), (own, other)) for model, other in learners.items())
