"""From a table of events to rows: each one's unit, its evidence and its query."""

from typing import Self

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.rows import Array, Rows
from unitmech.schema import Schema
from unitmech.tables.encoding import Encoder


class PanelEncoder(Schema):
    """Columns that were constant within every training unit are evidence, and the rest the query.

    Time is always the query's first column. A gap in the evidence is filled from the unit's other
    rows.
    """

    evidence: Encoder
    query: Encoder
    time: str | None

    @classmethod
    def fit(cls, frame: pd.DataFrame, unit: Array, time: str | None) -> Self:
        """The columns of `frame` have text for names, and the unit's is not among them."""
        others = frame.drop(columns=[] if time is None else time)
        try:
            constant = others.groupby(unit, sort=False).nunique().max() <= 1
        except TypeError:
            raise InputError(
                "cells must be numbers, text or dates, not lists or mappings."
            ) from None
        evidence = others.loc[:, constant].groupby(unit, sort=False).first()
        query = Encoder.fit(frame.drop(columns=evidence.columns))
        if time is not None:
            clock = Encoder.fit(frame[[time]])
            if clock.codes and clock.codes[0].kind != "dates":
                raise InputError(f"the time {time!r} holds text. Give numbers or dates.")
        return cls(evidence=Encoder.fit(evidence), query=query, time=time)

    def rows(self, frame: pd.DataFrame, unit: Array, outcome: Array | None = None) -> Rows:
        query = self.queries(frame)
        known = {} if self.time is None else {"time": query[:, 0]}
        return Rows(self.units(frame, unit), query, outcome, known, self.evidence.names, unit)

    def units(self, frame: pd.DataFrame, unit: Array) -> Array:
        """Each row's evidence, which is the first that its unit states."""
        _, first, position = np.unique(unit, return_index=True, return_inverse=True)
        if not self.evidence.columns:
            return np.empty((len(frame), 0))
        stated: pd.DataFrame = self.evidence.aligned(frame)
        gaps = pd.isna(stated.to_numpy()[first]).any() if len(first) < len(frame) else False
        stated = stated.groupby(position).first() if gaps else stated.take(first)
        return self.evidence.transform(stated)[position]

    def queries(self, frame: pd.DataFrame) -> Array:
        if not self.query.columns:
            return np.empty((len(frame), 0))
        query = self.query.transform(frame)
        if self.time is None:
            return query
        if gaps := pd.isna(frame[self.time].to_numpy()).sum():
            raise InputError(
                f"the time {self.time!r} is missing in {gaps:,} row(s). Drop those rows."
            )
        place = self.query.sources.index(self.query.columns.index(self.time))
        query[:, [0, place]] = query[:, [place, 0]]
        return query
