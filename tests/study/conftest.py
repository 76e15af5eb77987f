"""Follows a page of the manual as its reader would: from a wheel, outside the checkout."""

import os
import re
import subprocess
import sys
import sysconfig
import venv

import pytest
from docs.pages import FENCE, PAGES, ROOT

GIT = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
GIT["GIT_CONFIG_GLOBAL"] = os.devnull


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (path,) = folder.iterdir()
    return path


@pytest.fixture(scope="session")
def installed(wheel, tmp_path_factory):
    """The variables of a shell whose `unitmech` is the wheel's. The libraries are borrowed."""
    folder = tmp_path_factory.mktemp("env")
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install"]
    subprocess.run([*pip, "--no-index", "--no-deps", wheel], check=True, capture_output=True)
    # Python reads no .pth file in a folder that one names, so the editable checkout stays out.
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return variables | {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture
def follow(installed, tmp_path):
    """Runs a page's `sh` blocks in one shell, in `tmp_path`, and gives what they printed.

    The section "Install" is left out, unless `install` gives the variables that it needs.
    """

    def run(page, install=None):
        text = PAGES[page]
        if not install:
            text = re.sub(r"^## Install\n.*?(?=^## )", "", text, flags=re.M | re.S)
        script = "\n".join(body for kind, body in FENCE.findall(text) if kind == "sh")
        variables = installed | GIT | (install or {})
        done = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=tmp_path,
            env=variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
