"""A learner in another language: a program that reads and writes CSV files."""

import csv
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
from pydantic import model_validator

from unitmech.errors import InputError, UnavailableError, suggest
from unitmech.files import files_under
from unitmech.laws import Categorical, Law, Point, gaussian
from unitmech.learners.base import Learner
from unitmech.methods.base import Prediction, Predictor, Task
from unitmech.rows import Array, Rows

_TABLES = ("train", "validation", "test", "predictions")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_LAST_LINES = 6


class Command(Learner):
    """A program that is given the rows as CSV files, and writes its predictions to another."""

    command: str
    """Split into words as a shell would, but run without one."""
    files: list[str] = []
    """The project's files and folders that it reads. Keys and locks hold their digests."""
    conda: str | None = None
    """A file that describes its conda environment."""
    parameters: dict[str, bool | int | float | str] = {}
    """Values for further placeholders."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        asked, known = _PLACEHOLDER.findall(self.command), [*_TABLES, "seed", *self.parameters]
        if len(set(known)) < len(known):
            raise ValueError(f"parameters: {', '.join(_TABLES)} and seed are taken. Rename it.")
        for name in asked:
            if name not in known:
                raise ValueError(f"command: nothing fills {{{name}}}. {suggest(name, known)}")
        for name in ("test", "predictions", *self.parameters):
            if name not in asked:
                raise ValueError(f"command: it must be given {{{name}}}.")
        shlex.split(self.command)
        for path in map(PurePosixPath, [*self.files, *filter(None, [self.conda])]):
            if path.is_absolute() or ".." in path.parts or not path.parts:
                raise ValueError(f"name {str(path)!r} as a path inside the project's folder.")
        return self

    def check_available(self) -> None:
        program = shlex.split(self.command)[0]
        if not self.conda and os.path.normpath(program) == program and not shutil.which(program):
            raise UnavailableError(
                f"there is no program {program!r}. Install it, or give the learner a `conda` "
                "environment. A program of the project's starts with ./"
            )

    def fit(self, task: Task) -> Predictor:
        return _Call(self, task)


@dataclass(frozen=True)
class _Call(Predictor):
    """One call both fits and predicts."""

    learner: Command
    task: Task

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        others = [] if grid is None else [np.tile(query, (len(rows), 1)) for query in grid]
        queries = [rows.query, *others]
        evidence = np.tile(rows.evidence, (len(queries), 1))
        asked = Rows(evidence, np.concatenate(queries), columns=rows.columns)
        with TemporaryDirectory() as folder:
            tables = {name: Path(folder, f"{name}.csv") for name in _TABLES}
            _write(tables["train"], self.task.train)
            _write(tables["validation"], self.task.validation)
            _write(tables["test"], asked)
            self._run(tables, Path(folder, "work"))
            law = _read(tables["predictions"], len(asked), len(rows.classes))
        positions = np.arange(len(asked)).reshape(len(queries), len(rows)).T
        return Prediction(law[positions[:, 0]], None if grid is None else law[positions[:, 1:]])

    def _run(self, tables: dict[str, Path], work: Path) -> None:
        """It runs among copies of its files, so that it reads no other at any firewall level."""
        work.mkdir()
        for name in self.learner.files:
            for file in files_under(Path(name)):
                (work / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, work / file)
        values = tables | self.learner.parameters | {"seed": self.task.seed % 2**31}
        words = [
            _PLACEHOLDER.sub(lambda found: str(values[found[1]]), word)
            for word in shlex.split(self.learner.command)
        ]
        done = subprocess.run(
            words, cwd=work, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        )
        sys.stderr.write(done.stdout)
        if done.returncode:
            said = " ".join(" ".join(done.stdout.strip().splitlines()[-_LAST_LINES:]).split())
            if "No such file" in said:
                said += ". Of the project, a command sees only its `files`."
            raise InputError(f"{words[0]} exited with status {done.returncode}: {said}")


def _write(path: Path, rows: Rows) -> None:
    """Python writes the shortest digits that give each number back."""
    features = rows.columns or [f"x{i + 1}" for i in range(rows.evidence.shape[1])]
    queries = [f"query{i + 1}" for i in range(rows.query.shape[1])]
    names, taken = [], {*queries, "y"}
    for name in features:
        while name in taken:
            name += "_"
        names.append(name)
        taken.add(name)
    outcome = {} if rows.outcome is None else {"y": rows.y}
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow([*names, *queries, *outcome])
        writer.writerows(np.column_stack([rows.evidence, rows.query, *outcome.values()]).tolist())


def _read(path: Path, count: int, classes: int) -> Law:
    if not path.is_file():
        raise InputError("it wrote no file at {predictions}.")
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as stream:
        reader = csv.DictReader(stream)
        table, header = list(reader), reader.fieldnames or []
    chances = [f"p{position}" for position in range(classes)]
    if "prediction" not in header and not set(chances) & set(header):
        other = ", or p0, p1 and so on" if classes else ""
        raise InputError(f"its predictions need a header with the column `prediction`{other}.")
    if len(table) != count:
        raise InputError(f"it wrote {len(table):,} predictions for {count:,} rows of {{test}}.")

    def column(name: str) -> Array:
        """A class that training never saw may have no column."""
        cells = [row.get(name, "0") for row in table]
        try:
            return np.array([np.nan if cell in ("", "NA", None) else float(cell) for cell in cells])
        except ValueError as error:
            raise InputError(f"its column `{name}` must hold numbers ({error}).") from None

    if set(chances) & set(header):
        return Categorical(np.column_stack([column(name) for name in chances]))
    if "sd" not in header:
        return Point(column("prediction"))
    if (column("sd") <= 0).any():
        raise InputError("its column `sd` must be positive.")
    return gaussian(column("prediction"), column("sd"))
