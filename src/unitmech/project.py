"""A project's folders and its config. Nothing here enters a frozen digest."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import PositiveFloat, PositiveInt

from unitmech.errors import InputError
from unitmech.schema import Schema, validate
from unitmech.yamlfile import read_yaml


class Config(Schema):
    default: list[str] = []
    """What a bare `snakemake` runs: papers, `paper/experiment` or `paper/experiment/tier`."""
    data_dir: str | None = None
    cells_per_job: PositiveInt = 350
    device: Literal["cpu", "cuda"] = "cpu"
    firewall: Literal["auto", "kernel", "namespace", "process"] = "auto"
    readable: list[str] = []
    """Folders of software, outside the project, that jobs may read inside the firewall."""
    time_limit: PositiveFloat | None = None
    """Seconds that a component may spend on one cell."""
    record_reproductions: bool = False


def own_part(config: Any) -> Any:
    """A config that a host workflow shares keeps our settings under `unitmech`."""
    if isinstance(config, Mapping) and "unitmech" in config:
        return config["unitmech"] or {}
    return config


@dataclass(frozen=True)
class Project:
    root: Path
    config: Config = field(default_factory=Config)

    @classmethod
    def open(cls, root: Path = Path(), overrides: Mapping[str, object] | None = None) -> "Project":
        if not (root / "config" / "papers").is_dir():
            raise InputError(
                f"{root.resolve()} has no config/papers folder. "
                "Change to a project's folder, or make one with `unitmech init DIR`."
            )
        path = root / "config" / "config.yaml"
        stored = validate(Config, own_part(read_yaml(path) if path.exists() else {}), str(path))
        return cls(root, validate(Config, {**dict(stored), **(overrides or {})}, "--config"))

    @property
    def papers(self) -> Path:
        return self.root / "config" / "papers"

    @property
    def ledgers(self) -> Path:
        return self.root / "ledgers"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def data(self) -> Path:
        return self.root / (os.environ.get("UNITMECH_DATA") or self.config.data_dir or "data")
