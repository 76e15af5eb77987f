"""Puts public rows and sealed truth in separate files, and fingerprints what must never change."""

from unitmech.pipeline.stages.archive import Archive, fingerprint, writing
from unitmech.pipeline.stages.tickets import Ticket


def run(ticket: Ticket) -> None:
    draws = Archive(ticket.inputs["draws"])
    with writing(ticket.outputs["public"]) as publish, writing(ticket.outputs["truth"]) as seal:
        for name in map(str, range(draws["count"])):
            draw = draws[name]
            publish(name, draw["public"])
            seal(name, draw["truth"])
            prints = {"test": fingerprint(draw["public"].test), "truth": fingerprint(draw["truth"])}
            seal(f"{name}.notes", prints | {"facts": draw["facts"]})
