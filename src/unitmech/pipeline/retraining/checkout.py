"""Runs cells with the unitmech of an earlier commit, in a temporary copy of that commit.

Its modules may be laid out otherwise, so it is driven from outside: by a protocol and `snakemake`.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from unitmech.component import Source
from unitmech.errors import InputError
from unitmech.evidence.audit.reruns import Leak, Rerun
from unitmech.evidence.ledger.history import History, head
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.lock import data_changes
from unitmech.evidence.ledger.records import read_json
from unitmech.evidence.measurements import CellResult
from unitmech.evidence.protocol.design import SECTIONS, Design
from unitmech.files import write_text
from unitmech.pipeline.stages.supervisor import cause_in
from unitmech.project import Project

_QUESTIONS = dict.fromkeys(["unit", "evidence", "abduction", "query", "fixed"], "")
_PAPER = {"title": "", "question": "", "estimand": "", "five_questions": _QUESTIONS}


def check_out(project: Project, commit: str, part: Design, folder: Path) -> None:
    """The project at `commit` without its evidence, and the worlds' files that git lacks."""
    if head(project.root) is None:
        raise InputError(f"this copy has no git history, so it lacks commit {commit[:12]}.")
    History(project).extract(commit, folder)
    for value in (value for use in part.worlds.values() for value in use.settings.values()):
        # Unlike Path.is_file, it takes any text, however long.
        if not isinstance(value, str) or not os.path.isfile(project.root / value):  # noqa: PTH113
            continue
        copy = (folder / value).resolve()
        if copy.is_relative_to(folder) and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(project.root / value, copy)


def holds_package(folder: Path) -> bool:
    return (folder / "src/unitmech/__init__.py").is_file()


def run_in_checkout(checkout: Project, run: Run, part: Design, test_leak: bool) -> Rerun:
    """The part runs there as a development tier, into a ledger that is thrown away."""
    settings = checkout.config.model_dump(include={"data_dir", "device", "firewall"})
    files = {
        "config.yaml": settings | {"default": [part.paper]},
        f"papers/{part.paper}/paper.yaml": _PAPER,
        f"papers/{part.name}.yaml": _protocol(part),
    }
    for name, value in files.items():
        write_text(checkout.root / "config" / name, yaml.safe_dump(value, sort_keys=False))
    done = _python(checkout, "snakemake", "--cores", "all", "--until", "ledger")
    if done.returncode:
        raise InputError(cause_in(done.stderr) or "its workflow failed here.")
    (judged,) = checkout.results.glob("gate/*/judged.json")
    (path,) = checkout.ledgers.glob("*/runs/*/record.json")
    record = read_json(path)
    used = {world: [Source(**source) for source in own] for world, own in record["sources"].items()}
    if changes := data_changes(run.record.sources_in(part.worlds), used):
        raise InputError(f"the data there is not the run's: {changes[0]}.")
    # A ledger shortens the metrics that no gate reads.
    cells = [CellResult.model_validate(cell) for cell in read_json(judged)["measurements"]["cells"]]
    return Rerun(cells, record["environment"], _leak_test(checkout) if test_leak else "untested")


def _protocol(part: Design) -> dict[str, Any]:
    protocol: dict[str, Any] = {"tiers": {"development": {"seeds": part.seeds}}}
    protocol |= part.model_dump(include={"tuning_metric"}, exclude_defaults=True)
    for section in SECTIONS:
        protocol[section] = {
            name: use.model_dump(mode="json", exclude={"settings"}, exclude_defaults=True)
            | use.settings
            for name, use in getattr(part, section).items()
        }
    return protocol


def _leak_test(checkout: Project) -> Leak:
    """By that commit's own audit. The earliest commits have none."""
    done = _python(checkout, "unitmech", "audit", "--no-results", "--retrain", "1", "--json")
    if not done.stdout:
        return "untested"
    audit = json.loads(done.stdout)
    for finding in audit["findings"]:
        if finding["check"] == "leak":
            return "found" if "reads sealed truth" in finding["message"] else "unrepeatable"
    return "none" if any(line.startswith("Leak test") for line in audit["checked"]) else "untested"


def _python(checkout: Project, module: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    places = {"PYTHONPATH": str(checkout.root / "src"), "UNITMECH_DATA": checkout.config.data_dir}
    # The reviewer's own Snakemake profile could send these jobs to a cluster.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("SNAKEMAKE_")}
    return subprocess.run(
        [sys.executable, "-P", "-m", module, *arguments],
        cwd=checkout.root,
        env=inherited | {name: str(place) for name, place in places.items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
