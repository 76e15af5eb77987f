"""What an audit found."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import computed_field

from unitmech.errors import InputError
from unitmech.evidence.gates.results import GateResult
from unitmech.evidence.ledger.records import NewerFormatError
from unitmech.evidence.protocol.design import Design
from unitmech.schema import Schema

Check = Literal[
    "schema", "digest", "chain", "cells", "gate", "lock", "protocol", "status", "view", "tier",
    "isolation", "history", "results", "retrain", "leak", "report",
]  # fmt: skip


class Finding(Schema):
    check: Check
    message: str


class Replication(Schema):
    """A run's gates on a reviewer's seeds. It is reported, and changes nothing."""

    run: str
    design: Design
    gates: list[GateResult]
    recorded: list[GateResult]


class Audit(Schema):
    findings: list[Finding]
    checked: list[str]
    not_checked: list[str]
    replications: list[Replication]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sound(self) -> bool:
        """Nothing that was checked failed. It says nothing of the verdicts."""
        return not self.findings


class Notes:
    """An audit in the making. Paths are told from the project's folder."""

    def __init__(self, root: Path) -> None:
        self._prefix = f"{root}/" if root.is_absolute() else ""
        self._findings: list[Finding] = []
        self.replications: list[Replication] = []
        self._checked: list[str] = []
        self._not_checked: list[str] = []

    def fail(self, check: Check, message: str) -> None:
        self._findings.append(Finding(check=check, message=self._told(message)))

    def fail_some(self, check: Check, lead: str, problems: list[str]) -> None:
        """One finding for a list of like problems, if there are any."""
        if problems:
            rest = f"; and {len(problems) - 3:,} more" if len(problems) > 3 else ""
            self.fail(check, f"{lead}: {'; '.join(problems[:3])}{rest}.")

    def did(self, sentence: str) -> None:
        self._checked.append(self._told(sentence))

    def skip(self, sentence: str) -> None:
        self._not_checked.append(self._told(sentence))

    @contextmanager
    def catching(self, check: Check) -> Iterator[None]:
        """Bad input becomes a finding. A newer format ends the audit: it cannot be judged."""
        try:
            yield
        except NewerFormatError:
            raise
        except InputError as error:
            self.fail(check, str(error))

    def audit(self) -> Audit:
        return Audit(
            findings=list(dict.fromkeys(self._findings)),
            checked=self._checked,
            not_checked=list(dict.fromkeys(self._not_checked)),
            replications=self.replications,
        )

    def _told(self, text: str) -> str:
        return text.replace(self._prefix, "")
