"""Each template runs at once, by the command that `init` prints, and can then be frozen."""

import shlex
import subprocess
import sys

import pytest
from evidence.studies import call

from unitmech.cli.project import Template
from unitmech.evidence.freezing import freeze
from unitmech.evidence.protocol.loading import list_experiments
from unitmech.project import Project


# The default template is followed to its verdict in tests/study/test_tutorial.py.
@pytest.mark.parametrize("template", [each for each in Template if each is not Template.SIMULATION])
def test_a_template_runs_at_once_and_freezes(template, tmp_path):
    said = call("init", str(tmp_path), "--template", template).output
    (command,) = (line for line in said.splitlines() if line.startswith("  unitmech "))
    words = [sys.executable, "-m", *shlex.split(command)]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Recorded in ledgers/my-paper" in done.stdout
    project = Project.open(tmp_path)
    (names,) = list_experiments(project)
    assert freeze(project, *names).power[0].power > 0.5
