"""Records a run. Snakemake deletes declared outputs, so it is given only a receipt."""

from unitmech.evidence.gates import Judged
from unitmech.evidence.ledger.recording import record_run
from unitmech.files import write_text
from unitmech.pipeline.stages.tickets import LedgerTicket
from unitmech.project import Config, Project
from unitmech.schema import read_result


def run(ticket: LedgerTicket) -> None:
    project = Project(ticket.root, Config(record_reproductions=ticket.record_reproductions))
    outcome = record_run(project, read_result(Judged, ticket.inputs["judged"]))
    write_text(ticket.outputs["receipt"], outcome.model_dump_json())
