"""A dry run of E01 at growing sizes, and the refusal of absurd protocols."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from timing import ROOT, command, header, row, seconds

DRY_RUN = sys.executable, "-m", "snakemake", "--dry-run"
PAPER = "config/papers/learning-discoscm"
CELLS_PER_SEED = 140


def protocol(seeds, **changes):
    e01 = yaml.safe_load((ROOT / PAPER / "e01.yaml").read_text())
    tiers = {"development": {"seeds": {"first": 1, "count": seeds}}}
    return yaml.safe_dump(e01 | {"tiers": tiers} | changes, sort_keys=False)


def project(folder, text):
    shutil.copytree(ROOT / "profiles", folder / "profiles")
    shutil.copy(ROOT / "Snakefile", folder)
    (folder / PAPER).mkdir(parents=True)
    shutil.copy(ROOT / PAPER / "paper.yaml", folder / PAPER)
    (folder / PAPER / "e01.yaml").write_text(text)
    return folder


def refuse(folder, reason):
    done = subprocess.run(DRY_RUN, cwd=folder, capture_output=True, text=True)
    if reason not in done.stderr:
        raise SystemExit(f"It was not refused:\n{done.stderr}")


def main(scratch):
    header("Cells planned by `snakemake --dry-run`", "Seconds", "Peak GB")
    for seeds in (10, 100, 1000):
        folder = project(scratch / str(seeds), protocol(seeds))
        row(f"{seeds * CELLS_PER_SEED:,}", *command(DRY_RUN, folder))
    worlds = {f"world{i}": {"use": "bilinear"} for i in range(286)}
    aliases = "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(35))
    absurd = {
        "A billion cells": (protocol(100_000, worlds=worlds), "over the limit"),
        "An alias bomb": (f"a0: &a0 [x, x]\n{aliases}", "nested aliases"),
    }
    for name, (text, reason) in absurd.items():
        folder = project(scratch / name, text)
        row(f"{name}, refused", seconds(lambda at=folder, why=reason: refuse(at, why)), "")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
