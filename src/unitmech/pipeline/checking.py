"""Tries a plug-in on a small case, with the stages' own checks. It shows no score."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from unitmech.code import check_imports
from unitmech.component import Kind, Use, kinds_in
from unitmech.errors import CellError, InputError, blamed
from unitmech.evidence.protocol.loading import list_experiments, load_design, tiers_of
from unitmech.evidence.protocol.settings import is_builtin
from unitmech.learners.base import Learner
from unitmech.methods.base import Prediction, Task
from unitmech.pipeline.stages.archive import fingerprint
from unitmech.pipeline.stages.corrupt import corrupt
from unitmech.pipeline.stages.generate import check_draw
from unitmech.pipeline.stages.train import check_prediction
from unitmech.project import Project
from unitmech.rows import PublicRows
from unitmech.scoring.base import Case
from unitmech.worlds.base import Draw, Folders

# A world and a learner to try a plug-in beside, where no protocol lends them.
_FOR_NUMBERS = (
    Use(use="bilinear", settings={"units": 300, "queries": 5}),
    Use(use="direct", settings={"budget": {"epochs": 2}}),
)
_FOR_CLASSES = (
    Use(use="clusters", settings={"units": 300}),
    Use(use="direct_classifier", settings={"budget": {"epochs": 2}}),
)


@dataclass(frozen=True)
class Subject:
    project: Project
    kind: Kind | None
    """None for a file that no protocol names: its classes decide."""
    use: Use
    world: Use
    learner: Use
    levels: Sequence[float] = (0.0, 0.3)
    setting: str = "with its defaults"

    def kinds(self) -> list[Kind]:
        root = self.project.root
        kinds = [self.kind] if self.kind else kinds_in(root / self.use.use, root)
        if not kinds:
            raise InputError(
                "it defines no World, Corruption, Learner, Metric or torch.nn.Module subclass."
            )
        return kinds

    def __str__(self) -> str:
        return f"{self.use.use}, {self.setting}"


def find_subjects(names: Sequence[str], classes: bool = False) -> list[Subject]:
    """A plug-in is tried as each protocol names it, or else with its defaults."""
    in_project = not names or Path("config/papers").is_dir()
    project = Project.open() if in_project else Project(Path())
    named = list(_in_protocols(project)) if in_project else []
    if not names and not named:
        raise InputError("no protocol names a plug-in. Name a file: unitmech check FILE.py")
    beside = _FOR_CLASSES if classes else _FOR_NUMBERS
    return [each for name in names for each in _called(name, named, project, beside)] or named


def _called(
    name: str, named: list[Subject], project: Project, beside: tuple[Use, Use]
) -> list[Subject]:
    if is_builtin(name, "learner") or (name.endswith(".py") and not Path(name).is_file()):
        raise InputError(f"there is no plug-in {name!r}. Name a .py file or an import path.")
    use = Use(use=os.path.relpath(name) if name.endswith(".py") else name)
    found = [subject for subject in named if Path(subject.use.use) == Path(use.use)]
    return found or [Subject(project, None if use.is_plugin else "learner", use, *beside)]


def _in_protocols(project: Project) -> Iterator[Subject]:
    """Each entry at the lowest tier that has it. Nothing is fitted to a confirmatory world."""
    for paper, experiment in list_experiments(project):
        seen = set()
        for tier in tiers_of(project, paper, experiment):
            design = load_design(project, paper, experiment, tier)
            classes = any(use.use == "classes" for use in design.metrics.values())
            world, learner = _FOR_CLASSES if classes else _FOR_NUMBERS
            if tier != "confirmatory":
                world = next(iter(design.worlds.values()))
                learner = next(iter(design.learners.values()))
            for kind, name, use in design.entries():
                if not is_builtin(use.use, kind) and (kind, name) not in seen:
                    seen.add((kind, name))
                    levels = getattr(use, "levels", ())
                    setting = f"as the {kind} {name!r} of {design.name}"
                    yield Subject(project, kind, use, world, learner, levels, setting)


# The last two that a protocol may name, so that a check spends none of a study's own.
SEEDS = 2**32 - 1, 2**32 - 2


def fault_of(subject: Subject) -> str | None:
    try:
        for kind in subject.kinds():
            if kind == "learner":
                check_imports(subject.use, subject.project.root)
            with blamed(f"the {kind}"):
                _TRIALS[kind](subject, _built(subject, subject.use, kind))
    except InputError as error:
        return str(error)
    return None


def _world(subject: Subject, world: Any) -> None:
    first, other, again = (_contents(_draw(subject, world, SEEDS[i])) for i in (0, 1, 0))
    _same(first, again, "the same seed gave different rows. Draw only from `seed`.")
    if fingerprint(first) == fingerprint(other):
        raise InputError("two seeds gave the same rows. Draw your random numbers from `seed`.")
    if world.has_oracle != (first["truth"]["grid"] is not None):
        raise InputError("`has_oracle` must be true exactly when its truth has a `grid`.")


def _corruption(subject: Subject, corruption: Any) -> None:
    public = _example_draw(subject).public
    for level in subject.levels:
        (first, _), (again, _) = (corrupt(public, corruption, level, 0) for _ in range(2))
        if not all(np.isfinite(outcome).all() for outcome in first.values()):
            raise InputError(f"at level {level:g} it gave an outcome that is not finite.")
        _same(first, again, "a repeat gave different outcomes. Draw only from `rng`.")


def _learner(subject: Subject, learner: Any) -> None:
    public = _example_draw(subject).public
    first, again = (vars(_predict(learner, public, [0])) for _ in range(2))
    _same(first, again, "a repeat gave a different fit. Draw only from `task.seed`; keep no state.")
    beside = vars(_predict(learner, public, [1, 0]))
    _same(
        first,
        beside,
        "its fit depends on another task in the same call to `fit_many`. Keep them apart.",
    )


def _metric(subject: Subject, metric: Any) -> None:
    draw = _example_draw(subject)
    prediction = _predict(_built(subject, subject.learner, "learner"), draw.public, [0])
    case = _read_only(Case(prediction, draw.public, draw.truth))
    first, again = ({k: float(v) for k, v in metric.measure(case).items()} for _ in range(2))
    for column, value in first.items():
        if column not in metric.columns:
            raise InputError(f"it gave {column!r}, which its `columns` lacks. List it there.")
        if not isfinite(value):
            raise InputError(f"its {column!r} is not finite.")
    _same(first, again, "a repeat gave different scores. Use no randomness, or a fixed seed.")


_TRIALS: dict[Kind, Callable[[Subject, Any], None]] = {
    "world": _world,
    "corruption": _corruption,
    "learner": _learner,
    "metric": _metric,
}


def _built(subject: Subject, use: Use, kind: Kind) -> Any:
    component = use.build(kind, subject.project.root)
    component.check_available()
    return component


def _example_draw(subject: Subject) -> Draw:
    with blamed(f"its world, {subject.world.use}"):
        return _draw(subject, _built(subject, subject.world, "world"), SEEDS[0])


def _draw(subject: Subject, world: Any, seed: int) -> Draw:
    folders = Folders(subject.project.root, subject.project.data)
    world.prepare(folders)
    draw = world.draw(seed, folders)
    check_draw(draw)
    return _read_only(draw)


def _contents(draw: Draw) -> dict[str, Any]:
    return vars(draw) | {"truth": vars(draw.truth)}


def _predict(learner: Learner, public: PublicRows, seeds: list[int]) -> Prediction:
    """The prediction of the last seed's fit. A run's seeds have 63 bits, and so do these."""
    task = Task(public.train, public.validation, 0, dict(public.disclosed))
    *_, fit = learner.fit_many([replace(task, seed=2**62 + seed) for seed in seeds], "cpu")
    if isinstance(fit, CellError):
        raise fit
    prediction = fit.predict(public.test, public.grid)
    check_prediction(prediction, public)
    return prediction


def _same(first: object, second: object, fault: str) -> None:
    if fingerprint(first) != fingerprint(second):
        raise InputError(fault)


def _read_only(record: Any) -> Any:
    """In a run, cells share their arrays, and none may write to one."""
    if isinstance(record, np.ndarray):
        record.setflags(write=False)
    elif is_dataclass(record):
        for field in fields(record):
            _read_only(getattr(record, field.name))
    return record
