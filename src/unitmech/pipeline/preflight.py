"""What can be refused before any job starts."""

import json
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from unitmech.code import code_digest, library_versions
from unitmech.errors import InputError, UnavailableError
from unitmech.evidence.protocol.design import SECTIONS, Design
from unitmech.evidence.protocol.loading import protocol_path
from unitmech.evidence.protocol.settings import at, is_builtin
from unitmech.evidence.protocol.validation import check_design
from unitmech.files import digest, write_text
from unitmech.pipeline.stages.supervisor import STOPPED, cause_in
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


_ERRORS = {kind.__name__: kind for kind in (InputError, UnavailableError)}


def vet(designs: Sequence[Design], project: Project) -> list[InputError | None]:
    """Each design's fault, if it has one. A pass is remembered until design or code changes."""
    marks = {i: _mark(design, project) for i, design in enumerate(designs) if has_outside(design)}
    waiting = [i for i, mark in marks.items() if not (mark and mark.exists())]
    faults = dict(zip(waiting, _ask([designs[i] for i in waiting], project), strict=True))
    for i, fault in faults.items():
        if fault is None and (mark := marks[i]):
            write_text(mark, "")
    return [faults.get(i) for i in range(len(designs))]


def _mark(design: Design, project: Project) -> Path | None:
    try:
        code = code_digest(design.uses(), project.root)
    except InputError:
        return None  # A plug-in's file is missing. The check names its field.
    return project.results / "checks" / digest([design.digest(), code, library_versions()])[:20]


def _ask(designs: list[Design], project: Project) -> list[InputError | None]:
    if not designs:
        return []
    question = json.dumps([design.model_dump(mode="json") for design in designs])
    with TemporaryDirectory() as folder:
        answer = Path(folder) / "faults.json"
        command = [sys.executable, "-P", "-m", __name__, str(project.root), str(answer)]
        done = subprocess.run(
            command, input=question, capture_output=True, text=True, errors="replace"
        )
        if answer.exists():
            faults = json.loads(answer.read_bytes())
            return [_ERRORS[fault[0]](fault[1]) if fault else None for fault in faults]
    if len(designs) > 1:
        return [fault for design in designs for fault in _ask([design], project)]
    return [InputError(f"loading its plug-ins: {cause_in(done.stderr) or f'Python {STOPPED}'}")]


def _fault(design: Design, project: Project) -> tuple[str, str] | None:
    try:
        check_outside(design, project)
    except InputError as error:
        kind = UnavailableError if isinstance(error, UnavailableError) else InputError
        return kind.__name__, str(error)
    return None


if __name__ == "__main__":
    _root, _answer = map(Path, sys.argv[1:])
    _designs = map(Design.model_validate, json.load(sys.stdin))
    write_text(_answer, json.dumps([_fault(design, Project(_root)) for design in _designs]))
