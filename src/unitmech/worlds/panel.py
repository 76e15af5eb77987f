"""Several events a unit. A held-out unit shows its first events among the training rows.

Its later events are the validation rows or the test rows. So every learner sees the same history,
and a corruption reaches it.
"""

from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from unitmech.errors import InputError
from unitmech.laws import gaussian
from unitmech.rows import Array, PublicRows, Rows
from unitmech.schema import validate
from unitmech.tables.catalogue import find_dataset
from unitmech.tables.options import MIN_ROWS, Reading
from unitmech.worlds.base import Draw, Folders, SealedTruth, Source, World
from unitmech.worlds.table import TableWorld

if TYPE_CHECKING:
    from unitmech.tables.supervised import LabelledTable

TRAIN, VALIDATION, TEST = range(3)


class PanelWorld(World, Reading):
    """A real panel: a catalogued data set, or a file of the user's. The seed splits the units."""

    replicates = "resplits"

    dataset: str | None = None
    path: str | None = None
    target: str | None = None
    unit: str | None = None
    time: str | None = None
    """With no time, a unit's first events are the first in the file."""
    shown: NonNegativeInt = 3
    """How many of a held-out unit's first events are public."""
    max_rows: int | None = Field(None, ge=MIN_ROWS)
    """Whole units are drawn until they have this many rows."""
    split: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (0.55, 0.2, 0.25)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.table.group is None:
            raise ValueError("a panel needs a `unit`: the column that says whose each row is.")
        if self.unit is not None and self.unit in (self.time, self.target):
            raise ValueError(f"{self.unit!r} is the unit, so it cannot be the time or the target.")
        return self

    @property
    def test_share(self) -> float:
        return self.split[TEST]

    @property
    def table(self) -> TableWorld:
        """The same file as a plain table, grouped by unit."""
        unit, time = self._role("unit"), self._role("time")
        shared = {name: getattr(self, name) for name in TableWorld.model_fields.keys() & dict(self)}
        return validate(
            TableWorld, shared | {"group": unit, "keep": (*self.keep, *[time] * bool(time))}
        )

    def sources(self, folders: Folders) -> list[Source]:
        return self.table.sources(folders)

    def prepare(self, folders: Folders) -> None:
        self.table.prepare(folders)

    def read(self, folders: Folders) -> "LabelledTable":
        if (labelled := self.table.read(folders)).classes:
            raise InputError(
                f"a panel's target must hold numbers, and {self.target!r} has classes."
            )
        return labelled

    def draw(self, seed: int, folders: Folders) -> Draw:
        labelled = self.read(folders)
        counts = np.bincount(np.asarray(labelled.groups))
        order = np.random.default_rng(seed).permutation(len(counts))
        drawn = order[counts[order].cumsum() - counts[order] < (self.max_rows or np.inf)]
        # Only a unit with events to spare can be held out. Each part takes its share of those.
        spare = drawn[counts[drawn] > self.shown]
        if len(spare) < 8:
            raise InputError(
                f"{len(spare)} units have more than {self.shown} events, and 8 are needed. "
                "Check the unit column, or show fewer events."
            )
        part = np.full(len(counts), -1)
        part[drawn] = TRAIN
        places = (np.arange(len(spare)) + 0.5) / len(spare)
        part[spare] = np.searchsorted(np.cumsum(self.split)[:-1], places)
        # Units are numbered in the file's order, and the file may be sorted by the target.
        return self.divide(labelled, part, np.argsort(order))

    def divide(self, labelled: "LabelledTable", part: Array, number: Array) -> Draw:
        """`part` and `number` have a value for each unit. A unit of part -1 is left out."""
        from unitmech.tables.columns import find_column
        from unitmech.tables.panels import PanelEncoder

        frame, unit = labelled.features, np.asarray(labelled.groups)
        time = self._role("time") and find_column(frame.columns, str(self._role("time")))
        clock = PanelEncoder.fit(frame[[time] * bool(time)], unit, time).queries(frame)
        order = np.lexsort((*clock.T[:1], number[unit]))
        position = np.arange(len(unit)) - np.searchsorted(number[unit][order], number[unit][order])
        role = np.where(
            position < self.shown, np.minimum(part, TRAIN)[unit[order]], part[unit[order]]
        )
        indexes = [order[role == each] for each in (TRAIN, VALIDATION, TEST)]
        encoder = PanelEncoder.fit(frame.iloc[indexes[TRAIN]], unit[indexes[TRAIN]], time)
        rows = encoder.rows(frame, number[unit], labelled.target.to_numpy())
        train, validation, test = map(rows.take, indexes)
        return Draw(PublicRows(train, validation, test.unlabelled()), SealedTruth(test.y))

    def _role(self, name: str) -> str | None:
        listed = None if self.dataset is None else getattr(find_dataset(self.dataset), name)
        return getattr(self, name) or listed or None


