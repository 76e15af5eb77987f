"""Beliefs about some units' dose curves, in the user's own units."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from unitmech.errors import InputError
from unitmech.estimators.inputs import as_vector
from unitmech.estimators.treatment import EffectWarning
from unitmech.laws import Law
from unitmech.methods.dose.curves import CurveBelief
from unitmech.methods.dose.support import Support
from unitmech.rows import Array

MAX_ANSWERS = 500_000_000


class SupportWarning(EffectWarning):
    """Some answers lie outside their unit's supported doses."""


@dataclass(frozen=True, repr=False)
class DoseBelief:
    """It holds no evidence, so it never abducts again.

    `doses` is a list that every unit is asked, or (units, doses). `T` is one dose, or one a unit.
    A method that answers outside a unit's support gives a SupportWarning.
    """

    _curves: CurveBelief
    _support: Support
    _density: Array

    def __len__(self) -> int:
        return len(self._density)

    def curves(self, doses: Any) -> Array:
        """Mean outcomes, shaped (units, doses)."""
        return self._curves.mean(self._checked(as_grid(doses, len(self))))

    def respond(self, doses: Any) -> Law:
        """The law of the outcome at each dose, shaped (units, doses)."""
        return self._curves.respond(self._checked(as_grid(doses, len(self))))

    def predict(self, T: Any) -> Array:
        """Each unit's mean outcome at its dose."""
        return self._curves.mean(self._checked(self._each(T, "T")))[:, 0]

    def effect(self, *, T0: Any, T1: Any) -> Array:
        """Each unit's mean outcome at `T1`, less that at `T0`."""
        both = np.hstack(np.broadcast_arrays(self._each(T0, "T0"), self._each(T1, "T1")))
        return np.diff(self._curves.mean(self._checked(both)))[:, 0]

    def marginal_effect(self, T: Any) -> Array:
        """Each unit's exact slope at its dose, in outcome per unit of dose."""
        return self._curves.slope(self._checked(self._each(T, "T")))[:, 0]

    def support(self, doses: Any) -> Array:
        """Whether training rows like each unit were given such doses, shaped (units, doses)."""
        return self._support.flags(self._density, as_grid(doses, len(self)))

    def _each(self, T: Any, name: str) -> Array:
        return as_doses(T, name, None if np.size(T) == 1 else len(self))[:, None]

    def _checked(self, doses: Array) -> Array:
        flags = self._support.flags(self._density, doses)
        if outside := flags.size - np.count_nonzero(flags):
            message = (
                f"{outside:,} of {flags.size:,} doses asked lie outside their unit's support, so "
                "those answers are extrapolated. `support` marks them."
            )
            warnings.warn(message, SupportWarning, stacklevel=3)
        return doses

    def __repr__(self) -> str:
        return f"DoseBelief(units={len(self)})"


def as_grid(doses: Any, units: int) -> Array:
    """Shaped (1, doses) if all units share them, and otherwise (units, doses)."""
    array = np.asarray(doses, dtype=object if isinstance(doses, list | tuple) else None)
    if array.ndim > 2 or (array.ndim == 2 and len(array) not in (1, units)) or not array.size:
        raise InputError(
            f"doses must be a list of doses, or have a row for each of {units:,} units, but they "
            f"are shaped {array.shape}."
        )
    grid = as_doses(array.ravel(), "doses").reshape(len(np.atleast_2d(array)), -1)
    if units * grid.shape[1] > MAX_ANSWERS:
        raise InputError(
            f"{units:,} units by {grid.shape[1]:,} doses is over the limit of {MAX_ANSWERS:,} "
            "answers. Ask in pieces, or use `predict` for one dose a unit."
        )
    return grid


def as_doses(values: Any, name: str, rows: int | None = None) -> Array:
    """One number, a vector, or a column as EconML takes it."""
    if values is None:
        raise InputError(f"{name} is None. Give a dose, in the units that were fitted.")
    array = np.atleast_1d(values)
    return as_vector(array[:, 0] if array.shape[1:] == (1,) else array, name, rows)
