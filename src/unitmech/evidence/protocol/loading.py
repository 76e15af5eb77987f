"""From a protocol's YAML to the design of one tier. No plug-in's code runs here."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from unitmech.component import merged
from unitmech.errors import InputError, at, suggest
from unitmech.evidence.protocol.design import SECTIONS, TIERS, Design, Sweep, Tier
from unitmech.evidence.protocol.gates import CheckGate, DatasetGate, Gate, LogEffectGate
from unitmech.evidence.protocol.paper import check_claims
from unitmech.evidence.protocol.settings import filled, require, takes_budget
from unitmech.evidence.protocol.sweeps import expanded, gates_at_points, narrowed_sweeps, spelt_out
from unitmech.evidence.protocol.syntax import Added, Body, Entry, Protocol, TierPlan
from unitmech.evidence.protocol.traits import with_traits
from unitmech.evidence.protocol.validation import check_design
from unitmech.project import Project
from unitmech.schema import Item, validate
from unitmech.yamlfile import read_yaml

MAX_CELLS = 1_000_000

_KINDS: dict[str, type[Gate]] = {
    "log_effect": LogEffectGate,
    "dataset": DatasetGate,
    "check": CheckGate,
}


def is_name(name: str) -> bool:
    """Papers and experiments name folders and Snakemake targets."""
    return bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name))


def list_papers(project: Project) -> list[str]:
    folders = [path for path in project.papers.iterdir() if any(path.glob("*.yaml"))]
    return sorted(path.name for path in folders if is_name(path.name))


def list_experiments(project: Project) -> list[tuple[str, str]]:
    return [
        (paper, path.stem)
        for paper in list_papers(project)
        for path in sorted((project.papers / paper).glob("*.yaml"))
        if is_name(path.stem) and path.stem != "paper"
    ]


def misnamed_files(project: Project) -> list[Path]:
    """Protocols and papers that the lists pass over, such as a file manager's `trial copy.yaml`."""
    paths = sorted(project.papers.glob("[!.]*/[!.]*.yaml"))
    found = (path if is_name(path.parent.name) else path.parent for path in paths)
    return [path for path in dict.fromkeys(found) if not is_name(path.name.removesuffix(".yaml"))]


def find_experiment(project: Project, name: str) -> tuple[str, str]:
    """The paper and the experiment of `paper/experiment`."""
    known = {"/".join(pair): pair for pair in list_experiments(project)}
    if name not in known:
        # Half of a name, such as the experiment's alone, is no near match of the whole.
        near = [whole for whole, halves in known.items() if name in halves]
        raise InputError(f"there is no experiment {name!r}. {suggest(name, near or known)}")
    return known[name]


def select_papers(names: list[str], only: str | None) -> list[str]:
    if only is not None and only not in names:
        raise InputError(f"there is no paper {only!r}. {suggest(only, names)}")
    return names if only is None else [only]


def protocol_path(project: Project, paper: str, experiment: str) -> Path:
    return project.papers / _safe(paper, "paper") / f"{_safe(experiment, 'experiment')}.yaml"


def lock_path(project: Project, paper: str, experiment: str) -> Path:
    return project.papers / paper / f"{experiment}.lock.json"


def read_protocol(project: Project, paper: str, experiment: str) -> Protocol:
    path = protocol_path(project, paper, experiment)
    return validate(Protocol, read_yaml(path), str(path))


def tiers_of(project: Project, paper: str, experiment: str) -> list[Tier]:
    """Lowest first."""
    declared = read_protocol(project, paper, experiment).tiers
    return [tier for tier in TIERS if tier in declared]


def has_additions(project: Project, paper: str, experiment: str) -> bool:
    return read_protocol(project, paper, experiment).added != Added()


def load_design(project: Project, paper: str, experiment: str, tier: Tier) -> Design:
    path = protocol_path(project, paper, experiment)
    locked = _locked_design(lock_path(project, paper, experiment))
    design = resolve(read_yaml(path), project.root, paper, experiment, tier, str(path), locked)
    with at(str(path)):
        check_claims(project, paper, [gate.claim for gate in design.gates])
    return design


