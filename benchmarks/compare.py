"""`unitmech compare` on made-up tables of 1,000 and 500,000 rows, or of the sizes given."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from timing import header, row


def make_table(rows):
    """Fifteen numeric columns, one with gaps, and a category, a date and an identifier."""
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows, 15)).round(4)
    region = rng.integers(0, 12, rows)
    outcome = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + region / 6 + 0.3 * rng.normal(size=rows)
    x[rng.random(rows) < 0.05, 3] = np.nan
    others = {
        "region": np.char.add("region ", np.array([*"ABCDEFGHIJKL"])[region]),
        "day": np.datetime64("2020-01-01") + rng.integers(0, 1500, rows),
        "order_id": rng.permutation(rows),
        "y": outcome.round(4),
    }
    return pd.DataFrame(x).add_prefix("x").assign(**others)


def memory(process):
    """Resident gigabytes of a process and its jobs together."""
    try:
        return sum(p.memory_info().rss for p in (process, *process.children(recursive=True))) / 1e9
    except psutil.Error:
        return 0.0


def measure(path):
    words = [sys.executable, "-m", "unitmech", "compare", str(path), "--target", "y"]
    start, peak = time.perf_counter(), 0.0
    with path.with_suffix(".log").open("w+") as log:
        process = psutil.Popen(words, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            peak = max(peak, memory(process))
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(path.with_suffix(".log").read_text())
    return time.perf_counter() - start, peak


if __name__ == "__main__":
    header("`unitmech compare`, 19 columns", "Seconds", "Peak GB, all processes")
    with tempfile.TemporaryDirectory() as scratch:
        for rows in [*map(int, sys.argv[1:])] or (1_000, 500_000):
            make_table(rows).to_csv(Path(scratch, "table.csv"), index=False)
            row(f"{rows:,} rows", *measure(Path(scratch, "table.csv")))
