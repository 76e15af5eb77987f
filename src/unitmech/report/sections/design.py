"""What was run: the steps, the corruptions, the worlds and the learners."""

from collections import Counter
from collections.abc import Mapping
from statistics import median

from pydantic import JsonValue

from unitmech.component import Kind, Use, builtin
from unitmech.evidence.ledger.outcome import count_complete
from unitmech.evidence.measurements import WorldSummary
from unitmech.evidence.numbers import counted, extent, figure, joined, level
from unitmech.evidence.wording import IMPORTED
from unitmech.registry import BUILT_IN
from unitmech.report.blocks import Block, Entry, Facts, Number, Section, Steps, Table, Text
from unitmech.report.summary import RunSummary

_FIREWALLS = {
    "kernel": "The kernel barred the training jobs from reading the sealed files.",
    "namespace": "Training ran in a mount namespace that held no sealed file.",
    "process": "Training ran in processes of its own, which were handed no sealed file.",
}


def steps(summary: RunSummary) -> Section:
    design, found = summary.design, summary.found
    planned, complete = design.size(), count_complete(design, found.cells)
    measured = f"{counted(len(summary.metrics), 'measure')} a cell"
    measured += f". {complete:,} of {planned:,} cells are complete."
    if design.is_imported:
        items = [("Run", f"{_drawn(summary)} {IMPORTED}"), ("Import", measured)]
    else:
        trained = f"{counted(len(design.learners), 'learner')} on every draw and arm"
        items = [
            ("Generate", _drawn(summary)),
            ("Seal", _sealed(summary)),
            ("Corrupt", _corrupted(summary)),
            ("Train", f"{trained}: {counted(planned, 'cell')}. {_FIREWALLS[found.firewall]}"),
            ("Evaluate", measured),
        ]
    if design.gates:
        items.append(("Judge", f"The cells go through {counted(len(design.gates), 'gate')}."))
    faults = [Text(f"A check failed: {fault}.") for fault in found.faults]
    return Section("steps", "The steps", [Steps(items), *faults, *_failures(summary)])


def corruptions(summary: RunSummary) -> Section:
    design, worlds = summary.design, list(summary.found.worlds.values())
    rows: list[list[Entry]] = []
    for name, share in design.arms():
        arms = (arm for world in worlds for arm in world.arms)
        changed = extent(a.changed for a in arms if (a.corruption, a.level) == (name, share))
        rows.append([name, Number(level(share)), Number(changed)])
    corrupting = dict.fromkeys(name for name, share in design.arms() if share)
    meanings = [(name, describe("corruption", name, design.corruptions)) for name in corrupting]
    labelled = extent(world.train + world.validation for world in worlds)
    caption = f"Of {labelled} training and validation rows, at the first seed"
    table = Table(caption, ["Corruption", "Level", "Rows changed"], rows, "corruptions")
    nothing = Text("Nothing. Every outcome is as it was drawn.")
    blocks: list[Block] = [Facts("", meanings), table] if corrupting else [nothing]
    if design.is_imported:
        blocks = blocks[:1] if corrupting else []
    return Section("corruption", "What the corruption changed", blocks)


def worlds(summary: RunSummary) -> Section:
    uses, summaries = summary.design.worlds, summary.found.worlds
    rows: list[list[Entry]] = []
    for name, use in uses.items():
        cited = " ".join(source.citation for source in summary.sources.get(name, ())).strip()
        about = use.about or cited or describe("world", name, uses)
        rows.append([name, about, *_sizes(summaries.get(name))])
    asks = all(use.about.endswith("?") for use in uses.values())
    what = "What it asks" if asks else "What it is"
    header = ["World", what, "Labelled rows", "Test rows", "Features"]
    blocks: list[Block] = [Table("", header, rows, "worlds").trimmed()]
    if disclosed := sorted({item for world in summaries.values() for item in world.disclosed}):
        blocks.append(Text(f"As a declared exception, learners were handed: {joined(disclosed)}."))
    folded = [*_facts(summaries), _every_setting("World", uses)]
    return Section("worlds", "The worlds", [*blocks, *folded])


