"""A dry run of E01 at growing sizes, and the refusal of absurd protocols."""

import shutil

import yaml
from timing import ROOT, SNAKEMAKE, command, header, row, scratch

DRY_RUN = *SNAKEMAKE, "--dry-run"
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


def main(parent):
    header("Cells planned by `snakemake --dry-run`", "Seconds", "Peak GB")
    for seeds in (10, 100, 1000):
        folder = project(parent / str(seeds), protocol(seeds))
        row(seeds * CELLS_PER_SEED, command(DRY_RUN, folder))
    worlds = {f"world{i}": {"use": "bilinear"} for i in range(286)}
    aliases = "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(35))
    absurd = {
        "A billion cells": (protocol(100_000, worlds=worlds), "over the limit"),
        "An alias bomb": (f"a0: &a0 [x, x]\n{aliases}", "nested aliases"),
    }
    for name, (text, reason) in absurd.items():
        folder = project(parent / name, text)
        row(f"{name}, refused", command(DRY_RUN, folder, refusal=reason))


if __name__ == "__main__":
    with scratch() as temporary:
        main(temporary)
