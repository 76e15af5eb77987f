"""The workflow ships inside the package, so that a project anywhere can include it."""

from importlib.resources import files


include: str(files("unitmech") / "workflow" / "Snakefile")
