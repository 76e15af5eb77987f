"""What can be refused before any job starts."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer

from unitmech.code import code_digest, library_versions
from unitmech.errors import InputError, UnavailableError, at, blamed
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.loading import protocol_path
from unitmech.evidence.protocol.settings import is_builtin
from unitmech.evidence.protocol.validation import check_design
from unitmech.files import digest, write_text
from unitmech.pipeline.stages.supervisor import (
    PATIENCE,
    STOPPED,
    WAITING,
    cause_in,
    supervise,
    watched,
)
from unitmech.project import Project
from unitmech.worlds.base import Folders, World


def preflight(design: Design, project: Project) -> None:
    """For a run on this machine."""
    check_plugins(design, project)
    make_ready(design, project)
    check_device(project)


def has_plugins(design: Design) -> bool:
    return not all(is_builtin(use.use, kind) for kind, _, use in design.entries())


def check_plugins(design: Design, project: Project) -> None:
    """Checks plug-ins and import paths as built-in components were checked. It runs their code."""
    if not has_plugins(design):
        return
    path = protocol_path(project, design.paper, design.experiment)
    with at(str(path) if path.exists() else ""):
        check_design(design, project.root, plugins=True)
        for name, use in design.learners.items():
            with at(f"learners.{name}"):
                use.build("learner", project.root).check_available()


def make_ready(design: Design, project: Project, fetch: bool = True) -> None:
    """Raises UnavailableError if a library is missing, or a data set that it may `fetch`."""
    for learner in design.learners.values():
        if is_builtin(learner.use, "learner"):
            learner.build("learner", project.root).check_available()
    for name, use in design.worlds.items():
        world = use.build("world", project.root)
        world.check_available()
        if fetch:
            _prepare(f"world {name!r}", world, Folders(project.root, project.data))


def _prepare(who: str, world: World, folders: Folders) -> None:
    """It has no time limit, since it may be a download."""
    notice = Timer(PATIENCE, print, [f"{WAITING} {who} to get its data."], {"flush": True})
    notice.start()
    try:
        with blamed(who):
            world.prepare(folders)
    except InputError as error:
        raise error.__cause__ if isinstance(error.__cause__, UnavailableError) else error from None
    finally:
        notice.cancel()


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


def plugin_faults(designs: Sequence[Design], project: Project) -> list[InputError | None]:
    """What `check_plugins` finds in each design. A pass is remembered until design or code changes.

    It runs in a process of its own, since users' learners import torch and more.
    """
    marks = {i: _mark(design, project) for i, design in enumerate(designs) if has_plugins(design)}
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
    dumped = [design.model_dump(mode="json") for design in designs]
    with TemporaryDirectory() as folder:
        answer = Path(folder) / "faults.json"
        question = json.dumps([os.getpid(), project.config.time_limit, str(project.root), dumped])
        command = [sys.executable, "-P", "-m", __name__, str(answer)]
        done = subprocess.run(
            command, input=question, stderr=subprocess.PIPE, text=True, errors="replace"
        )
        if answer.exists():
            faults = json.loads(answer.read_bytes())
            return [_ERRORS[fault[0]](fault[1]) if fault else None for fault in faults]
    if len(designs) > 1:
        return [fault for design in designs for fault in _ask([design], project)]
    return [InputError(f"loading its plug-ins: {cause_in(done.stderr) or f'Python {STOPPED}'}")]


def _fault(design: Design, project: Project) -> tuple[str, str] | None:
    for kind, name, use in design.entries():
        # Loading is timed here. The check words its faults.
        with suppress(InputError), watched(f"{kind} {name!r}"):
            use.build(kind, project.root)
    try:
        check_plugins(design, project)
    except InputError as error:
        kind_of_error = UnavailableError if isinstance(error, UnavailableError) else InputError
        return kind_of_error.__name__, str(error)
    return None


def _answer(path: Path) -> None:
    parent, time_limit, root, dumped = json.load(sys.stdin)

    def check() -> None:
        os.dup2(2, 1)  # What plug-ins print as they load stays off the terminal.
        faults = [_fault(Design.model_validate(each), Project(Path(root))) for each in dumped]
        write_text(path, json.dumps(faults))

    try:
        supervise(check, time_limit, parent)
    except InputError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    _answer(Path(sys.argv[1]))
