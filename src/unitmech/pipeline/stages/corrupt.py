"""Corrupts outcomes, and emits the only file that a learner is given."""

from dataclasses import replace

import numpy as np

from unitmech.corruptions.base import Corruption
from unitmech.errors import InputError
from unitmech.files import derive_seed
from unitmech.pipeline.stages.archive import Archive, writing
from unitmech.pipeline.stages.supervisor import watched
from unitmech.pipeline.stages.tickets import CorruptTicket
from unitmech.rows import Array, PublicRows

SPLITS = ("train", "validation")


def run(ticket: CorruptTicket) -> None:
    draws = Archive(ticket.inputs["public"])
    corruptions = [arm.corruption.build("corruption", ticket.root) for arm in ticket.arms]
    with writing(ticket.outputs["rows"]) as emit, writing(ticket.outputs["changes"]) as seal:
        emit("count", {"draws": len(ticket.draws), "arms": len(ticket.arms)})
        for position, (world, seed) in enumerate(ticket.draws):
            public = draws[str(position)]
            unlabelled = {split: replace(getattr(public, split), outcome=None) for split in SPLITS}
            emit(str(position), replace(public, **unlabelled))
            for index, (arm, corruption) in enumerate(zip(ticket.arms, corruptions, strict=True)):
                axes = world, seed, arm.name, arm.level
                with watched(f"corruption {arm.name!r} at level {arm.level:g} in {world!r}"):
                    outcomes, masks = corrupt(public, corruption, arm.level, derive_seed(*axes))
                emit(f"{position}.{index}", outcomes | {"seed": derive_seed("fit", *axes)})
                seal(f"{position}.{index}", masks)


def corrupt(
    public: PublicRows, corruption: Corruption, level: float, seed: int
) -> tuple[dict[str, Array], dict[str, Array]]:
    """The new outcomes, and the rows that were chosen, for training and for validation."""
    rng, spread = np.random.default_rng(seed), float(public.train.y.std())
    if corruption.needs_classes and not public.train.classes:
        raise InputError(
            "it changes classes, and this world's outcome is a number. Use another corruption, or "
            "give a table `classes: true`."
        )
    outcomes, masks = {}, {}
    for split in SPLITS:
        clean = getattr(public, split).y
        count = round(level * len(clean))
        chosen, values = corruption.corrupt(clean, count, spread, rng)
        if {len(chosen), len(np.unique(chosen)), len(values)} != {count}:
            raise InputError(
                f"it must give exactly {count} distinct rows, and an outcome for each."
            )
        if public.train.classes and not public.train.are_classes(values):
            raise InputError("this world's outcome is a class, and it gave others. Use `flip`.")
        outcomes[split], masks[split] = clean.astype(float), np.asarray(chosen, int)
        outcomes[split][masks[split]] = values
    return outcomes, masks
