"""What an audit found, and its words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import computed_field

from unitmech.errors import InputError
from unitmech.evidence.gates.results import GateResult
from unitmech.evidence.ledger.records import NewerFormatError
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.wording import describe_claims, indented
from unitmech.schema import Schema

Check = Literal[
    "schema", "digest", "chain", "cells", "gate", "lock", "protocol", "status", "view", "tier",
    "isolation", "history", "results", "retrain", "leak", "report",
]  # fmt: skip

NONE_RETRAINED = "no cell could be trained again. See what was not checked."


class Finding(Schema):
    check: Check
    message: str


class Replication(Schema):
    """A run's gates on a reviewer's seeds. It is reported, and changes nothing."""

    run: str
    code: str
    """Which code ran, in words, if the record's is not today's."""
    design: Design
    gates: list[GateResult]
    recorded: list[GateResult]


class Audit(Schema):
    findings: list[Finding]
    checked: list[str]
    not_checked: list[str]
    notes: list[str]
    """What a reader should know, though it makes no record unsound."""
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
        self._remarks: list[str] = []

    def fail(self, check: Check, message: str) -> None:
        self._findings.append(Finding(check=check, message=self._told(message)))

    def fail_some(self, check: Check, lead: str, problems: list[str]) -> None:
        """One finding for a list of like problems, if there are any."""
        if problems:
            self.fail(check, _some(lead, problems))

    def remark(self, lead: str, instances: list[str]) -> None:
        if instances:
            self._remarks.append(self._told(_some(lead, instances)))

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
            notes=self._remarks,
            replications=self.replications,
        )

    def _told(self, text: str) -> str:
        return text.replace(self._prefix, "")


def describe_audit(found: Audit) -> str:
    lines = ["Checked:", *indented(found.checked)]
    for replication in found.replications:
        lines += _describe_replication(replication)
    if found.sound:
        lines.append("SOUND: all that was checked holds, whatever the verdicts.")
    elif [finding.message for finding in found.findings] == [NONE_RETRAINED]:
        lines.append(f"INCONCLUSIVE: {NONE_RETRAINED}")
    else:
        lines.append("NOT SOUND:")
        lines += indented([f"[{finding.check}] {finding.message}" for finding in found.findings])
    if found.notes:
        lines += ["Notes:", *indented(found.notes)]
    return "\n".join([*lines, "Not checked:", *indented(found.not_checked)])


def _describe_replication(found: Replication) -> list[str]:
    lines = describe_claims(found.design, found.gates, found.recorded)
    what = f"{found.run} {found.code}".strip()
    return [f"Replication of {what} on your seeds, not recorded:", *indented(lines)]


def _some(lead: str, instances: list[str]) -> str:
    rest = f"; and {len(instances) - 3:,} more" if len(instances) > 3 else ""
    return f"{lead}: {'; '.join(instances[:3])}{rest}."
