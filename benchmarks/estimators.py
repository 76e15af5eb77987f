"""Each estimator's fit, predict and single-row predict beside its peers', at three sizes.

Every method and size gets a process of its own, warmed on a small fit, and may use every core.
"""

import json
import sys
import warnings

import methods
import numpy as np
import samples
from timing import command, header, row, seconds

SIZES, NEW_ROWS = (500, 5000, 50_000), 100_000
# For each kind of sample, each method's name and its function in `methods`.
RACES = {
    "regression": {"UnitRegressor": "unit_regressor", "NGBoost": "ngboost", "Boosting": "boosting"},
    "binary": {"UnitEffect": "unit_effect", "DiscoCATE": "disco_cate", "Forest": "causal_forest"},
    "dose": {
        "DoseResponse": "dose_response",
        "Forest": "spline_forest",
        "Boosting": "dose_boosting",
    },
}


def measure(kind, method, rows):
    """Seconds to fit, to answer the new rows and to give their intervals; ms for one; the error."""
    draw, fit, kept = getattr(samples, kind), getattr(methods, method), []
    fit(*draw(100)[:3])
    given, new = draw(rows), draw(NEW_ROWS, seed=1)
    times = [seconds(lambda: kept.append(fit(*given[:3])))]
    (answers,) = kept
    times += [seconds(lambda: kept.append(answers.point(new.X)))]
    times += [answers.interval and seconds(lambda: answers.interval(new.X))]
    answers.serial()
    times += [1000 * seconds(lambda: answers.point(new.X[:1]), repeats=20)]
    gaps = kept[-1] - new.truth
    if kind == "dose":
        gaps -= gaps.mean(1, keepdims=True)
    error = np.sqrt(np.mean(gaps**2)) if answers.factor == 1 else ""
    return [*(time * answers.factor if time else "" for time in times), error]


def main():
    for kind, race in RACES.items():
        header(
            f"Rows ({kind})", "Method", "Fit, s", f"{NEW_ROWS:,} rows, s", "Their intervals, s",
            "One row, ms", "Error", "Peak GB",
        )  # fmt: skip
        for rows in SIZES:
            for name, method in race.items():
                cost = command([sys.executable, __file__, kind, method, rows])
                row(rows, name, *json.loads(cost.output.splitlines()[-1]), cost.gigabytes)


if __name__ == "__main__":
    if sys.argv[1:]:
        warnings.simplefilter("ignore")
        print(json.dumps(measure(sys.argv[1], sys.argv[2], int(sys.argv[3]))))
    else:
        main()
