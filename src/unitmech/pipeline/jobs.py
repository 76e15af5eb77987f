"""Splits a design into a few large jobs.

Snakemake cannot see edits to imported code, so each job's key goes into the path of its output.
A key is the key upstream, then a digest of the job's own code and settings. Paths, resources and
the order of learners stay out of keys.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby, product
from math import ceil
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from unitmech.code import Code, library_versions, own_files, run_code, stage_code
from unitmech.component import Source, Use
from unitmech.errors import InputError, blamed
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.validation import tuning_direction
from unitmech.files import digest, file_digest
from unitmech.pipeline.stages import tickets
from unitmech.pipeline.stages.tickets import Ticket
from unitmech.project import Config, Project
from unitmech.schema import Item
from unitmech.tables.catalogue import catalogue
from unitmech.tables.fetching import fetch
from unitmech.worlds.base import Folders, World

# A run with more cells than this is split in two at least, so that it can use a second core.
FEW_CELLS = 16


def plan_jobs(design: Design, project: Project, results: Path) -> list[Ticket]:
    """Every job from generate to gate, each after those that it reads. The last is the gate."""
    planner = _Planner(design, project, results)
    blocks, teams = divide(design, project.config)
    jobs = [job for block in blocks for job in planner.block(block, teams)]
    return [*jobs, planner.gate([job for job in jobs if job.stage == "evaluate"])]


def divide(design: Design, config: Config) -> tuple[list[list[tuple[str, int]]], list[list[str]]]:
    """Blocks of (world, seed) draws, and teams of learners. Each pairing is one training job."""
    draws, cells = list(product(design.worlds, design.seeds)), design.size()
    wanted = max(ceil(cells / config.cells_per_job), 1 + (cells > FEW_CELLS))
    if config.device == "cuda":
        # A step on a GPU costs much the same at any width, so a learner's cells stay together.
        teams = _teams(design, wanted)
        return _split(draws, ceil(wanted / len(teams))), teams
    # A block is in every key, so a learner that joins a run of one or two jobs must not change it.
    halved = 2 * cells > FEW_CELLS * len(design.learners)
    blocks = _split(draws, wanted if wanted > 2 else 1 + halved)
    return blocks, _teams(design, ceil(wanted / len(blocks)))


def _teams(design: Design, parts: int) -> list[list[str]]:
    """A job has one conda environment, so learners with different ones are kept apart."""

    def environment(name: str) -> str:
        return _conda(design.learners[name]) or ""

    names = sorted(sorted(design.learners), key=environment)
    return [[*same] for team in _split(names, parts) for _, same in groupby(team, environment)]


def _conda(use: Use) -> str | None:
    file = use.settings.get("conda") if use.use == "command" else None
    return str(file) if file else None


def key_of(*parts: object) -> str:
    return digest(to_jsonable_python(parts))[:16]


def _split(items: list[Item], parts: int) -> list[list[Item]]:
    parts = min(parts, len(items))
    return [items[len(items) * i // parts : len(items) * (i + 1) // parts] for i in range(parts)]


def _bare(use: Use) -> Use:
    """Without its description, which changes no number."""
    return Use(use=use.use, settings=use.settings)


@dataclass(frozen=True)
class _Data:
    """The real data of one world."""

    sources: list[Source]
    own: dict[Path, str]
    """Files of the user's, with their digests."""
    catalogued: dict[Path, str]
    """Those that have been fetched."""


