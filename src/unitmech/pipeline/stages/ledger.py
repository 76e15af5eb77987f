"""Records a run. Snakemake deletes declared outputs, so it is given only a receipt."""

from unitmech.evidence.gates import Judged
from unitmech.evidence.ledger.recording import record_run
from unitmech.files import write_text
from unitmech.pipeline.stages.tickets import LedgerTicket
from unitmech.project import Config, Project
from unitmech.schema import read_result


def run(ticket: LedgerTicket) -> None:
    config = Config(record_reproductions=ticket.record_reproductions, data_dir=str(ticket.data))
    judged = read_result(Judged, ticket.inputs["judged"])
    outcome = record_run(Project(ticket.root, config), judged, (ticket.code, ticket.sources))
    write_text(ticket.outputs["receipt"], outcome.model_dump_json())
