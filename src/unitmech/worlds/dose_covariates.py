"""Dose simulators that run on any table of covariates."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
from pydantic import Field

from unitmech.errors import InputError
from unitmech.rows import Array, Rows
from unitmech.worlds.base import Folders, Source
from unitmech.worlds.dose import DOSES, DoseWorld, Trial
from unitmech.worlds.sources import own_file, own_source


class CovariateDoses(DoseWorld, ABC):
    replicates = "independent"

    covariates: str | None = None
    """A table or an `.npy` matrix, a row a unit. Without one, stand-in covariates are simulated."""
    units: int = Field(2000, ge=20, le=1_000_000)
    test_units: int = Field(500, ge=1, le=100_000)

    @abstractmethod
    def stand_in(self, units: int, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def simulate(self, covariates: Array, rng: np.random.Generator) -> Trial: ...

    def sources(self, folders: Folders) -> list[Source]:
        return [] if self.covariates is None else [own_source(self.covariates, folders)]

    def prepare(self, folders: Folders) -> None:
        if self.covariates is not None:
            own_file(self.covariates, folders)

    def trial(self, seed: int, folders: Folders) -> Trial:
        rng, needed = np.random.default_rng(seed), self.units + self.test_units
        if self.covariates is None:
            return self.simulate(self.stand_in(needed, rng), rng)
        matrix = _read(own_file(self.covariates, folders))
        if len(matrix) < needed:
            raise InputError(
                f"{self.covariates} has {len(matrix):,} rows, and {needed:,} are needed. "
                "Lower `units` or `test_units`."
            )
        return self.simulate(matrix[rng.permutation(len(matrix))[:needed]].astype(float), rng)


def unit_length(rows: Array) -> Array:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-12))


def _read(path: Path) -> Array:
    from unitmech.tables.encoding import Encoder
    from unitmech.tables.reading import read_table

    if path.suffix != ".npy":
        frame = read_table(path).frame
        return Encoder.fit(frame).transform(frame)
    try:
        matrix = np.load(path, allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(f"{path.name} is not a matrix that numpy saved: {error}") from None
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not np.isfinite(matrix).all():
        raise InputError(f"{path.name} must hold finite numbers, shaped (units, covariates).")
    return np.asarray(matrix)


_WORD_NOISE = 0.5**0.5


class WordDoses(CovariateDoses):
    """The News simulator of Nie and others (2021), on word counts or any other covariates."""

    def stand_in(self, units: int, rng: np.random.Generator) -> Array:
        """Counts of 60 words, in documents that mix 8 topics."""
        topics, shares = rng.dirichlet(np.full(60, 0.3), 8), rng.dirichlet(np.full(8, 0.5), units)
        return rng.poisson(150 * shares @ topics).astype(float)

    def simulate(self, covariates: Array, rng: np.random.Generator) -> Trial:
        from scipy.stats import beta

        largest = np.abs(covariates).max(0)
        evidence = covariates / np.where(largest > 0, largest, 1)
        directions = unit_length(rng.standard_normal((3, evidence.shape[1])))
        first, second, third = (directions @ evidence.T)[:, :, None]
        ratio = second / np.where(third == 0, 1e-9, third)
        own = np.exp(np.minimum(np.log(2), 0.3 * (np.pi * ratio - 1))) + 20 * first
        lean = np.abs(2 * ratio) + 1e-4
        doses = rng.beta(2, lean)
        rows = Rows(evidence, doses, rng.normal(own * _word_curve(doses), _WORD_NOISE)[:, 0])
        curves, density = own * _word_curve(DOSES), beta.pdf(DOSES, 2, lean[self.units :])
        return Trial(rows, curves[self.units :], density, curves.mean(0), _WORD_NOISE)


def _word_curve(doses: Array) -> Array:
    return np.asarray(8 * (doses - 0.5) ** 2 * np.sin(np.pi * doses / 2))


_TREATMENT_NOISE = 0.2
_NODES = (np.arange(8) + 0.5) / 8


class ThreeTreatments(CovariateDoses):
    """SCIGAN's simulator (Bica and others, 2020): three treatments, each with a dose.

    The query is the dose, then the treatment's number. Densities are given the treatment.
    """

    @property
    def grid(self) -> Array:
        return np.column_stack([np.tile(DOSES, 3), np.arange(3).repeat(len(DOSES))])

    def stand_in(self, units: int, rng: np.random.Generator) -> Array:
        """60 positive features, driven by 6 factors."""
        factors = rng.standard_normal((units, 6)) @ rng.standard_normal((6, 60))
        return np.exp(0.3 * factors + 0.3 * rng.standard_normal(factors.shape))

    def simulate(self, covariates: Array, rng: np.random.Generator) -> Trial:
        spans = np.ptp(covariates, axis=0)
        evidence = unit_length((covariates - covariates.min(0)) / np.where(spans > 0, spans, 1))
        directions = unit_length(rng.uniform(0, 10, (3, 3, evidence.shape[1])))
        traits = (directions @ evidence.T)[..., None].clip(1e-9)
        curves = _means(traits, DOSES)
        lean = 1 / DOSES[curves.argmax(2, keepdims=True)]
        doses = rng.beta(2, lean)
        means = _means(traits, doses)
        given = (rng.random((len(evidence), 1)) > _chances(means).cumsum(0)[:2]).sum(0)[:, 0]
        own = given, np.arange(len(given)), 0
        rows = Rows(
            evidence, np.column_stack([doses[own], given]), rng.normal(means[own], _TREATMENT_NOISE)
        )
        density = _density(traits[:, :, self.units :], lean[:, self.units :])
        joined = np.concatenate(curves, axis=1)
        return Trial(rows, joined[self.units :], density, joined.mean(0), _TREATMENT_NOISE)


def _means(traits: Array, doses: Array) -> Array:
    """Shaped (treatments, units, doses). `traits` is (3, treatments, units, 1)."""
    a, b, c = traits
    d = np.broadcast_to(doses, (*a.shape[:2], doses.shape[-1]))
    cubic = 12 * d[0] * (d[0] - 0.75 * b[0] / c[0]) ** 2
    wave, parabola = np.sin(np.pi * d[1] * b[1] / c[1]), 12 * (b[2] * d[2] - c[2] * d[2] ** 2)
    return np.asarray(10 * (a + np.stack([cubic, wave, parabola])))


def _chances(means: Array) -> Array:
    """A softmax, over the first axis, of twice the outcomes over their largest."""
    odds = np.exp(2 * means / np.abs(means).max(0))
    return np.asarray(odds / odds.sum(0))


def _density(traits: Array, lean: Array) -> Array:
    """A dose is drawn before the treatment is chosen, so the choice tilts its Beta density.

    The tilt is averaged over the other two treatments' doses, by quadrature.
    """
    from scipy.stats import beta

    nodes = _means(traits, beta.ppf(_NODES, 2, lean))
    asked, tilts = np.concatenate([nodes, _means(traits, DOSES)], axis=2), []
    for own, (one, two) in enumerate([(1, 2), (0, 2), (0, 1)]):
        rivals = nodes[one][:, None, :, None], nodes[two][:, None, None, :]
        outcomes = np.stack(np.broadcast_arrays(asked[own][:, :, None, None], *rivals))
        overall, at_dose = np.split(_chances(outcomes)[0].mean((2, 3)), [len(_NODES)], axis=1)
        tilts.append(at_dose / overall.mean(1, keepdims=True))
    return np.concatenate(beta.pdf(DOSES, 2, lean) * np.stack(tilts), axis=1)
