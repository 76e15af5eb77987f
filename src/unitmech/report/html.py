"""A page as one HTML file, which loads nothing."""

import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from unitmech.files import write_text
from unitmech.report.blocks import Page
from unitmech.report.charts import keyed


def render(page: Page, drawn: Mapping[str, str], files: bool = True) -> str:
    """`drawn` has each chart's SVG. With `files`, charts and tables link to their PDF and LaTeX."""
    swatches = {}
    if drawn:
        from unitmech.report.marks import swatch  # It needs matplotlib, which some pages do not.

        swatches = {"swatch": lambda series: Markup(swatch(series))}
    pictures = {name: Markup(svg) for name, svg in drawn.items()}
    template = _environment().get_template("page.html")
    return template.render(page=page, drawn=pictures, files=files, keyed=keyed, **swatches)


def write_alone(page: Page, path: Path) -> None:
    """A page with no files beside it."""
    from unitmech.report.drawing import inline

    drawn = {chart.name: inline(chart) for chart in page.charts()}
    write_text(path, render(page, drawn, files=False))
    print(f"The page is at {path}", file=sys.stderr)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("unitmech.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment
