"""Whether both arms occur among units that are alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from unitmech.errors import CellError
from unitmech.methods.binary.propensity import Propensity, fit_propensities
from unitmech.methods.binary.sample import Sample
from unitmech.rows import Array

MIN_ARM = 10
_MIN_UNEXPLAINED = 0.15
"""The least share of the treatment's variance that the evidence may leave."""
_REMEDY = (
    "Treated and untreated units are then never alike, so no effect can be estimated. If a column "
    "records the treatment or follows from it, leave that column out."
)


@dataclass(frozen=True)
class Overlap:
    """`propensity` is each training row's, known or out of fold; `share` is the treated share.

    An arm is missing at a unit if its probability there is under `floor` times its overall share.
    """

    propensity: Array
    share: float
    floor: float
    models: list[Propensity]

    @classmethod
    def assess(cls, sample: Sample, known: Array | None) -> Self:
        rows, share = len(sample.treatment), float(sample.treatment.mean())
        floor = min(0.05, 10 / (np.sqrt(rows) * np.log(rows)))
        if known is not None and (overlap := cls(known, share, floor, [])).supported.all():
            return overlap
        models, estimated = fit_propensities(sample)
        return cls(estimated if known is None else known, share, floor, models)

    @property
    def supported(self) -> Array:
        return self._ratio(self.propensity) >= self.floor

    @property
    def shared(self) -> float:
        """The area that the two arms' distributions of evidence have in common, from 0 to 1."""
        return float(self._ratio(self.propensity).mean())

    @property
    def bounded(self) -> Array:
        """The propensities, raised to the floor where an arm is missing."""
        return self.propensity.clip(self.floor * self.share, 1 - self.floor * (1 - self.share))

    def counts(self, treatment: Array) -> Array:
        """Each arm's rows in ten equal bins of propensity, (2, 10)."""
        arms = (self.propensity[treatment == arm] for arm in (0, 1))
        return np.array([np.histogram(arm, 10, (0, 1))[0] for arm in arms])

    def supports(self, columns: Array) -> Array:
        if not self.models:
            return np.ones(columns.shape[1], bool)
        values = columns.astype(np.float32)
        chance = expit([model.odds(values) for model in self.models]).mean(0)
        return self._ratio(chance) >= self.floor

    def check(self, sample: Sample, names: Sequence[str]) -> None:
        unexplained = np.mean((sample.treatment - self.propensity) ** 2) / sample.treatment.var()
        if unexplained < _MIN_UNEXPLAINED:
            strength = abs(sample.columns @ (sample.treatment - self.share))
            leading = dict.fromkeys(repr(names[column]) for column in np.argsort(-strength))
            raise CellError(
                "no overlap: together the covariates all but determine the treatment (the most "
                f"correlated with it: {', '.join(list(leading)[:3])}). {_REMEDY}"
            )

    def _ratio(self, propensity: Array) -> Array:
        return np.minimum(propensity / self.share, (1 - propensity) / (1 - self.share))


def check_arms(treatment: Array) -> None:
    treated, untreated = int(np.sum(treatment == 1)), int(np.sum(treatment == 0))
    if treated + untreated < len(treatment):
        raise CellError("this learner needs a treatment that is 0 or 1 in every row.")
    if min(treated, untreated) < MIN_ARM:
        raise CellError(
            f"there are {treated:,} treated and {untreated:,} untreated rows. An effect needs at "
            f"least {MIN_ARM} in each arm."
        )


def check_columns(sample: Sample, names: Sequence[str]) -> None:
    """Refuse a column along which the arms fall into far fewer runs than chance would give."""
    treatment = sample.treatment
    expected = 2 * treatment.sum() * (1 - treatment.mean())
    # Shuffled first, or a table that is sorted by arm would keep that order among ties.
    shuffled = np.random.default_rng(0).permutation(len(treatment))
    for name, column in zip(names, sample.columns, strict=True):
        ordered = treatment[shuffled[np.argsort(column[shuffled], kind="stable")]]
        if np.count_nonzero(np.diff(ordered)) <= max(2, 0.04 * expected):
            raise CellError(
                f"no overlap: the covariate {name!r} determines the treatment. {_REMEDY}"
            )
