"""`python -P -m unitmech.stages STAGE TICKET` runs one job."""

import os
import sys
from importlib import import_module
from pathlib import Path

from unitmech.errors import InputError
from unitmech.files import write_text
from unitmech.stages import tickets


def main(stage: str, path: str) -> None:
    # One thread a job gives the same bits whatever the number of cores.
    for library in ("OMP", "MKL", "OPENBLAS"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    ticket = tickets.read_ticket(stage, Path(path))
    if isinstance(ticket, tickets.TrainTicket):
        from unitmech.stages.firewall import raise_firewall

        # Before numpy and torch load: a thread or a handle from earlier would escape it.
        level = raise_firewall(ticket)
        import_module("unitmech.stages.train").run(ticket, level)
    else:
        import_module(f"unitmech.stages.{stage}").run(ticket)
    write_text(ticket.cost, f"{sum(os.times()[:4]):.2f}\n")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
