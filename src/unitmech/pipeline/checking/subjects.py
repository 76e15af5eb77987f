"""What to check, and beside which world and learner."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from unitmech.component import Kind, Use, kinds_in
from unitmech.errors import InputError
from unitmech.evidence.protocol.design import SECTIONS
from unitmech.evidence.protocol.loading import list_experiments, load_design, tiers_of
from unitmech.evidence.protocol.settings import is_builtin
from unitmech.project import Project

_WORLD = Use(use="bilinear", settings={"units": 300, "queries": 5})
_LEARNER = Use(use="direct", settings={"budget": {"epochs": 2}})


@dataclass(frozen=True)
class Subject:
    project: Project
    kind: Kind | None
    """None for a file that no protocol names: its classes decide."""
    use: Use
    world: Use = _WORLD
    learner: Use = _LEARNER
    levels: Sequence[float] = (0.0, 0.3)
    setting: str = "with its defaults"

    def kinds(self) -> list[Kind]:
        kinds = [self.kind] if self.kind else kinds_in(self.project.root / self.use.use)
        if not kinds:
            raise InputError(
                "it defines no World, Corruption, Learner, Metric or torch.nn.Module subclass."
            )
        return kinds

    def __str__(self) -> str:
        return f"{self.use.use}, {self.setting}"


def find_subjects(names: Sequence[str]) -> list[Subject]:
    """A plug-in is tried as each protocol names it, or else with its defaults."""
    in_project = not names or Path("config/papers").is_dir()
    project = Project.open() if in_project else Project(Path())
    named = list(_in_protocols(project)) if in_project else []
    if not names and not named:
        raise InputError("no protocol names a plug-in. Name a file: unitmech check FILE.py")
    return [subject for name in names for subject in _called(name, named, project)] or named


def _called(name: str, named: list[Subject], project: Project) -> list[Subject]:
    if is_builtin(name, "learner") or (name.endswith(".py") and not Path(name).is_file()):
        raise InputError(f"there is no plug-in {name!r}. Name a .py file or an import path.")
    use = Use(use=os.path.relpath(name) if name.endswith(".py") else name)
    found = [subject for subject in named if Path(subject.use.use) == Path(use.use)]
    return found or [Subject(project, None if use.is_plugin else "learner", use)]


def _in_protocols(project: Project) -> Iterator[Subject]:
    """Each entry at the lowest tier that has it. Nothing is fitted to a confirmatory world."""
    for paper, experiment in list_experiments(project):
        seen = set()
        for tier in tiers_of(project, paper, experiment):
            design = load_design(project, paper, experiment, tier)
            world = _WORLD if tier == "confirmatory" else next(iter(design.worlds.values()))
            learner = _LEARNER if tier == "confirmatory" else next(iter(design.learners.values()))
            for section, kind in SECTIONS.items():
                for name, use in getattr(design, section).items():
                    if not is_builtin(use.use, kind) and (kind, name) not in seen:
                        seen.add((kind, name))
                        levels = getattr(use, "levels", ())
                        setting = f"as the {kind} {name!r} of {design.name}"
                        yield Subject(project, kind, use, world, learner, levels, setting)