class _Planner:
    def __init__(self, design: Design, project: Project, results: Path) -> None:
        self.design, self.project, self.results = design, project, results
        self.folders = Folders(project.root, project.data)
        self.worlds: dict[str, World] = {}
        self.data: dict[str, _Data] = {}
        for name, use in design.worlds.items():
            self.worlds[name] = use.build("world", project.root)
            with blamed(f"world {name!r}"):
                self.data[name] = _data_of(self.worlds[name], use, self.folders)
        self.versions = run_code(design.uses(), project.root).versions
        self._codes: dict[tuple[str, ...], Code] = {}
        for name, use in design.learners.items():
            if use.use == "command":
                self._refuse_sealed(name, own_files([use], project.root))

    def _refuse_sealed(self, learner: str, files: list[Path]) -> None:
        project, design = self.project, self.design
        others = *design.worlds.values(), *design.corruptions.values(), *design.metrics.values()
        sealed = [project.results, project.ledgers, project.data, *own_files(others, project.root)]
        sealed += [*project.papers.glob("*/*.yaml"), *project.papers.glob("*/*.lock.json")]
        closed = {path.resolve() for path in chain(sealed, *(d.own for d in self.data.values()))}
        for file in files:
            if not closed.isdisjoint((file.resolve(), *file.resolve().parents)):
                raise InputError(
                    f"learners.{learner}.files: {file} is sealed from training, as are all data, "
                    "protocols, worlds, corruptions and metrics. List only the learner's own files."
                )

    def block(self, draws: list[tuple[str, int]], teams: list[list[str]]) -> Iterator[Ticket]:
        generate, seal = self._generate(draws)
        corrupt = self._corrupt(seal, draws)
        yield from (generate, seal, corrupt)
        for team in teams:
            train = self._train(seal, corrupt, team)
            inputs = seal.outputs | {"changes": corrupt.outputs["changes"]} | train.outputs
            yield from (train, self._evaluate(train, inputs, draws))

    def gate(self, evaluations: list[Ticket]) -> Ticket:
        inputs = {f"scores{i}": job.outputs["scores"] for i, job in enumerate(evaluations)}
        code, design = self._code("gate", []), self.design.model_dump(mode="json")
        # The order of a design's entries is the order of its cells.
        key = key_of(code.digest, [job.key for job in evaluations], self.design.model_dump_json())
        # It reads the traits of worlds and metrics, whose files the evaluations' keys cover.
        files = code.files | self._code("generate", map(_bare, self.design.worlds.values())).files
        for own in (*(job.files for job in evaluations), *(d.own for d in self.data.values())):
            files |= own
        common = self._common("gate", key, files, inputs)
        return tickets.GateTicket(**common, design=design, data=self.folders.data)

    def _generate(self, draws: list[tuple[str, int]]) -> tuple[Ticket, Ticket]:
        """The job that draws a block, and the one that seals it."""
        worlds = {name: _bare(self.design.worlds[name]) for name, _ in draws}
        code, sealing = self._code("generate", worlds.values()), self._code("seal", [])
        files, hashes = dict(code.files), []
        for data in (self.data[name] for name in worlds):
            files |= data.own | data.catalogued
            hashes += [source.sha256 for source in data.sources]
        key = key_of(code.digest, sealing.digest, library_versions(), hashes, worlds, draws)
        generate = tickets.GenerateTicket(
            **self._common("generate", key, files, {}),
            data=self.folders.data,
            worlds=worlds,
            draws=draws,
        )
        return generate, Ticket(**self._common("seal", key, sealing.files, generate.outputs))

    def _corrupt(self, seal: Ticket, draws: list[tuple[str, int]]) -> Ticket:
        arms = [
            tickets.CorruptionArm(
                name=name, level=level, corruption=_bare(self.design.corruptions[name])
            )
            for name, level in self.design.arms()
        ]
        code = self._code("corrupt", [arm.corruption for arm in arms])
        key, inputs = f"{seal.key}-{key_of(code.digest, arms)}", {"public": seal.outputs["public"]}
        return tickets.CorruptTicket(
            **self._common("corrupt", key, code.files, inputs), draws=draws, arms=arms
        )

    def _train(self, seal: Ticket, corrupt: Ticket, team: list[str]) -> tickets.TrainTicket:
        config, uses = self.project.config, self.design.learners
        pairs = sorted(pair for pair in self.design.matched_size if set(pair) & set(team))
        grids, fits, files = {}, {}, dict[Path, str]()
        for name in sorted({*team, *(name for pair in pairs for name in pair)}):
            use, column = uses[name], self.design.tuning_metric
            tuned_on = (column, tuning_direction(column)) if column and use.tune else None
            grids[name] = tickets.LearnerGrid(learner=_bare(use), tune=use.tune, tuned_on=tuned_on)
            code = self._code("train", [use])
            fits[name] = key_of(code.digest, name, grids[name], config.device, config.firewall)
            files |= code.files
        key = f"{corrupt.key}-{key_of(fits, team, pairs)}"
        common = self._common("train", key, files, {"rows": corrupt.outputs["rows"]})
        common["hidden"] += [path.resolve() for data in self.data.values() for path in data.own]
        return tickets.TrainTicket(
            **common,
            learners={name: grids[name] for name in team},
            fits={name: fits[name] for name in team},
            matched=[{name: grids[name] for name in pair} for pair in pairs],
            device=config.device,
            canary=seal.outputs["truth"],
            conda=_conda(uses[team[0]]),
        )

    def _evaluate(
        self, train: tickets.TrainTicket, inputs: dict[str, Path], draws: list[tuple[str, int]]
    ) -> Ticket:
        metrics = {name: _bare(use) for name, use in self.design.metrics.items()}
        world, corruption, level = self.design.focus()
        first = world, self.design.seeds[0]
        example = (*first, corruption, level) if first in draws else None
        code = self._code("evaluate", metrics.values())
        key = f"{train.key}-{key_of(code.digest, metrics, example)}"
        return tickets.EvaluateTicket(
            **self._common("evaluate", key, code.files, inputs),
            draws=draws,
            arms=self.design.arms(),
            learners=train.fits,
            metrics=metrics,
            example=example,
            kind=self.worlds[world].kind,
        )

    def _code(self, stage: str, uses: Iterable[Use]) -> Code:
        """Read once for all blocks."""
        uses = list(uses)
        asked = stage, *(use.model_dump_json() for use in uses)
        if asked not in self._codes:
            self._codes[asked] = stage_code(stage, uses, self.project.root)
        return self._codes[asked]

    def _common(
        self, stage: str, key: str, files: dict[Path, str], inputs: dict[str, Path]
    ) -> dict[str, Any]:
        config, root = self.project.config, self.project.root
        return {
            "stage": stage,
            "key": key,
            "root": root,
            "results": self.results,
            "inputs": inputs,
            "files": files,
            "versions": self.versions,
            "firewall": config.firewall,
            "hidden": [self.project.data],
            "readable": [root / Path(name).expanduser() for name in config.readable],
            "time_limit": config.time_limit,
        }


