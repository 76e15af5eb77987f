"""Doses on catalogued data sets."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from unitmech.errors import InputError
from unitmech.registry import Replicates
from unitmech.rows import Array, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth
from unitmech.worlds.dose import DOSES, DoseWorld, Trial, logistic, logit_normal_density, publish
from unitmech.worlds.sources import CataloguedWorld

_NOISE = 0.5
_TESTED = 276


class IhdpDoses(DoseWorld, CataloguedWorld):
    """Doses and outcomes simulated on the covariates of 747 infants (Nie and others, 2021)."""

    weights: tuple[float, float] = (1, 1)
    """Of the outcome's two parts. VCNet's code has (1.5, 0.5), and GIKS has (1, 1)."""
    draws: Literal["fresh", "published"] = "fresh"
    """`published` is GIKS's one draw, and the seed is the number of one of its splits."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.draws == "published" and self.weights != (1, 1):
            raise ValueError("the published draw has weights [1, 1].")
        return self

    @property
    def dataset(self) -> str:
        return "ihdp_covariates" if self.draws == "fresh" else "ihdp_dose_draw"

    @property
    def replicates(self) -> Replicates:  # type: ignore[override]
        return "independent" if self.draws == "fresh" else "resplits"

    @property
    def test_share(self) -> float:
        return _TESTED / 747

    def trial(self, seed: int, folders: Folders) -> Trial:
        tables = [np.loadtxt(path, delimiter=",", skiprows=1) for path in self.files(folders)]
        if self.draws == "fresh":
            return self.simulate(tables[0][:, 2:27], np.random.default_rng(seed))
        table, curves, splits = tables
        tested = splits[splits[:, 0] == seed, 1].astype(int)
        if not len(tested):
            raise InputError(f"the published draw has splits 0 to 49, so {seed} is no seed for it.")
        order = np.r_[np.setdiff1d(np.arange(len(table)), tested), tested]
        return _trial(Rows(table[:, 1:-1], table[:, :1], table[:, -1]).take(order), curves[order])

    def simulate(self, covariates: Array, rng: np.random.Generator) -> Trial:
        # The benchmark divides by the maximum, and not by the range.
        evidence = rng.permutation((covariates - covariates.min(0)) / covariates.max(0))
        doses = logistic(rng.normal(_dose_centre(evidence), 2 * _NOISE))
        outcome = rng.normal(self.mean(evidence, doses)[:, 0], _NOISE)
        return _trial(Rows(evidence, doses, outcome), self.mean(evidence, DOSES))

    def mean(self, evidence: Array, doses: Array) -> Array:
        x1, x2, x3, _, x5, x6 = evidence.T[:6, :, None]
        first = _first_flags(evidence)
        flags, ratio = np.tanh(5 * (first - first.mean())), np.exp(0.2 * (x1 - x6))
        least = 0.1 + np.min([x2, x3, x5], 0)
        own = self.weights[0] * flags + self.weights[1] * ratio / least
        return np.asarray(np.sin(3 * np.pi * doses) / (1.2 - doses) * own)


def _trial(rows: Rows, curves: Array) -> Trial:
    density = logit_normal_density(_dose_centre(rows.evidence), 2 * _NOISE)
    return Trial(rows, curves[-_TESTED:], density[-_TESTED:], curves.mean(0), _NOISE)


def _first_flags(evidence: Array) -> Array:
    return np.asarray(evidence[:, [3, *range(6, 15)]].mean(1, keepdims=True))


def _dose_centre(evidence: Array) -> Array:
    x1, x2, x3, _, x5, x6 = evidence.T[:6, :, None]
    flags = np.tanh(5 * (evidence[:, 15:].mean(1, keepdims=True) - _first_flags(evidence).mean()))
    extremes = np.max([x3, x5, x6], 0) / (0.2 + np.min([x3, x5, x6], 0))
    return np.asarray(2 * (x1 / (1 + x2) + extremes + flags - 2))


class ObservedDoses(CataloguedWorld):
    """A real table in which a dose was observed. It has no oracle.

    The seed draws the split. The grid spans the middle 98% of the training doses.
    """

    kind = "dose"
    replicates = "resplits"

    dataset: str
    dose: str
    outcome: str
    covariates: tuple[str, ...] = Field(min_length=1)
    """Those measured before the dose."""
    test_share: float = Field(0.25, gt=0, le=0.5)

    def draw(self, seed: int, folders: Folders) -> Draw:
        from unitmech.tables.columns import find_column, numeric_column
        from unitmech.tables.encoding import Encoder
        from unitmech.tables.options import Reading
        from unitmech.tables.reading import read_table

        whole = read_table(self.files(folders)[0], Reading(missing=())).frame
        dose = numeric_column(whole, self.dose, "dose")
        outcome = numeric_column(whole, self.outcome, "outcome")
        frame = whole.dropna(subset=[dose, outcome])
        frame = frame.iloc[np.random.default_rng(seed).permutation(len(frame))]
        tested = max(1, round(self.test_share * len(frame)))
        features = frame[[find_column(frame.columns, name) for name in self.covariates]]
        encoder = Encoder.fit(features.iloc[:-tested])
        doses, outcomes = frame[[dose]].to_numpy(float), frame[outcome].to_numpy(float)
        rows = Rows(encoder.transform(features), doses, outcomes, columns=encoder.names)
        low, high = np.quantile(rows.query[:-tested], [0.01, 0.99])
        public, sealed = publish(rows, tested, np.linspace(low, high, 64)[:, None])
        return Draw(public, SealedTruth(sealed), {"dropped_rows": float(len(whole) - len(frame))})