class UnitCurves(World):
    """Units with hidden curves and a known event share. Every seed draws a new mechanism.

    A unit's curve is a shared wave plus other waves times its coordinates, which are Gaussian
    about a function of its evidence. Given evidence and query, an outcome has a variance of 1 on
    average, and `event_share` of that is event noise.
    """

    kind = "curve"
    replicates = "independent"
    has_oracle = True

    train: int = Field(300, ge=8, le=1_000_000)
    validation: int = Field(100, ge=1, le=100_000)
    test: int = Field(200, ge=1, le=10_000)
    events: int = Field(8, ge=2, le=1_000_000)
    """Of each training unit."""
    shown: NonNegativeInt = 2
    sealed: PositiveInt = 3
    """A held-out unit has `shown` events, and then this many."""
    event_share: float = Field(0.3, gt=0, lt=1)
    timed: bool = False
    """Whether the query is time. If not, a unit's events come at queries in random order."""
    serial_share: float = Field(0, ge=0, lt=1)
    """The part of the event noise that is correlated in time."""
    correlation_time: PositiveFloat = 0.3
    """The query runs from -1 to 1."""
    evidence: PositiveInt = 4
    coordinates: PositiveInt = 3
    queries: int = Field(21, ge=2, le=1000)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.serial_share and not self.timed:
            raise ValueError("`serial_share` needs `timed: true`.")
        return self

    def draw(self, seed: int, folders: Folders) -> Draw:
        rng = np.random.default_rng(seed)
        mixing = rng.normal(size=(self.evidence, self.coordinates)) / np.sqrt(self.evidence)
        # Wave 0 is the shared curve, and the others are the loadings.
        pace, phase = rng.uniform([0.5, 0], [3, 2 * np.pi], (1 + self.coordinates, 2)).T
        mean_square = np.sum(1 + np.cos(2 * phase[1:]) * np.sinc(2 * pace[1:] / np.pi)) / 2
        height = np.sqrt((1 - self.event_share) / mean_square)

        def curves(state: Array, query: Array) -> Array:
            waves = np.cos(query[..., None] * pace + phase)
            return waves[..., 0] + height * (waves[..., 1:] * state[:, None]).sum(-1)

        def units(first: int, count: int, events: int) -> tuple[Rows, Array]:
            evidence = rng.normal(size=(count, self.evidence))
            state = np.tanh(evidence @ mixing) + rng.normal(size=(count, self.coordinates))
            query = rng.uniform(-1, 1, (count, events))
            query = np.sort(query) if self.timed else query
            outcome = curves(state, query) + self._noise(query, rng)
            known = {"time": query.ravel()} if self.timed else {}
            unit = np.arange(count).repeat(events)
            rows = Rows(
                evidence[unit], query.reshape(-1, 1), outcome.ravel(), known, (), first + unit
            )
            return rows, state[unit]

        length, held_out = self.shown + self.sealed, self.validation + self.test
        train = units(0, self.train, self.events)[0]
        rows, state = units(self.train, held_out, length)
        later = np.arange(len(rows)) % length >= self.shown
        tested = later & (np.arange(len(rows)) >= self.validation * length)
        grid, test = np.linspace(-1, 1, self.queries), rows.take(tested)
        public = PublicRows(
            train.join(rows.take(~later)),
            rows.take(later & ~tested),
            test.unlabelled(),
            grid[:, None],
        )
        oracle = gaussian(curves(state[tested], grid), np.sqrt(self.event_share))
        truth = SealedTruth(test.y, oracle, extras={"event_share": np.array([self.event_share])})
        return Draw(public, truth)

    def _noise(self, query: Array, rng: np.random.Generator) -> Array:
        white, process = rng.normal(size=(2, *query.shape))
        if self.serial_share:
            for step, kept in enumerate(np.exp(-np.diff(query).T / self.correlation_time), 1):
                process[:, step] = (
                    kept * process[:, step - 1] + np.sqrt(1 - kept**2) * process[:, step]
                )
        mixed = np.sqrt(1 - self.serial_share) * white + np.sqrt(self.serial_share) * process
        return np.sqrt(self.event_share) * mixed