def learners(summary: RunSummary) -> Section:
    design, rows = summary.design, list[list[Entry]]()
    roles = {
        "candidate": {gate.candidate for gate in design.gates},
        "baseline": {name for gate in design.gates for name in gate.rivals()},
    }
    for name in summary.learners:
        cells = [result for result in summary.found.cells if result.cell.model == name]
        sizes = extent(cell.parameters for cell in cells if cell.parameters is not None)
        best = [cell.best_epoch for cell in cells if cell.best_epoch is not None]
        about = describe("learner", name, design.learners)
        role = joined([role for role in roles if name in roles[role]])
        epoch = f"{median(best):,.0f}" if best else ""
        rows.append([name, about, role, *(Number(text) if text else "" for text in (sizes, epoch))])
    header = ["Learner", "What it is", "Role", "Parameters", "Median best epoch"]
    matched = [
        Text(f"The sizes of {one} and {other} are matched to within 1%.", aside=True)
        for one, other in design.matched_size
    ]
    table = Table("", header, rows, "learners").trimmed()
    return Section(
        "learners", "The learners", [table, *matched, _every_setting("Learner", design.learners)]
    )


def _drawn(summary: RunSummary) -> str:
    design, worlds = summary.design, summary.found.worlds.values()
    drawn = f"{counted(len(design.worlds), 'world')} at {counted(len(design.seeds), 'seed')}."
    if not worlds:
        return drawn
    parts = {"training": "train", "validation": "validation", "test": "test"}
    sizes = {word: extent(getattr(world, part) for world in worlds) for word, part in parts.items()}
    rows = joined([f"{size} {word}" for word, size in sizes.items() if size != "0"])
    return f"{drawn} A draw has {rows} rows."


def _sealed(summary: RunSummary) -> str:
    worlds = summary.found.worlds.values()
    if not (summary.example.oracle and worlds):
        return "The test outcomes are set aside for the evaluator."
    return (
        f"The true responses of the test units, at {extent(world.queries for world in worlds)} "
        "queries each, are set aside for the evaluator."
    )


def _corrupted(summary: RunSummary) -> str:
    arms, worlds = summary.design.arms(), summary.found.worlds.values()
    if not any(share for _, share in arms):
        return "Nothing is changed in this run."
    changed = max((arm.changed for world in worlds for arm in world.arms), default=0)
    return (
        f"{counted(len(arms), 'arm')}, which change up to {changed:,} training and validation "
        "outcomes. Test rows are never touched."
    )


def _failures(summary: RunSummary) -> list[Table]:
    causes = Counter((c.cell.model, c.note) for c in summary.found.cells if c.status != "ok")
    rows: list[list[Entry]] = [[*key, Number(figure(count))] for key, count in causes.items()]
    return [Table("Cells that failed", ["Learner", "Cause", "Cells"], rows)] if rows else []


def _sizes(world: WorldSummary | None) -> list[Entry]:
    if world is None:
        return ["", "", ""]
    return [Number(figure(n)) for n in (world.train + world.validation, world.test, world.features)]


def _facts(worlds: Mapping[str, WorldSummary]) -> list[Table]:
    facts = list(dict.fromkeys(name for world in worlds.values() for name in world.facts))
    rows: list[list[Entry]] = [
        [name, *(Number(figure(world.facts.get(fact))) for fact in facts)]
        for name, world in worlds.items()
    ]
    caption = "Facts about the draws, as means over seeds"
    return [Table(caption, ["World", *facts], rows, folded=True)] if facts else []


def _every_setting(kind: str, uses: Mapping[str, Use]) -> Table:
    rows: list[list[Entry]] = [
        [name, use.use, listed_settings(use.settings), listed_settings(getattr(use, "tune", {}))]
        for name, use in uses.items()
    ]
    header = [kind, "Uses", "Settings", "Tuned over"]
    return Table("Every setting", header, rows, folded=True).trimmed()


def describe(kind: Kind, name: str, uses: Mapping[str, Use]) -> str:
    """Its `about`. Failing that, what it is, and the settings that tell it from its like."""
    own = uses[name]
    if own.about:
        return own.about
    alike = [use.settings for use in uses.values() if use.use == own.use]
    apart = {
        key: value
        for key, value in own.settings.items()
        if kind == "corruption" or any(other.get(key) != value for other in alike)
    }
    what, settings = _documented(kind, own.use).removesuffix("."), listed_settings(apart)
    return f"{what} ({settings})." if settings else f"{what}."


def listed_settings(settings: Mapping[str, JsonValue], prefix: str = "") -> str:
    parts = [
        listed_settings(value, f"{prefix}{key}.")
        if isinstance(value, dict)
        else f"{prefix}{key} = {value}"
        for key, value in settings.items()
        if value not in (None, [])
    ]
    return ", ".join(filter(None, parts))


def _documented(kind: Kind, use: str) -> str:
    """The first line of a built-in component's documentation. No plug-in is run."""
    if use not in BUILT_IN[kind]:
        return use
    return (builtin(kind, use).__doc__ or use).splitlines()[0].replace("`", "")