def resolve(
    raw: dict[str, Any],
    root: Path,
    paper: str,
    experiment: str,
    tier: Tier,
    where: str,
    locked: Mapping[str, Any] | None = None,
) -> Design:
    """`raw` is a protocol's YAML as a mapping. `where` leads every error message.

    `locked` is the design in its lock, as JSON, whose defaults it keeps.
    """
    locked = locked or {}
    with at(where):
        protocol = validate(Protocol, raw)
        declared = "confirmatory" if tier == "added" else tier
        require([declared], protocol.tiers, "tiers", "tier")
        plan = protocol.tiers[declared]
        body = _overridden(protocol, plan, declared)
        if tier == "added":
            body, plan = _with_additions(body, plan, protocol.added)
        body, sweeps = expanded(body)
        with at(f"tiers.{tier}"):
            kept = _narrowed(body, plan, sweeps)
        design = Design(
            paper=_safe(paper, "paper"),
            experiment=_safe(experiment, "experiment"),
            tier=tier,
            **_components(kept, plan, root, locked.get("learners", {})),
            seeds=plan.seeds,
            matched_size=_matched(body, kept),
            title=body.title,
            gates=_resolved_gates(body, kept, tier, sweeps),
            multiplicity=body.multiplicity or "none",
            deviations=body.deviations,
            previously_seen=body.previously_seen,
            tolerance=body.tolerance,
            tuning_metric=body.tuning_metric,
            sweeps=narrowed_sweeps(sweeps, kept),
        )
        # Checks alone never needed the key, and protocols that were frozen without it must load.
        if body.multiplicity is None and len(design.tested_claims(version=1)) > 1:
            raise InputError(
                "multiplicity: several claims are tested. Say `holm`, `bonferroni` or `none`."
            )
        design = filled(design, locked)
        check_design(design, root)
        return with_traits(design, root)


def _locked_design(path: Path) -> dict[str, Any]:
    """Whoever reads the whole lock says what is wrong with a damaged one."""
    try:
        stored = json.loads(path.read_bytes())["design"]
        return Design.model_validate(stored).model_dump(mode="json")
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _safe(name: str, where: object) -> str:
    if not is_name(name):
        raise InputError(
            f"{where}: {name!r} cannot be a name. Use up to 64 letters, digits, '-' and '_'."
        )
    return name


def _overridden(protocol: Protocol, plan: TierPlan, tier: Tier) -> Body:
    base = protocol.model_dump(exclude={"tiers", "added"})
    return validate(Body, merged(base, plan.overrides), f"tiers.{tier}.overrides")


def _with_additions(body: Body, plan: TierPlan, added: Added) -> tuple[Body, TierPlan]:
    """The confirmatory tier with the added entries, and no gates."""
    entries, names = {}, {}
    for section, own in added:
        if taken := own.keys() & getattr(body, section):
            name = min(taken)
            raise InputError(f"added.{section}.{name}: the protocol has that name. Choose another.")
        entries[section] = getattr(body, section) | own
        names[section] = getattr(plan, section) and [*getattr(plan, section), *own]
    return body.model_copy(update=entries | {"gates": []}), plan.model_copy(update=names)


def _narrowed(body: Body, plan: TierPlan, sweeps: list[Sweep]) -> Body:
    corruptions = _only(body.corruptions, plan.corruptions, "corruptions")
    if plan.levels is not None:
        wanted = set(plan.levels)
        declared = {level for entry in corruptions.values() for level in entry.levels}
        require(plan.levels, declared, "levels", "level")
        corruptions = {
            name: entry.model_copy(update={"levels": levels})
            for name, entry in corruptions.items()
            if (levels := [level for level in entry.levels if level in wanted])
        }
    worlds = _only(body.worlds, plan.worlds and spelt_out(plan.worlds, "worlds", sweeps), "worlds")
    names = plan.learners and spelt_out(plan.learners, "learners", sweeps)
    learners = _only(body.learners, names, "learners")
    arms = sum(len(entry.levels) for entry in corruptions.values())
    cells = len(worlds) * arms * len(learners) * len(plan.seeds)
    if cells > MAX_CELLS:
        raise InputError(f"{cells:,} cells is over the limit of {MAX_CELLS:,}. Split it up.")
    return body.model_copy(
        update={"worlds": worlds, "corruptions": corruptions, "learners": learners}
    )


