"""What can be refused before any job starts."""

from unitmech.evidence.coherence import check_design
from unitmech.evidence.design import Design
from unitmech.evidence.protocol import protocol_path
from unitmech.evidence.settings import at
from unitmech.project import Project
from unitmech.worlds.base import Folders


def preflight(design: Design, project: Project) -> None:
    """Checks plug-ins as built-in components were checked, and makes libraries and data ready."""
    root = project.root
    if any(use.is_plugin for use in design.uses()):
        with at(str(protocol_path(project, design.paper, design.experiment))):
            check_design(design, root, plugins=True)
    for learner in design.learners.values():
        learner.build("learner", root).check_available()
    for use in design.worlds.values():
        world = use.build("world", root)
        world.check_available()
        world.prepare(Folders(root, project.data))
