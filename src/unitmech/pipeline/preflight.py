"""What can be refused before any job starts."""

from unitmech.component import Kind, Use
from unitmech.errors import InputError, UnavailableError
from unitmech.evidence.design import Design
from unitmech.project import Project
from unitmech.worlds.base import Folders


def preflight(design: Design, project: Project) -> None:
    """Builds every component, plug-ins too, and makes its libraries and data ready."""
    sections: dict[Kind, dict[str, Use]] = {
        "world": design.worlds,
        "corruption": dict(design.corruptions),
        "learner": dict(design.learners),
        "metric": design.metrics,
    }
    for kind, uses in sections.items():
        for name, use in uses.items():
            try:
                component = use.build(kind, project.root)
                component.check_available()
                if kind == "world":
                    component.prepare(Folders(project.root, project.data))
            except UnavailableError:
                raise
            except InputError as error:
                file = project.papers / design.paper / f"{design.experiment}.yaml"
                where = f"{file}: {kind}s.{name}: " if file.exists() else ""
                raise InputError(f"{where}{error}") from error
