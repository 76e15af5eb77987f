"""The UALBM study's 720 cells beside fitting them one at a time. Needs `unitmech data`."""

import os
from collections import Counter
from dataclasses import replace

import one_cell
from timing import ROOT, header, row, scratch, seconds

from unitmech.component import Use
from unitmech.evidence.protocol.loading import load_design
from unitmech.learners.base import StackedLearner
from unitmech.methods.base import Task
from unitmech.pipeline.execution import run_design
from unitmech.pipeline.stages.corrupt import corrupt
from unitmech.project import Project
from unitmech.worlds.base import Folders

PROJECT = Project.open(ROOT)
DESIGNS = [
    load_design(PROJECT, "ualbm", name, "confirmatory") for name in ("discovery", "prospective")
]
STRIDE = 14
"""The peers fit every 14th task, which reaches every table and arm."""


def corrupted(design):
    for use in design.worlds.values():
        world = use.build("world", ROOT)
        for seed in design.seeds:
            public = world.draw(seed, Folders(ROOT, PROJECT.data)).public
            for name, level in design.arms():
                corruption = design.corruptions[name].build("corruption", ROOT)
                outcomes, _ = corrupt(public, corruption, level, seed)
                splits = {k: replace(getattr(public, k), outcome=y) for k, y in outcomes.items()}
                yield replace(public, **splits)


def fit(learner, rows):
    tasks = [Task(public.train, public.validation, seed) for seed, public in enumerate(rows)]
    for predictor, public in zip(learner.fit_many(tasks, "cpu"), rows, strict=True):
        predictor.predict(public.test, None)


def time_learner(use, rows, folder):
    """Seconds for all of one learner's cells: stacked, alone, and as plain torch modules."""
    learner, sample = use.build("learner", ROOT), rows[::STRIDE]
    factor, text = (
        len(rows) / len(sample),
        Use(use=use.use, settings=use.settings).model_dump_json(),
    )

    def plain(part):
        for public in part:
            one_cell.train("learner", {"public": public, "learner": text}, folder / "cell.zip")

    fit(learner, sample[:1])
    alone = factor * seconds(lambda: [fit(learner, [public]) for public in sample])
    if not isinstance(learner, StackedLearner):
        return {"stacked": alone, "alone": alone, "plain": alone}
    plain(sample[:1])
    stacked = seconds(lambda: fit(learner, rows))
    return {"stacked": stacked, "alone": alone, "plain": factor * seconds(lambda: plain(sample))}


def main(folder):
    rows, total = [public for design in DESIGNS for public in corrupted(design)], Counter()
    print(f"\nSeconds on one core, warm. One at a time is costed on every {STRIDE}th cell.")
    header("180 cells of", "Stacked", "Stacks of one", "Plain loop", "Stacked / plain loop")
    for name, use in DESIGNS[0].learners.items():
        times = time_learner(use, rows, folder)
        total.update(times)
        row(name, *times.values(), times["stacked"] / times["plain"])
    row("All 720", *total.values(), total["stacked"] / total["plain"])
    whole = sum(seconds(lambda d=design: run_design(d, PROJECT, folder)) for design in DESIGNS)
    row(
        f"All 720 through every stage, {os.cpu_count()} cores",
        whole,
        "",
        "",
        whole / total["plain"],
    )


if __name__ == "__main__":
    with scratch() as temporary:
        main(temporary)
