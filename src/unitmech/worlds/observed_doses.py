"""A real table in which a dose was observed. It has no oracle."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from unitmech.rows import Rows
from unitmech.tables.fetching import fetch
from unitmech.worlds.base import Draw, Folders, ResultKind, SealedTruth, Source, World
from unitmech.worlds.dosed import publish
from unitmech.worlds.sources import catalogued


class ObservedDoses(World):
    """The seed draws the split. The grid spans the middle 98% of the training doses."""

    kind: ClassVar[ResultKind] = "dose"

    dataset: str
    dose: str
    outcome: str
    covariates: tuple[str, ...] = Field(min_length=1)
    """Those measured before the dose."""
    test_share: float = Field(0.25, gt=0, le=0.5)

    def sources(self, folders: Folders) -> list[Source]:
        return [catalogued(self.dataset)]

    def prepare(self, folders: Folders) -> None:
        fetch(self.dataset, folders.data)

    def draw(self, seed: int, folders: Folders) -> Draw:
        from unitmech.tables.columns import find_column, numeric_column
        from unitmech.tables.encoding import Encoder
        from unitmech.tables.options import Reading
        from unitmech.tables.reading import read_table

        path = fetch(self.dataset, folders.data, download=False)[0]
        whole = read_table(path, Reading(missing=())).frame
        dose = numeric_column(whole, self.dose, "dose")
        outcome = numeric_column(whole, self.outcome, "outcome")
        frame = whole.dropna(subset=[dose, outcome])
        frame = frame.iloc[np.random.default_rng(seed).permutation(len(frame))]
        tested = max(1, round(self.test_share * len(frame)))
        features = frame[[find_column(frame.columns, name) for name in self.covariates]]
        evidence = Encoder.fit(features.iloc[:-tested]).transform(features)
        rows = Rows(evidence, frame[[dose]].to_numpy(float), frame[outcome].to_numpy(float))
        low, high = np.quantile(rows.query[:-tested], [0.01, 0.99])
        public, sealed = publish(rows, tested, np.linspace(low, high, 64)[:, None])
        return Draw(public, SealedTruth(sealed), {"dropped_rows": float(len(whole) - len(frame))})
