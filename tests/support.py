"""What tests in several folders share."""

from pathlib import Path

from unitmech.component import Use
from unitmech.learners.base import Task
from unitmech.scoring.base import Case
from unitmech.worlds.base import Folders

ROOT = Path(__file__).parents[1]


def build(kind, use, root=Path(), **settings):
    return Use(use=use, settings=settings).build(kind, root)


def learner(use, root=Path(), **settings):
    return build("learner", use, root, **settings)


def task(draw, seed=0):
    return Task(draw.public.train, draw.public.validation, seed)


def drawn(use, seed=0, **settings):
    return build("world", use, **settings).draw(seed, Folders(Path(), Path()))


def scores(metric, draw, prediction):
    return build("metric", metric).measure(Case(prediction, draw.public, draw.truth))


def predicted(draw, use, **settings):
    return learner(use, **settings).fit(task(draw)).predict(draw.public.test, draw.public.grid)
