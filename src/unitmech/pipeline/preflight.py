"""What can be refused before any job starts."""

import subprocess
import sys
from functools import cache

from unitmech.errors import InputError
from unitmech.evidence.protocol.design import SECTIONS, Design
from unitmech.evidence.protocol.loading import protocol_path
from unitmech.evidence.protocol.settings import at, is_builtin
from unitmech.evidence.protocol.validation import check_design
from unitmech.project import Project
from unitmech.worlds.base import Folders


def preflight(design: Design, project: Project) -> None:
    """For a run on this machine."""
    check_outside(design, project)
    make_ready(design, project)
    check_device(project)


def has_outside(design: Design) -> bool:
    return not all(
        is_builtin(use.use, kind)
        for section, kind in SECTIONS.items()
        for use in getattr(design, section).values()
    )


def check_outside(design: Design, project: Project) -> None:
    """Checks plug-ins and import paths as built-in components were checked. It runs their code."""
    if not has_outside(design):
        return
    path = protocol_path(project, design.paper, design.experiment)
    with at(str(path) if path.exists() else ""):
        check_design(design, project.root, plugins=True)
        for name, use in design.learners.items():
            with at(f"learners.{name}"):
                use.build("learner", project.root).check_available()


def make_ready(design: Design, project: Project) -> None:
    """Raises UnavailableError if a library or a data set is missing."""
    for learner in design.learners.values():
        if is_builtin(learner.use, "learner"):
            learner.build("learner", project.root).check_available()
    for use in design.worlds.values():
        world = use.build("world", project.root)
        world.check_available()
        world.prepare(Folders(project.root, project.data))


def check_device(project: Project) -> None:
    if project.config.device == "cuda" and not _has_gpu():
        raise InputError(
            "device: cuda was asked for, but torch finds no GPU on this machine. "
            "Use device: cpu, or a CUDA build of torch where there is one."
        )


@cache
def _has_gpu() -> bool:
    """Another process is asked, so that this one holds neither torch nor the device."""
    probe = "import sys, torch; sys.exit(not torch.cuda.is_available())"
    return subprocess.run([sys.executable, "-P", "-c", probe], capture_output=True).returncode == 0