def _only(entries: Mapping[str, Item], names: list[str] | None, section: str) -> dict[str, Item]:
    require(names or [], entries, section, SECTIONS[section])
    wanted = set(entries if names is None else names)
    return {name: entry for name, entry in entries.items() if name in wanted}


def _matched(body: Body, kept: Body) -> list[tuple[str, str]]:
    for pair in body.matched_size:
        require(pair, body.learners, "matched_size", "learner")
    return [pair for pair in body.matched_size if set(pair) <= set(kept.learners)]


def _components(
    body: Body, plan: TierPlan, root: Path, locked: Mapping[str, Any]
) -> dict[str, Any]:
    sections = {
        section: {name: _as_use(name, entry) for name, entry in getattr(body, section).items()}
        for section in SECTIONS
    }
    for name, use in sections["metrics"].items():
        if use["use"] == "external":
            use["settings"] = use["settings"] | {"column": name}
    for name, use in sections["learners"].items():
        with at(f"learners.{name}"):
            frozen = locked.get(name, {})
            had_budget = frozen.get("use") == use["use"] and "budget" in frozen["settings"]
            if takes_budget(use["use"], use["settings"], root) or had_budget:
                own = merged({"budget": body.budget}, use["settings"])
                use["settings"] = merged(own, {"budget": plan.overrides.get("budget", {})})
    return sections


def _as_use(name: str, entry: Entry) -> dict[str, Any]:
    fields = {field: getattr(entry, field) for field in type(entry).model_fields}
    fields.pop("sweep", None)
    return {**fields, "use": entry.use or name, "settings": entry.model_extra}


def _resolved_gates(body: Body, kept: Body, tier: Tier, sweeps: list[Sweep]) -> list[Gate]:
    """`kept` is `body` narrowed to the tier. A lower tier leaves out gates whose cells it lacks."""
    gates = []
    # A sweep's name means its points in this tier. If the tier has none, the gate lacks its cells.
    swept = [*sweeps, *narrowed_sweeps(sweeps, kept)]
    declared = (
        (n, raw) for n, gate in enumerate(body.gates) for raw in gates_at_points(gate, swept)
    )
    for index, raw in declared:
        with at(f"gates.{index}"):
            kind = str(raw.get("kind", ""))
            require([kind], _KINDS, "kind", "kind of gate")
            gate = validate(_KINDS[kind], _completed(raw, body, kept))
            _require_cells(gate, body)
            if gate.candidate in gate.rivals():
                raise InputError("candidate: it is compared with itself. Name another learner.")
        try:
            _require_cells(gate, kept)
        except InputError as lack:
            if tier == "confirmatory":
                raise InputError(f"tiers.{tier} lacks cells of gates.{index}: {lack}") from None
        else:
            gates.append(gate)
    return gates


def _completed(raw: dict[str, Any], body: Body, kept: Body) -> dict[str, Any]:
    """With what a gate need not say: the tier's worlds, and an only corruption or level."""
    implied: dict[str, Any] = {}
    if raw["kind"] != "log_effect":
        implied["worlds"] = sorted(kept.worlds)
    elif len(kept.worlds) == 1:
        (implied["world"],) = kept.worlds
    if len(body.corruptions) == 1:
        (implied["corruption"],) = body.corruptions
    raw = _with_level(implied | raw, body)
    if isinstance(reference := raw.get("relative_to"), dict):
        raw["relative_to"] = _with_level(reference, body)
    return raw


def _with_level(place: dict[str, Any], body: Body) -> dict[str, Any]:
    if corruption := str(place.get("corruption", "")):
        require([corruption], body.corruptions, "corruption", "corruption")
        if len(levels := body.corruptions[corruption].levels) == 1:
            return {"level": levels[0]} | place
    return place


def _require_cells(gate: Gate, body: Body) -> None:
    require([gate.candidate], body.learners, "candidate", "learner")
    rivals = "against" if gate.kind == "check" else "baseline"
    require(gate.rivals(), body.learners, rivals, "learner")
    for world, corruption, level in gate.settings():
        require([world], body.worlds, "world", "world")
        field = "corruption" if corruption == gate.corruption else "clean"
        require([corruption], body.corruptions, field, "corruption")
        require([level], body.corruptions[corruption].levels, "level", f"{corruption} level")
