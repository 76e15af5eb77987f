"""What the manual names exists, and what exists is named."""

import re
import shlex

import pytest
import yaml
from docs.pages import PAGES, ROOT, blocks
from typer.main import get_command

from unitmech.cli.main import app
from unitmech.evidence.protocol.loading import resolve
from unitmech.pipeline.schedule import select
from unitmech.project import Project
from unitmech.registry import BUILT_IN
from unitmech.training.budget import Budget

MANUAL = "\n".join(PAGES.values())
PROTOCOLS = [
    (name, raw)
    for name, bodies in blocks("yaml").items()
    for raw in map(yaml.safe_load, bodies)
    if "tiers" in raw
]


def commands(program):
    """Whole commands, in shell blocks and in prose. Those with placeholders are left out."""
    lines = [
        line.strip() for bodies in blocks("sh").values() for line in "".join(bodies).split("\n")
    ]
    found = {*lines, *re.findall(r"`([^`\n]+)`", MANUAL)}
    whole = (
        line
        for line in found
        if line.startswith(f"{program} ") and not re.search(r"[<[]|\.\.\.", line)
    )
    return [shlex.split(line, comments=True)[1:] for line in sorted(whole)]


def test_every_unitmech_command_has_the_options_that_the_manual_gives_it():
    group = get_command(app)
    calls = [call for call in commands("unitmech") if call[0] not in ("run", "--help")]
    assert len(calls) > 20
    for name, *arguments in calls:
        known = {
            option for p in group.commands[name].params for option in (*p.opts, *p.secondary_opts)
        }
        assert {word for word in arguments if word.startswith("--")} <= known, (name, arguments)


def test_every_run_that_the_manual_names_can_be_selected():
    named = set(re.findall(r"--config run=([\w/-]+)", MANUAL))
    named |= {call[0] for call in commands("snakemake") if call[0][0] != "-"} - {"smoke", "all"}
    assert len(named) > 5
    project = Project.open(ROOT)
    assert [name for name in named if not select(project, [name], smoke=True)] == []


@pytest.mark.parametrize(("page", "raw"), PROTOCOLS, ids=[page for page, _ in PROTOCOLS])
def test_a_whole_protocol_resolves_at_every_tier(page, raw):
    for tier in raw["tiers"]:
        assert resolve(raw, ROOT, "paper", "experiment", tier, page).gates


def test_every_built_in_component_is_named():
    names = [name for known in BUILT_IN.values() for name in known]
    assert [name for name in names if not re.search(rf"(`|use: ){name}\b", MANUAL)] == []


def test_the_budgets_keys_are_listed():
    assert [
        key for key in Budget.model_fields if f"`{key}`" not in PAGES["docs/components.md"]
    ] == []
