"""What tests in several folders share."""

from pathlib import Path

from unitmech.component import Use
from unitmech.learners.base import Task

ROOT = Path(__file__).parents[1]


def build(kind, use, root=Path(), **settings):
    return Use(use=use, settings=settings).build(kind, root)


def learner(use, root=Path(), **settings):
    return build("learner", use, root, **settings)


def task(draw, seed=0):
    return Task(draw.public.train, draw.public.validation, seed)
