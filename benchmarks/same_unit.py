"""A cold run of the confirmatory K=1 experiment, whose target is 10 minutes on two cores."""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import ROOT, command, header, row

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in ("config", "ledgers", "profiles"):
            shutil.copytree(ROOT / part, Path(scratch) / part)
        shutil.copy(ROOT / "Snakefile", scratch)
        words = ["snakemake", "--cores", 2, "--config", "run=learning-discoscm/k1"]
        header("Command", "Seconds", "Peak GB of a process")
        row("`snakemake`, K=1's 120 cells", *command([sys.executable, "-m", *words], Path(scratch)))
