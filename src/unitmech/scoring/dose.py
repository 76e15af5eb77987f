"""Scores of dose curves."""

import numpy as np
from pydantic import JsonValue

from unitmech.errors import InputError
from unitmech.rows import Array
from unitmech.scoring.base import Case, Metric


class DoseErrors(Metric):
    """Errors of dose curves against the oracle: each unit's, and the population's.

    `root_mise` is the root mean squared error over test units and the grid.

    `amse` squares the error of the test units' mean curve at each test unit's own dose, so errors
    that cancel between units do not count. That error is interpolated linearly from the grid.
    """

    columns = ("root_mise", "root_mise_inside", "root_mise_outside", "amse")
    better = "lower"
    needs_oracle = True

    def measure(self, case: Case) -> dict[str, float]:
        law, oracle, grid = case.prediction.grid, case.truth.grid, case.public.grid
        if law is None or oracle is None or grid is None:
            raise InputError("the `dose_errors` metric needs a world with a grid of doses.")
        errors = law.location - oracle.location
        regions = {"root_mise": np.full(errors.shape, True)}
        if (inside := case.truth.supported) is not None:
            regions |= {"root_mise_inside": inside, "root_mise_outside": ~inside}
        scores = {
            name: np.sqrt(np.mean(errors[where] ** 2))
            for name, where in regions.items()
            if where.any()
        }
        return scores | {"amse": np.mean(_at(case.public.test.query, grid, errors.mean(0)) ** 2)}


def _at(queries: Array, grid: Array, curve: Array) -> Array:
    """A curve on the grid, read at other doses of the same treatments."""
    from scipy.interpolate import make_interp_spline

    values = np.empty(len(queries))
    for treatment in np.unique(queries[:, 1:], axis=0):
        asked, known = ((part[:, 1:] == treatment).all(1) for part in (queries, grid))
        values[asked] = make_interp_spline(grid[known, 0], curve[known], k=1)(queries[asked, 0])
    return values


class DoseDiagnostics(Metric):
    """The population curve's band and the support flags, for learners that give them.

    The band is judged on the doses that at least half of the test units support.

    `support_agreement` is the share of flags that match the exact density's. Of the answers that
    lie outside the support, `unsupported_marked` is the share flagged so; of those inside it,
    `supported_kept` is the share that is not.
    """

    columns = (
        *("band_coverage", "band_width", "flagged_share"),
        *("support_agreement", "unsupported_marked", "supported_kept"),
    )
    better = dict.fromkeys(("support_agreement", "unsupported_marked", "supported_kept"), "higher")

    def measure(self, case: Case) -> dict[str, float]:
        extras, exact = case.prediction.extras, case.truth.supported
        flags, scores = extras.get("supported"), {}
        if flags is not None:
            scores["flagged_share"] = 1 - flags.mean()
        if flags is not None and exact is not None:
            regions = {"unsupported_marked": ~exact, "supported_kept": exact}
            scores["support_agreement"] = np.mean(flags == exact)
            scores |= {
                name: np.mean((flags == exact)[at]) for name, at in regions.items() if at.any()
            }
        support = flags if exact is None else exact
        if "population_band" in extras and support is not None:
            scores |= _band_scores(case, support.mean(0) >= 0.5)
        return scores

    def illustrate(self, case: Case) -> dict[str, JsonValue]:
        prediction, truth = case.prediction, case.truth
        if prediction.grid is None:
            return {}
        counts, edges = np.histogram(case.public.train.query[:, 0], bins=20)
        series = {"dose_counts": counts, "dose_edges": edges}
        if (band := prediction.extras.get("population_band")) is None:
            series["population_estimate"] = prediction.grid.location.mean(0)
        else:
            names = ("population_estimate", "population_low", "population_high")
            series |= dict(zip(names, band, strict=True))
        if "population" in truth.extras:
            series["population_true"] = truth.extras["population"]
        flags = prediction.extras.get("supported") if truth.supported is None else truth.supported
        if flags is not None:
            series["supported_share"] = flags.mean(0)
        return {name: [float(f"{v:.5g}") for v in values] for name, values in series.items()}


def _band_scores(case: Case, judged: Array) -> dict[str, float]:
    if not judged.any():
        return {}
    _, low, high = case.prediction.extras["population_band"][:, judged]
    scores = {"band_width": np.mean(high - low)}
    if (true := case.truth.extras.get("population")) is not None:
        scores["band_coverage"] = np.mean((low <= true[judged]) & (true[judged] <= high))
    return scores
