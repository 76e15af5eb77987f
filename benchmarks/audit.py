"""The audit and `status`, on this repository and on a made-up ledger of 60 runs."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import ROOT, command, header, row

sys.path.append(str(ROOT / "tests"))

from evidence.studies import Study, measurements, planted, protocol

from unitmech.evidence.freezing import freeze
from unitmech.evidence.gates import Judged, judge
from unitmech.evidence.protocol import load_design
from unitmech.evidence.recording import record_run

UNITMECH = (sys.executable, "-m", "unitmech")
EXPERIMENTS = 30
METRICS = 15


def make_ledger(root: Path) -> None:
    """Each experiment has a development and a confirmatory run, of 672 cells each."""
    tiers = {
        "development": {"seeds": {"first": 1, "count": 84}},
        "confirmatory": {"seeds": {"first": 101, "count": 84}},
    }
    study, rng = Study.create(root), np.random.default_rng(0)
    for index in range(EXPERIMENTS):
        study.write(f"config/papers/p/e{index}.yaml", protocol(tiers=tiers))
        freeze(study.project, "p", f"e{index}")
        study.commit()
        for tier in tiers:
            found = measurements(load_design(study.project, "p", f"e{index}", tier), planted(0.1))
            for result in found.cells:
                result.metrics.update({f"m{i}": rng.random() for i in range(METRICS)})
            record_run(study.project, Judged(measurements=found, gates=judge(found)))
    study.commit()


def report(name: str, root: Path) -> None:
    tables = list(root.glob("ledgers/*/runs/*/cells.csv"))
    cells = sum(len(path.read_text().splitlines()) - 1 for path in tables)
    times = [
        min(command([*UNITMECH, word], root)[0] for _ in range(2)) for word in ("audit", "status")
    ]
    row(name, len(tables), f"{cells:,}", *times)


if __name__ == "__main__":
    header("Ledgers", "Runs", "Cells", "`audit` (s)", "`status` (s)")
    with TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", ROOT, f"{folder}/clone"], check=True)
        report("A fresh clone", Path(folder) / "clone")
        make_ledger(Path(folder) / "made")
        report("Made up", Path(folder) / "made")
