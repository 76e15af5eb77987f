"""Splits a design into a few large jobs.

Snakemake cannot see edits to imported code, so each job's key, a digest of its code, settings and
upstream keys, goes into the path of its output. Paths and resources stay out of keys.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import to_jsonable_python

from unitmech.code import library_versions, stage_code
from unitmech.component import Use
from unitmech.evidence.protocol.design import Design
from unitmech.files import digest
from unitmech.pipeline.stages import tickets
from unitmech.pipeline.stages.tickets import Ticket
from unitmech.project import Config, Project
from unitmech.worlds.base import Folders

# A run with more cells than this is split in two at least, so that it can use a second core.
FEW_CELLS = 16

Item = TypeVar("Item")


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
        teams = _split(list(design.learners), wanted)
        return _split(draws, ceil(wanted / len(teams))), teams
    blocks = _split(draws, wanted)
    return blocks, _split(list(design.learners), ceil(wanted / len(blocks)))


def _split(items: list[Item], parts: int) -> list[list[Item]]:
    parts = min(parts, len(items))
    return [items[len(items) * i // parts : len(items) * (i + 1) // parts] for i in range(parts)]


def _bare(use: Use) -> Use:
    """Without its description, which changes no number."""
    return Use(use=use.use, settings=use.settings)


@dataclass(frozen=True)
class _Planner:
    design: Design
    project: Project
    results: Path

    def block(self, draws: list[tuple[str, int]], teams: list[list[str]]) -> Iterator[Ticket]:
        worlds = {name: _bare(self.design.worlds[name]) for name, _ in draws}
        generate = self._generate(worlds, draws)
        seal = Ticket(**self._fields("seal", [], generate.outputs))
        corrupt = self._corrupt(seal, draws)
        yield from (generate, seal, corrupt)
        for team in teams:
            train = self._train(seal, corrupt, team)
            inputs = seal.outputs | {"changes": corrupt.outputs["changes"]} | train.outputs
            yield from (train, self._evaluate(inputs, worlds, draws, team))

    def gate(self, evaluations: list[Ticket]) -> Ticket:
        inputs = {f"scores{i}": job.outputs["scores"] for i, job in enumerate(evaluations)}
        design = self.design.model_dump(mode="json")
        return tickets.GateTicket(**self._fields("gate", [], inputs, design=design))

    def _generate(self, worlds: dict[str, Use], draws: list[tuple[str, int]]) -> Ticket:
        folders = Folders(self.project.root, self.project.data)
        built = [use.build("world", folders.root) for use in worlds.values()]
        hashes = [source.sha256 for world in built for source in world.sources(folders)]
        salt = hashes, library_versions()
        fields = self._fields("generate", [*worlds.values()], {}, salt, worlds=worlds, draws=draws)
        return tickets.GenerateTicket(**fields, data=folders.data)

    def _corrupt(self, seal: Ticket, draws: list[tuple[str, int]]) -> Ticket:
        arms = [
            tickets.Arm(name=name, level=level, corruption=_bare(self.design.corruptions[name]))
            for name, level in self.design.arms()
        ]
        uses, inputs = [arm.corruption for arm in arms], {"public": seal.outputs["public"]}
        return tickets.CorruptTicket(
            **self._fields("corrupt", uses, inputs, draws=draws, arms=arms)
        )

    def _train(self, seal: Ticket, corrupt: Ticket, team: list[str]) -> Ticket:
        def entrants(names: Sequence[str]) -> dict[str, tickets.Entrant]:
            uses = {name: self.design.learners[name] for name in names}
            return {
                n: tickets.Entrant(learner=_bare(use), tune=use.tune) for n, use in uses.items()
            }

        config = self.project.config
        fields = self._fields(
            "train",
            [self.design.learners[name] for name in team],
            {"rows": corrupt.outputs["rows"]},
            salt=team,
            learners=entrants(team),
            matched=[entrants(pair) for pair in self.design.matched_size if set(pair) & set(team)],
            device=config.device,
            firewall=config.firewall,
        )
        hidden = [self.project.data]
        return tickets.TrainTicket(**fields, canary=seal.outputs["truth"], hidden=hidden)

    def _evaluate(
        self,
        inputs: dict[str, Path],
        worlds: dict[str, Use],
        draws: list[tuple[str, int]],
        team: list[str],
    ) -> Ticket:
        metrics = {name: _bare(use) for name, use in self.design.metrics.items()}
        world, corruption, level = self.design.focus()
        first = world, self.design.seeds[0]
        fields = self._fields(
            "evaluate",
            [*metrics.values()],
            inputs,
            worlds=worlds,
            draws=draws,
            arms=self.design.arms(),
            learners=team,
            metrics=metrics,
            example=(*first, corruption, level) if first in draws else None,
        )
        return tickets.EvaluateTicket(**fields)

    def _fields(
        self, stage: str, uses: list[Use], inputs: dict[str, Path], salt: object = None, **own: Any
    ) -> dict[str, Any]:
        """A ticket's fields, with the key of its code, its inputs, `salt` and `own`."""
        code = stage_code(stage, uses, self.project.root)
        upstream = [path.parent.name for path in inputs.values()]
        key = digest([stage, code.digest, upstream, salt, to_jsonable_python(own)])[:20]
        places = {"root": self.project.root, "results": self.results, "inputs": inputs}
        files = {str(path): sha for path, sha in code.files.items()}
        return {"stage": stage, "key": key, "code": files, **places, **own}
