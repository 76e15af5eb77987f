"""PanelRegressor's time and memory as units and series grow, and one new unit's latency.

Each size gets a process of its own, warmed on a small fit.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from timing import command, header, row, seconds

SIZES = (1000, 10), (10_000, 10), (100_000, 10), (10, 10_000), (10, 100_000)


def panel(units, events, first=0):
    """Two columns of evidence and three of query. Units differ in level, trend and response."""
    rng = np.random.default_rng(first)
    unit = np.arange(units).repeat(events)
    t = np.sort(rng.uniform(0, 1, (units, events))).ravel()
    X = pd.DataFrame({"id": first + unit, "t": t, "size": rng.normal(size=units)[unit]})
    X["area"] = rng.choice(["north", "south"], units)[unit]
    X["price"], X["rain"] = rng.normal(size=(2, len(X)))
    level, trend, response = rng.normal(size=(3, units))[:, unit]
    y = X["size"] + level + trend * t + response * X["price"] + rng.normal(0, 0.5, len(X))
    return X, y


def measure(units, events):
    """Seconds to fit, on the clock and of CPU, and to predict; then ms for one new unit."""
    from unitmech import PanelRegressor

    model = PanelRegressor(unit="id", time="t", random_state=0).fit(*panel(20, 5))
    (X, y), start = panel(units, events), time.process_time()
    times = [seconds(lambda: model.fit(X, y)), time.process_time() - start]
    times.append(seconds(lambda: model.predict(X.iloc[events - 1 :: events].assign(t=1.0))))
    new, outcomes = panel(1, 4, first=units)
    history, later, prior = (new[:3], outcomes[:3]), new[3:], model.abduct(new)
    calls = (
        lambda: prior.update(*history).respond(later),
        lambda: model.predict(later, history=history),
    )
    return [*times, *(1000 * seconds(call, repeats=100) for call in calls)]


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(measure(*map(int, sys.argv[1:]))))
    else:
        header(
            "Units", "Events each", "Fit, s", "Its CPU, s", "Each unit's next event, s",
            "A new unit's update and answer, ms", "The same by `history`, ms", "Peak GB",
        )  # fmt: skip
        for size in SIZES:
            cost = command([sys.executable, __file__, *size])
            row(*size, *json.loads(cost.output.splitlines()[-1]), cost.gigabytes)
