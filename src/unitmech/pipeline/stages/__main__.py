"""`python -P -m unitmech.pipeline.stages STAGE TICKET` runs one job."""

import atexit
import gc
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path

from unitmech.errors import DamagedError, InputError
from unitmech.files import file_digest, write_text
from unitmech.pipeline.stages import tickets
from unitmech.pipeline.stages.supervisor import in_words


def main(stage: str, path: str) -> None:
    # One thread a job gives the same bits whatever the number of cores.
    for library in ("OMP", "MKL", "OPENBLAS"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    ticket = tickets.read_ticket(stage, Path(path))
    _check_code(ticket)
    for given in ticket.inputs.values():
        # An archive checks each member as it is read. Damaged JSON can still parse.
        if given.suffix == ".json" and tickets.condition(given) == "damaged":
            raise DamagedError(given)
    if isinstance(ticket, tickets.TrainTicket):
        from unitmech.pipeline.stages.firewall import explaining_denials, raise_firewall

        # Before numpy and torch load: a thread or a handle from earlier would escape it.
        level = raise_firewall(ticket)
        with explaining_denials():
            import_module("unitmech.pipeline.stages.train").run(ticket, level)
    else:
        import_module(f"unitmech.pipeline.stages.{stage}").run(ticket)
    write_text(ticket.cost, f"{sum(os.times()[:4]):.2f}\n")
    for output in ticket.outputs.values():
        tickets.vouch(output)


def _check_code(ticket: tickets.Ticket) -> None:
    """A job that waited in a queue must not store edited code's results under the old key."""
    for name, planned in ticket.code.items():
        if file_digest(Path(name)) != planned:
            raise InputError(f"{name} was edited after this run began. Run again.")


if __name__ == "__main__":
    atexit.register(gc.freeze)  # Or exit spends a third of a second collecting torch's objects.
    try:
        main(*sys.argv[1:])
    except (InputError, OSError) as error:
        if error.__cause__:
            traceback.print_exception(error.__cause__)
        sys.exit(f"error: {in_words(error)}")
    except KeyboardInterrupt:
        sys.exit("error: it was interrupted. Run again: finished jobs are kept.")
