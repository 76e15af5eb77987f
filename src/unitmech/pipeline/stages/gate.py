"""Gathers a run's cells and judges its gates. A failed gate is a result, so the job exits 0."""

from collections.abc import Sequence
from statistics import fmean

from unitmech.evidence.gates import Judged, judge
from unitmech.evidence.measurements import Measurements, WorldSummary
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.traits import with_traits
from unitmech.files import digest, write_text
from unitmech.pipeline.stages.evaluate import JobScores, over_jobs
from unitmech.pipeline.stages.tickets import GateTicket
from unitmech.schema import read_result


def run(ticket: GateTicket) -> None:
    parts = [read_result(JobScores, path) for path in ticket.inputs.values()]
    design = with_traits(Design.model_validate(ticket.design), ticket.root, ticket.data)
    measurements = gather(design, parts)
    judged = Judged(measurements=measurements, gates=judge(measurements))
    write_text(ticket.outputs["judged"], judged.model_dump_json())


def gather(design: Design, parts: Sequence[JobScores]) -> Measurements:
    """The result does not depend on how the cells were split into jobs."""
    cells = {result.cell: result for part in parts for result in part.cells}
    draws = {(world, seed): summary for part in parts for world, seed, summary in part.draws}
    examples = [part.example for part in parts if part.example]
    answers = {name: answer for each in examples for name, answer in each.learners.items()}
    learners = {name: answers[name] for name in design.learners if name in answers}
    return Measurements(
        design=design,
        cells=[cells[cell] for cell in design.cells() if cell in cells],
        worlds={
            world: _over_seeds([draws[world, seed] for seed in design.seeds])
            for world in design.worlds
        },
        example=examples[0].model_copy(update={"learners": learners}),
        faults=sorted({fault for part in parts for fault in part.faults}),
        **over_jobs([*map(vars, parts)]),
    )


def _over_seeds(draws: Sequence[WorldSummary]) -> WorldSummary:
    facts = {
        name: fmean(d.facts[name] for d in draws if name in d.facts) for name in draws[0].facts
    }
    prints = digest([draw.fingerprint for draw in draws])
    return draws[0].model_copy(update={"facts": facts, "fingerprint": prints})
