"""What `make setup` asks of pip. A stand-in records the calls, so nothing is installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("make"), reason="needs make on Linux"
)


@pytest.fixture
def make(tmp_path):
    for name in ("Makefile", "constraints.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)

    def make(*arguments, **variables):
        environment = {"PATH": os.environ["PATH"], **variables}
        command = ["make", "setup", f"PYTHON={sys.executable}", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return make


@pytest.fixture
def installs(make, tmp_path):
    """pip's calls, when it finds the CPU build only in those that match the pattern `found`."""
    python, log = tmp_path / ".venv/bin/python", tmp_path / "calls"
    python.parent.mkdir(parents=True)
    python.write_text(
        '#!/bin/sh\necho "$*" >> calls\ncase "$*" in $FOUND) ;; *+cpu) exit 1;; esac\n'
    )
    python.chmod(0o755)

    def installs(*arguments, found="*"):
        log.write_text("")
        done = make(*arguments, FOUND=found)
        assert done.returncode == 0, done.stderr
        return log.read_text().splitlines(), done.stdout

    return installs


@pytest.mark.parametrize(("found", "tries"), [("*", 1), ("*--index-url*", 2), ("none", 2)])
def test_the_cpu_build_comes_first_and_its_absence_is_said_and_survived(found, tries, installs):
    (*torch, package), said = installs(found=found)
    assert [call.endswith("+cpu") for call in torch] == [True] * tries
    assert package.endswith("--editable .")
    assert "--quiet" not in package
    assert ("about 3 GB" in said) == (found == "none")
    assert installs()[0] == []


def test_a_gpu_build_replaces_the_cpu_one_and_stays(installs, tmp_path):
    installs()
    assert "torch===" in installs("GPU=1")[0][0]
    os.utime(tmp_path / ".venv/.torch-gpu", (0, 0))
    assert "torch===" in installs()[0][0]
    assert installs("GPU=0")[0][0].endswith("+cpu")


@pytest.mark.parametrize(
    ("version", "machine", "macos", "message"),
    [
        ((3, 10), "arm64", "15.1", "Python 3.11 to 3.14"),
        ((3, 15), "arm64", "15.1", "Python 3.11 to 3.14"),
        ((3, 13), "x86_64", "15.1", "Apple silicon"),
        ((3, 13), "arm64", "13.6", "macOS 14"),
    ],
)
def test_a_platform_without_torch_is_refused_first(
    version, machine, macos, message, make, tmp_path
):
    (tmp_path / "sitecustomize.py").write_text(
        f"import platform, sys\nsys.version_info, sys.platform = {version}, 'darwin'\n"
        f"platform.machine, platform.mac_ver = lambda: {machine!r}, lambda: [{macos!r}]\n"
    )
    done = make(PYTHONPATH=str(tmp_path))
    assert done.returncode
    assert message in done.stderr
    assert not (tmp_path / ".venv").exists()
