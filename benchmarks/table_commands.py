"""The commands for a table, on made-up files, beside the scripts that they replace."""

import sys

import numpy as np
import pandas as pd
import samples
from timing import FOLDER, UNITMECH, command, header, row, scratch

COMPARE = "compare", "table.csv", "--target", "y"
PREDICT = "predict", "table.csv", "--target", "y"
EFFECT = "effect", "table.csv", "--treatment", "t", "--outcome", "y", "--covariates", "all"


def mixed(rows):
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


def treated(sample):
    columns = pd.DataFrame(sample.X).add_prefix("x")
    return columns.assign(t=sample.treatment, y=sample.outcome).round(4)


def race(name, table, words, script):
    with scratch() as folder:
        table.to_csv(folder / "table.csv", index=False)
        ours = command([*UNITMECH, *words], folder)
        theirs = command([sys.executable, FOLDER / "scripts.py", script, "table.csv"], folder)
    row(name, len(table), ours, theirs, theirs.seconds / ours.seconds)


if __name__ == "__main__":
    header("Command", "Rows", "Seconds", "Peak GB", "Script, s", "Script, GB", "Speed-up")
    for rows in (1000, 100_000):
        race("`predict`", mixed(rows), PREDICT, "predict")
    for rows in (1000, 500_000):
        race("`compare`", mixed(rows), COMPARE, "compare")
    for rows in (1000, 50_000):
        race("`effect`, binary", treated(samples.binary(rows)), EFFECT, "binary")
    for rows in (1000, 50_000):
        race("`effect`, a dose", treated(samples.dose(rows)), EFFECT, "dose")
