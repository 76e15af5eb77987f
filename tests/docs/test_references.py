"""What the manual names exists, and what exists is named."""

import re
import shlex
import tomllib
from pkgutil import resolve_name

import pytest
import yaml
from docs.pages import PAGES, ROOT, blocks
from report.sites import words_of
from typer.main import get_command

from unitmech.cli.main import app
from unitmech.evidence.protocol.loading import resolve
from unitmech.evidence.protocol.paper import Paper
from unitmech.evidence.protocol.syntax import Protocol
from unitmech.pipeline.scaffold import make_project
from unitmech.pipeline.schedule import select
from unitmech.project import Config, Project
from unitmech.registry import BUILT_IN
from unitmech.report.pages import experiment_page
from unitmech.report.summary import read_papers
from unitmech.training.budget import Budget

MANUAL = "\n".join(PAGES.values())
YAML = [
    pytest.param(raw, id=f"{name}: {next(iter(raw))}")
    for name, bodies in blocks("yaml").items()
    for raw in map(yaml.safe_load, bodies)
    if "channels" not in raw  # A conda environment is no file of ours.
]
CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
LAYERS = CONTRACTS["contracts"][0]["layers"]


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
    named |= set(re.findall(r"unitmech (?:status|audit|plan) (?!my-|results/)(\w[\w/-]+)", MANUAL))
    assert len(named) > 5
    project = Project.open(ROOT)
    assert [name for name in named if not select(project, [name], smoke=True)] == []


def test_every_command_that_the_committed_report_prints_names_a_run_that_can_be_selected():
    project = Project.open(ROOT)
    for evidence in read_papers(project):
        for experiment in evidence.titles:
            words = words_of(experiment_page(evidence, experiment))
            (name,) = re.findall(r"unitmech run --config run=(.*?)(?:It trains|\. )", words)
            assert select(project, [name], smoke=False)


def test_make_has_the_targets_and_the_scripts_exist_that_the_manual_names():
    targets = {word for call in commands("make") for word in call[:1] if "=" not in word}
    declared = re.search(r"^\.PHONY: (.*)", (ROOT / "Makefile").read_text(), re.M)[1].split()
    assert len(targets) > 3 and targets <= set(declared)
    scripts = set(re.findall(r"benchmarks/\w+\.py", MANUAL))
    assert len(scripts) > 5
    assert [script for script in scripts if not (ROOT / script).exists()] == []


def completed(part):
    """A protocol with whatever this part of one leaves out."""
    gates = part.get("gates", [])
    roles = (gate.get(key, []) for gate in gates for key in ("candidate", "baseline", "against"))
    names = [name for role in roles for name in ([role] if isinstance(role, str) else role)]
    rest = {
        "worlds": {"main": {"use": "bilinear", "law": "gaussian"}},
        "learners": {name: {"use": "direct"} for name in names or ["ours"]},
        "tiers": {"confirmatory": {"seeds": {"first": 1, "count": 10}}},
    }
    if part.keys() == {"gates"}:
        rest["metrics"] = ["point", "law", "affine_checks"]
        if any("level" in gate for gate in gates):
            rest["corruptions"] = {"shuffle": {"levels": [0, 0.4]}}
        if any("corruption" in gate for gate in gates):
            rest["corruptions"] = {"clean": {"levels": [0]}, "outliers": {"levels": [0.1]}}
        if any(gate["kind"] != "log_effect" for gate in gates):
            tables = ("concrete", "energy", "airfoil", "yacht", "diabetes")
            rest["worlds"] = {name: {"use": "table", "dataset": name} for name in tables}
    return rest | part


@pytest.mark.parametrize("raw", YAML)
def test_yaml_is_part_of_a_valid_file(raw, tmp_path):
    if raw.keys() <= Config.model_fields.keys():
        Config.model_validate(raw)
    elif raw.keys() <= Protocol.model_fields.keys():
        make_project(tmp_path)
        whole = completed(raw)
        for tier in [*whole["tiers"], *["added"] * ("added" in raw)]:
            design = resolve(whole, tmp_path, "paper", "experiment", tier, "the manual")
            assert len(design.gates) == len(raw.get("gates", []))
    else:
        Paper.model_validate({"title": "T", "question": "Q", "estimand": "E"} | raw)


def test_the_architectures_picture_is_the_import_contract():
    (picture,) = blocks("text")["docs/architecture.md"]
    assert re.findall(r"^(\w.*?)  ", picture, re.M) == LAYERS


def test_the_code_that_the_architecture_names_exists():
    packages = "|".join(LAYERS).replace(" ", "")
    names = re.findall(rf"`((?:{packages})\.(?!zip)[\w.]+)`", PAGES["docs/architecture.md"])
    assert len(names) > 15
    for name in names:
        resolve_name(f"unitmech.{name}")


def test_every_built_in_component_is_named():
    names = [name for known in BUILT_IN.values() for name in known]
    assert [name for name in names if not re.search(rf"(`|use: ){name}\b", MANUAL)] == []


def test_the_budgets_keys_are_listed():
    assert [
        key for key in Budget.model_fields if f"`{key}`" not in PAGES["docs/components.md"]
    ] == []
