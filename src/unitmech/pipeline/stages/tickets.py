"""A ticket is all that a job is told. Its key covers whatever can change the job's output."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import JsonValue

from unitmech.component import Source, Use
from unitmech.files import file_digest, write_text
from unitmech.registry import Better
from unitmech.schema import Schema, read_result

STAGE_OUTPUTS = {
    "generate": {"draws": "draws.zip"},
    "seal": {"public": "public.zip", "truth": "truth.zip"},
    "corrupt": {"rows": "rows.zip", "changes": "changes.zip"},
    "train": {"predictions": "predictions.zip"},
    "evaluate": {"scores": "scores.json"},
    "gate": {"judged": "judged.json"},
    "ledger": {"receipt": "receipt.json"},
}


def ticket_path(results: Path, stage: str, key: str) -> Path:
    return results / "tickets" / f"{stage}-{key}.json"


class Ticket(Schema):
    stage: str
    key: str
    """The wildcards of its rule, joined by hyphens."""
    root: Path
    results: Path
    inputs: dict[str, Path] = {}
    placed: dict[str, Path] = {}
    """Where Snakemake wants the outputs. A storage plug-in then moves them to `results`."""
    files: dict[Path, str] = {}
    """The code and data that the key rests on, with their digests."""
    versions: dict[str, str] = {}
    """The libraries that the run was planned with."""
    firewall: Literal["auto", "kernel", "namespace", "process"] = "auto"
    hidden: list[Path] = []
    """Paths that stay closed even if they lie among software that a job may read."""
    readable: list[Path] = []
    time_limit: float | None = None

    @property
    def outputs(self) -> dict[str, Path]:
        names = STAGE_OUTPUTS[self.stage]
        return self.placed or {name: self.folder / file for name, file in names.items()}

    @property
    def folder(self) -> Path:
        return self.results / self.stage / self.key

    @property
    def path(self) -> Path:
        return ticket_path(self.results, self.stage, self.key)

    @property
    def log(self) -> Path:
        return self.results / "logs" / f"{self.stage}-{self.key}.log"

    @property
    def cost(self) -> Path:
        """Where the finished job leaves its CPU seconds, from which `plan` estimates others."""
        return self.folder / "seconds.txt"

    def anchored(self) -> Self:
        """The same job, whatever the working folder."""
        fields = {name: _absolute(value) for name, value in self}
        fields["files"] = {path.absolute(): sha for path, sha in self.files.items()}
        return self.model_copy(update=fields)

    def write(self) -> None:
        text = self.model_dump_json()
        if self.path.exists():
            write_text(self.path, text)
        else:
            # Every plan puts a torn ticket right, so these thousands of files need no fsync.
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_bytes(text.encode())

    def mark_finished(self, seconds: float) -> None:
        """A job ends by writing the digests of its outputs. Only then is it finished."""
        write_text(self.cost, f"{seconds:.2f}\n")
        for name, file in STAGE_OUTPUTS[self.stage].items():
            write_text(_checksum(self.folder / file), f"{file_digest(self.outputs[name])}\n")


def _absolute(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _absolute(part) for key, part in value.items()}
    if isinstance(value, list):
        return [*map(_absolute, value)]
    return value.resolve() if isinstance(value, Path) else value


class GenerateTicket(Ticket):
    data: Path
    worlds: dict[str, Use]
    draws: list[tuple[str, int]]
    """Each is a world's name and a seed."""


class CorruptionArm(Schema):
    name: str
    level: float
    corruption: Use


class CorruptTicket(Ticket):
    draws: list[tuple[str, int]]
    arms: list[CorruptionArm]


class LearnerGrid(Schema):
    """A learner, and the settings that it is tuned over."""

    learner: Use
    tune: dict[str, list[JsonValue]]
    tuned_on: tuple[str, Better] | None = None
    """The column that chooses among the grid's points, with its direction."""


class TrainTicket(Ticket):
    """It names no world, seed, corruption or level."""

    learners: dict[str, LearnerGrid]
    fits: dict[str, str]
    """Each learner's own key, under which its predictions are stored."""
    matched: list[dict[str, LearnerGrid]]
    """Pairs whose parameter counts must differ by under 1%."""
    device: str
    canary: Path
    conda: str | None = None
    reuse: bool = False
    """Whether fits may be copied from other jobs on the same rows."""
    copied: dict[str, Path] = {}
    """The learners whose fits are copied, each with the file that holds them."""


class EvaluateTicket(Ticket):
    draws: list[tuple[str, int]]
    arms: list[tuple[str, float]]
    learners: dict[str, str]
    """Each learner's key."""
    metrics: dict[str, Use]
    example: tuple[str, int, str, float] | None
    """The world, seed, corruption and level of the run's example, if this job holds them."""
    kind: str
    """The kind of the example's world."""


class GateTicket(Ticket):
    design: dict[str, JsonValue]
    data: Path


class LedgerTicket(Ticket):
    record_reproductions: bool
    data: Path
    code: str
    sources: dict[str, list[Source]]
    """With `code`, what the run was planned on, and so what its record states."""


_KINDS: dict[str, type[Ticket]] = {
    "generate": GenerateTicket,
    "seal": Ticket,
    "corrupt": CorruptTicket,
    "train": TrainTicket,
    "evaluate": EvaluateTicket,
    "gate": GateTicket,
    "ledger": LedgerTicket,
}


def read_ticket(stage: str, path: Path) -> Ticket:
    return read_result(_KINDS[stage], path)


def condition(output: Path, copy: Path | None = None) -> Literal["sound", "unfinished", "damaged"]:
    """Whether a file of `results`, or a storage plug-in's copy of it, is as its job left it."""
    try:
        expected, found = _checksum(output).read_bytes(), file_digest(copy or output)
    except FileNotFoundError:
        return "unfinished"
    return "sound" if expected.strip() == found.encode() else "damaged"


def _checksum(output: Path) -> Path:
    return output.with_name(f"{output.name}.sha256")
