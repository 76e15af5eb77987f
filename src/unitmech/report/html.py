"""A page as one HTML file, which loads nothing."""

import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from markupsafe import Markup

from unitmech.files import write_text
from unitmech.report.blocks import Page
from unitmech.report.charts import keyed


def render(page: Page, drawn: Mapping[str, str], files: bool = True) -> str:
    """`drawn` has each chart's SVG. With `files`, charts and tables link to their PDF and LaTeX."""
    swatches = {}
    if drawn:
        from unitmech.report.drawing import swatch  # Not every page needs matplotlib.

        swatches = {"swatch": lambda series: Markup(swatch(series))}
    pictures = {name: Markup(svg) for name, svg in drawn.items()}
    return _template().render(page=page, drawn=pictures, files=files, keyed=keyed, **swatches)


def write_alone(page: Page, path: Path) -> None:
    """A page with no files beside it."""
    from unitmech.report.drawing import inline

    drawn = {chart.name: inline(chart) for chart in page.charts()}
    write_text(path, render(page, drawn, files=False))
    print(f"The page is at {path}", file=sys.stderr)


@cache
def _template() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined  # A current report needs none.

    environment = Environment(
        loader=PackageLoader("unitmech.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template("page.html")
