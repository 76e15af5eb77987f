"""A real table: a catalogued data set, or a file of the user's."""

import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from unitmech.errors import InputError
from unitmech.rows import Array, PublicRows, Rows
from unitmech.tables.catalogue import find_dataset
from unitmech.tables.fetching import fetch
from unitmech.tables.options import MIN_ROWS, Reading
from unitmech.worlds.base import Draw, Folders, SealedTruth, Source, World
from unitmech.worlds.sources import catalogued, own_file, own_source

if TYPE_CHECKING:
    from unitmech.tables.supervised import LabelledTable


class TableWorld(World, Reading):
    """A real table: a catalogued data set, or a file of the user's.

    The seed draws the rows and their split. Features are encoded from the training rows.
    """

    replicates = "resplits"

    dataset: str | None = None
    path: str | None = None
    target: str | None = None
    classes: bool = False
    """Whether a target of numbers is a class. One of words always is."""
    max_rows: int | None = Field(None, ge=MIN_ROWS)
    split: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (0.6, 0.2, 0.2)
    group: str | None = None
    """A column whose equal values stay on one side of the split. It is not a feature."""
    group_identical: bool | None = None
    """Whether identical feature rows stay on one side. Default: for a `path` with no `group`."""
    anchor: bool = False
    """Hand learners the clean training outcomes' centre and scale: an exception to the firewall."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.dataset is None) == (self.path is None):
            raise ValueError("give either `dataset` or `path`.")
        if self.dataset is not None and not find_dataset(self.dataset).target:
            raise ValueError(f"data set {self.dataset!r} has no target to predict.")
        if self.path is not None and self.target is None:
            raise ValueError("a `path` needs a `target`.")
        if abs(sum(self.split) - 1) > 1e-9:
            raise ValueError("the shares of `split` must add up to 1.")
        return self

    @property
    def test_share(self) -> float:
        return self.split[2]

    def sources(self, folders: Folders) -> list[Source]:
        if self.dataset is not None:
            return [catalogued(self.dataset)]
        return [own_source(self.path, folders)]

    def prepare(self, folders: Folders) -> None:
        if self.dataset is not None:
            fetch(self.dataset, folders.data)
        else:
            own_file(self.path, folders)

    def read(self, folders: Folders) -> "LabelledTable":
        """All of the table's usable rows. The last table read is kept until its file changes."""
        whole = self.model_copy(update={"max_rows": None})
        if self.dataset is not None:
            return _read(whole, folders.data, None)
        path = own_file(self.path, folders).absolute()
        stat = path.stat()
        return _read(whole, path, (stat.st_mtime_ns, stat.st_size))

    def partition(self, labelled: "LabelledTable", seed: int) -> tuple[Array, Array, list[Array]]:
        """The rows drawn, a number that identical ones share, and each part's places among them."""
        from unitmech.tables.splitting import identical_rows, merge_groups, split_rows

        rng = np.random.default_rng(seed)
        chosen = rng.permutation(len(labelled.target))[: self.max_rows]
        identical = identical_rows(labelled.features.iloc[chosen])
        groups, advice = np.arange(len(chosen)), "Use more rows."
        if labelled.groups is not None:
            groups, advice = labelled.groups[chosen], "Give --group a column with more values."
        together = self.group_identical
        if together is None:
            together = self.path is not None and labelled.groups is None
        if together:
            groups = identical if labelled.groups is None else merge_groups(identical, groups)
            advice = "Rows with identical features stay together, unless you use --split-identical."
        return chosen, identical, split_rows(groups, self.split, rng, advice)

    def draw(self, seed: int, folders: Folders) -> Draw:
        try:
            labelled = self.read(folders)
            chosen, identical, (train, validation, test) = self.partition(labelled, seed)
        except InputError as error:
            raise type(error)(_naming_settings(str(error))) from None
        outcome = labelled.target.to_numpy()[chosen]
        if np.ptp(outcome[train]) == 0:
            raise InputError(f"the target is constant in the training rows of seed {seed}.")
        public = self._public(labelled, seed, chosen[train], chosen[validation], chosen[test])
        repeats = {
            "validation_duplicates": np.isin(identical[validation], identical[train]),
            "test_duplicates": np.isin(identical[test], identical[np.r_[train, validation]]),
        }
        facts = {name: float(repeated.sum()) for name, repeated in repeats.items()}
        return Draw(public, SealedTruth(outcome[test]), facts)

    def _public(
        self, labelled: "LabelledTable", seed: int, train: Array, validation: Array, test: Array
    ) -> PublicRows:
        from unitmech.tables.encoding import Encoder

        features, outcome = labelled.features, labelled.target.to_numpy()
        encoder = Encoder.fit(features.iloc[train])
        if not encoder.names:
            raise InputError(
                "every feature is text that hardly repeats in the training rows, so there is "
                "nothing to learn from. Add a column of numbers, dates or categories."
            )
        if (units := labelled.groups) is not None:
            # Groups are numbered in the file's order, and the file may be sorted by the target.
            units = np.random.default_rng([seed, 1]).permutation(units.max() + 1)[units]

        def rows(index: Array) -> Rows:
            return Rows(
                encoder.transform(features.iloc[index]),
                np.zeros((len(index), 0)),
                outcome[index],
                columns=encoder.names,
                unit=None if units is None else units[index],
                classes=labelled.classes,
            )

        anchor = {"centre": float(outcome[train].mean()), "scale": float(outcome[train].std())}
        return PublicRows(
            rows(train),
            rows(validation),
            rows(test).unlabelled(),
            disclosed=anchor if self.anchor else {},
        )


@lru_cache(maxsize=1)
def _read(world: TableWorld, place: Path, file_version: object) -> "LabelledTable":
    """`place` is the file, or the folder of the data sets."""
    from unitmech.tables.reading import read_table
    from unitmech.tables.supervised import read_dataset, with_target

    if world.dataset is None:
        # A group's labels may look like numbers with a few faults, as 207 and 207a do.
        keep = world.keep if world.group is None else (*world.keep, world.group)
        table = read_table(place, world.model_copy(update={"keep": keep}))
        target = str(world.target)
    else:
        target = world.target or find_dataset(world.dataset).target
        table = read_dataset(world.dataset, place, world.drop)
    return with_target(table, target, world.group, world.keep, world.classes)


def _naming_settings(message: str) -> str:
    """A protocol has settings where the commands have options."""
    message = message.replace("--split-identical", "`group_identical: false`")
    message = message.replace("--classes", "`classes: true`")
    return re.sub(f"(?<= )--({'|'.join(TableWorld.model_fields)})\\b", r"`\1:`", message)
