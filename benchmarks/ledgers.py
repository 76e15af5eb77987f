"""The commands that read ledgers: on a fresh clone, and on made-up ledgers of two sizes."""

import shutil
import sys
from pathlib import Path

import numpy as np
from timing import ROOT, UNITMECH, command, fresh_clone, header, row, scratch

sys.path.append(str(ROOT / "tests"))

from evidence.studies import Study, measurements, planted, protocol

from unitmech.evidence.freezing import freeze
from unitmech.evidence.gates import Judged, judge
from unitmech.evidence.ledger.recording import record_run
from unitmech.evidence.protocol.loading import load_design

METRICS = 15


def make_ledger(root: Path, experiments: int) -> Path:
    """Each experiment has a development and a confirmatory run, of 672 cells each."""
    tiers = {
        "development": {"seeds": {"first": 1, "count": 84}},
        "confirmatory": {"seeds": {"first": 101, "count": 84}},
    }
    raw = protocol(tiers=tiers, previously_seen=True)
    study, rng = Study.create(root), np.random.default_rng(0)
    shutil.copy(ROOT / "Snakefile", root)
    for index in range(experiments):
        study.write(f"config/papers/p/e{index}.yaml", raw)
        freeze(study.project, "p", f"e{index}")
        study.commit()
        for tier in tiers:
            found = measurements(load_design(study.project, "p", f"e{index}", tier), planted(0.1))
            for result in found.cells:
                result.metrics.update({f"m{i}": rng.random() for i in range(METRICS)})
            record_run(study.project, Judged(measurements=found, gates=judge(found)))
    study.commit()
    return root


def costs(root: Path) -> dict:
    def cold(word):
        shutil.rmtree(root / "results", ignore_errors=True)
        return command([*UNITMECH, word], root)

    quick = {
        f"`{word}`": min(cold(word) for _ in range(3)) for word in ("--help", "status", "audit")
    }
    return quick | {
        "`bundle`": cold("bundle"),
        "`report`": cold("report"),
        "`report`, with nothing changed": command([*UNITMECH, "report"], root),
    }


def size(root: Path) -> str:
    tables = list(root.glob("ledgers/*/runs/*/cells.csv"))
    cells = sum(len(path.read_text().splitlines()) - 1 for path in tables)
    return f"{len(tables)} runs, {cells:,} cells"


if __name__ == "__main__":
    with fresh_clone() as clone, scratch() as folder:
        roots = [clone, *(make_ledger(folder / str(count), count) for count in (3, 30))]
        header("`unitmech`", *(name for root in roots for name in (f"{size(root)}: s", "GB")))
        found = [*map(costs, roots)]
    for name in found[0]:
        row(name, *(each[name] for each in found))