def data_files(project: Project, design: Design) -> list[Path]:
    """The files that a design's worlds read, less those that an installed package holds."""
    folders, found = Folders(project.root, project.data), []
    for use in design.worlds.values():
        world = use.build("world", project.root)
        world.prepare(folders)
        data = _data_of(world, use, folders)
        found += [
            *data.own,
            *(p for p in data.catalogued if p.is_relative_to(project.data.absolute())),
        ]
    return found


def _data_of(world: World, use: Use, folders: Folders) -> _Data:
    """A world's files are those whose hashes its `sources` gives, since a lock holds no others.

    They are sought among the files that `sources` opens, and by the sources' names.
    """
    opened = _opened()
    opened.append(candidates := set[Path]())
    try:
        sources = world.sources(folders)
    finally:
        opened.pop()
    catalogued, hashes = set(), set()
    for source in sources:
        dataset = catalogue().get(source.name)
        if dataset and dataset.sha256 == source.sha256:
            catalogued |= {file.locate(folders.data).absolute() for file in dataset.files}
            if use.is_plugin and all(path.is_file() for path in catalogued):
                fetch(source.name, folders.data, download=False)  # It checks the pinned hashes.
        else:
            places = folders.root, folders.data, (folders.root / use.use).parent
            candidates |= {place / source.name for place in places}
            hashes.add(source.sha256)
    found = _digests({path.absolute() for path in candidates} if hashes else set())
    own = {path: sha for path, sha in found.items() if sha in hashes}
    return _Data(sources, own, _digests(catalogued))


def _digests(paths: set[Path]) -> dict[Path, str]:
    return {path: file_digest(path) for path in sorted(paths) if path.is_file()}


@cache
def _opened() -> list[set[Path]]:
    """Each set in this list is told of every file that Python opens. A hook cannot be removed."""
    listeners: list[set[Path]] = []

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if listeners and event == "open" and not isinstance(arguments[0], int):
            listeners[-1].add(Path(os.fsdecode(arguments[0])))

    sys.addaudithook(hook)
    return listeners
