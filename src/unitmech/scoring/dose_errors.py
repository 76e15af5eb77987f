"""Errors of dose curves against the oracle: each unit's, and the population's."""

import numpy as np

from unitmech.errors import InputError
from unitmech.rows import Array
from unitmech.scoring.base import Case, Metric


class DoseErrors(Metric):
    """`root_mise` is the root mean squared error over test units and the grid.

    `amse` squares the error of the test units' mean curve at each test unit's own dose, so errors
    that cancel between units do not count. That error is interpolated linearly from the grid.
    """

    columns = ("root_mise", "root_mise_inside", "root_mise_outside", "amse")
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
