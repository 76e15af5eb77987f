"""The workflow ships inside the package, so that a project anywhere can include it."""

from importlib.resources import files


include: str(files("unitmech") / "workflow" / "Snakefile")


# An included file cannot set the default target, so the first rule here repeats it.
use rule main as default
