from pathlib import Path

from unitmech.project import Project
from unitmech.report.readme import stale_readme


def test_the_readmes_verdicts_and_figure_are_those_of_the_ledgers():
    assert stale_readme(Project.open(Path(__file__).parents[2])) == []
