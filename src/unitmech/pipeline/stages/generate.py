"""Draws each world at each seed."""

import numpy as np

from unitmech.errors import InputError
from unitmech.pipeline.stages.archive import writing
from unitmech.pipeline.stages.supervisor import watched
from unitmech.pipeline.stages.tickets import GenerateTicket
from unitmech.worlds.base import Draw, Folders


def run(ticket: GenerateTicket) -> None:
    worlds = {}
    for name, use in ticket.worlds.items():
        with watched(f"world {name!r}"):
            worlds[name] = use.build("world", ticket.root)
    with writing(ticket.outputs["draws"]) as put:
        put("count", len(ticket.draws))
        for position, (name, seed) in enumerate(ticket.draws):
            with watched(f"world {name!r}"):
                draw = worlds[name].draw(seed, Folders(ticket.root, ticket.data))
                check_draw(draw)
            put(str(position), vars(draw) | {"truth": vars(draw.truth)})


def check_draw(draw: Draw) -> None:
    public, truth = draw.public, draw.truth
    for split in ("train", "validation", "test"):
        rows = getattr(public, split)
        outcome = truth.outcome if split == "test" else rows.outcome
        shapes = rows.evidence.shape[:-1], rows.query.shape[:-1], np.shape(outcome)
        if set(shapes) != {(len(rows),)}:
            raise InputError(
                f"{split} rows need evidence (rows, features), query (rows, features) and outcome "
                f"(rows,), not {rows.evidence.shape}, {rows.query.shape} and {np.shape(outcome)}."
            )
        if not all(np.isfinite(part).all() for part in (rows.evidence, rows.query, outcome)):
            raise InputError(f"{split} rows hold a value that is not finite.")
        if len(rows.columns) not in (0, rows.evidence.shape[1]):
            raise InputError(f"{split} rows need one name in `columns` for each of the evidence's.")
        if rows.unit is not None and np.shape(rows.unit) != (len(rows),):
            raise InputError(f"{split} rows need one `unit` each.")
        if [*rows.classes] != [*public.train.classes]:
            raise InputError(f"{split} rows need the same `classes` as the training rows.")
        if rows.classes and not rows.are_classes(outcome):
            raise InputError(f"{split} outcomes must be positions in `classes`: 0, 1 and so on.")
    if not len(public.train) or not len(public.test):
        raise InputError("it drew no training rows or no test rows.")
    if truth.grid is not None:
        wanted = len(public.test), 0 if public.grid is None else len(public.grid)
        if truth.grid.shape != wanted:
            raise InputError(f"its oracle must be shaped {wanted}, not {truth.grid.shape}.")
