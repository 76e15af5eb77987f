"""A ticket is all that a job is told. Its key covers whatever can change the job's output."""

from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from unitmech.component import Use
from unitmech.files import file_digest, write_text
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


def outputs_of(results: Path, stage: str, key: str) -> dict[str, Path]:
    return {name: results / stage / key / file for name, file in STAGE_OUTPUTS[stage].items()}


def ticket_path(results: Path, stage: str, key: str) -> Path:
    return results / "tickets" / f"{stage}-{key}.json"


class Ticket(Schema):
    stage: str
    key: str
    root: Path
    results: Path
    inputs: dict[str, Path] = {}
    code: dict[str, str] = {}
    """The digests that the key rests on: this package's part, and each plug-in file's."""

    @property
    def outputs(self) -> dict[str, Path]:
        return outputs_of(self.results, self.stage, self.key)

    @property
    def path(self) -> Path:
        return ticket_path(self.results, self.stage, self.key)

    @property
    def cost(self) -> Path:
        """Where the finished job leaves its CPU seconds, from which `plan` estimates others."""
        return self.results / self.stage / self.key / "seconds.txt"

    @property
    def needs(self) -> list[Path]:
        """The files that must exist before the job starts."""
        return [*self.inputs.values()]


class GenerateTicket(Ticket):
    data: Path
    worlds: dict[str, Use]
    draws: list[tuple[str, int]]
    """Each is a world's name and a seed."""


class Arm(Schema):
    name: str
    level: float
    corruption: Use


class CorruptTicket(Ticket):
    draws: list[tuple[str, int]]
    arms: list[Arm]


class Entrant(Schema):
    learner: Use
    tune: dict[str, list[JsonValue]]


class TrainTicket(Ticket):
    """It names no world, seed, corruption or level."""

    learners: dict[str, Entrant]
    matched: list[dict[str, Entrant]]
    """Pairs whose parameter counts must differ by under 1%."""
    device: str
    firewall: Literal["auto", "kernel", "process"]
    canary: Path
    hidden: list[Path]
    """Folders that stay closed even if they lie on the import path."""

    @property
    def needs(self) -> list[Path]:
        return [*self.inputs.values(), self.canary]


class EvaluateTicket(Ticket):
    worlds: dict[str, Use]
    draws: list[tuple[str, int]]
    arms: list[tuple[str, float]]
    learners: list[str]
    metrics: dict[str, Use]
    example: tuple[str, int, str, float] | None
    """The world, seed, corruption and level of the run's example, if this job holds them."""


class GateTicket(Ticket):
    design: dict[str, JsonValue]


class LedgerTicket(Ticket):
    record_reproductions: bool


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


def vouch(output: Path) -> None:
    write_text(_beside(output), f"{file_digest(output)}\n")


def condition(output: Path) -> Literal["sound", "unfinished", "damaged"]:
    try:
        expected = _beside(output).read_bytes()
    except FileNotFoundError:
        return "unfinished"
    return "sound" if expected.strip() == file_digest(output).encode() else "damaged"


def _beside(output: Path) -> Path:
    return output.with_name(f"{output.name}.sha256")
