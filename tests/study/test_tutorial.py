import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pipeline.projects import ROOT

PAGE = (ROOT / "docs/own-study.md").read_text()
INSTALL, *STEPS = re.findall(r"^```sh\n(.*?)^```", PAGE, re.M | re.S)
GIT = {
    **{
        f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    },
    "GIT_CONFIG_GLOBAL": os.devnull,
}


def follow(blocks, folder, environment):
    folder.mkdir()
    command = ["bash", "-e", "-c", "\n".join(blocks)]
    done = subprocess.run(
        command, cwd=folder, env=environment | GIT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    project = folder / "my study"
    runs = json.loads((project / "ledgers/my-paper/experiments.json").read_text())["runs"]
    assert [(run["tier"], run["cells_complete"]) for run in runs] == [
        ("development", 10),
        ("confirmatory", 16),
    ]
    (claim,) = json.loads((project / "ledgers/my-paper/claims.json").read_text())["claims"]
    assert claim["status"] in ("confirmed", "not_confirmed")
    assert claim["evidence"] == [runs[1]["id"]]
    assert "SOUND" in done.stdout
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=project) == b""
    return done.stdout


def test_the_tutorial_reaches_a_frozen_verdict(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    follow(STEPS, tmp_path / "a folder", os.environ | {"PATH": path})


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_the_tutorial_works_in_a_new_environment(tmp_path, source):
    origin = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
        (origin,) = map(str, tmp_path.glob("*.whl"))
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"CLONE": str(ROOT), "SOURCE": origin}
    where = "python -c 'import unitmech; print(unitmech.__file__)'"
    said = follow([INSTALL, *STEPS, where], tmp_path / "a folder", environment)
    assert said.splitlines()[-1].startswith(str(tmp_path / "a folder/env"))
