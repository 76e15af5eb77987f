"""What was run: the steps, the corruptions, the worlds and the learners."""

from collections.abc import Mapping
from statistics import median

from pydantic import JsonValue

from unitmech.component import Use
from unitmech.evidence.measurements import WorldSummary
from unitmech.evidence.outcome import count_complete
from unitmech.report.blocks import Block, Entry, Number, Section, Steps, Table, Text
from unitmech.report.numbers import counted, extent, figure, joined, level
from unitmech.report.shown import Shown

_FIREWALLS = {
    "kernel": "The kernel barred the training jobs from reading the sealed files.",
    "process": "Training ran in processes of its own, which were handed no sealed file.",
}


def steps(shown: Shown) -> Section:
    design, found, worlds = shown.design, shown.found, list(shown.found.worlds.values())
    drawn = f"{counted(len(design.worlds), 'world')} at {counted(len(design.seeds), 'seed')}."
    if worlds:
        rows = [
            extent(getattr(w, part) for w in worlds) for part in ("train", "validation", "test")
        ]
        drawn += " A draw has {} training, {} validation and {} test rows.".format(*rows)
    sealed = "The test outcomes are set aside for the evaluator."
    if shown.example.oracle and worlds:
        sealed = (
            f"The true responses of the test units, at {extent(w.queries for w in worlds)} "
            "queries each, are set aside for the evaluator."
        )
    corrupted = "Nothing is changed in this run."
    if any(share for _, share in design.arms()):
        changed = max((arm.changed for world in worlds for arm in world.arms), default=0)
        corrupted = (
            f"{counted(len(design.arms()), 'arm')}, which change up to {changed:,} training and "
            "validation outcomes. Test rows are never touched."
        )
    planned, complete = len(design.cells()), count_complete(design, found.cells)
    trained = f"{counted(len(design.learners), 'learner')} on every draw and arm"
    items = [
        ("Generate", drawn),
        ("Seal", sealed),
        ("Corrupt", corrupted),
        ("Train", f"{trained}: {counted(planned, 'cell')}. {_FIREWALLS[found.firewall]}"),
        ("Evaluate", f"{counted(len(shown.metrics), 'measure')} a cell. {complete:,} of "
                     f"{planned:,} cells are complete."),
    ]  # fmt: skip
    if design.gates:
        items.append(("Judge", f"The cells go through {counted(len(design.gates), 'gate')}."))
    faults = [Text(f"A check failed: {fault}.") for fault in found.faults]
    return Section("steps", "The steps", [Steps(items), *faults, *_failures(shown)])


def corruptions(shown: Shown) -> Section:
    design, worlds = shown.design, list(shown.found.worlds.values())
    rows: list[list[Entry]] = []
    for name, use in design.corruptions.items():
        for index, share in enumerate(use.levels):
            changed = extent(
                arm.changed
                for world in worlds
                for arm in world.arms
                if (arm.corruption, arm.level) == (name, share)
            )
            labelled = extent(world.train + world.validation for world in worlds)
            about = "" if index else use.about or _settings(use.settings)
            rows.append([name, about, Number(level(share)), Number(changed), Number(labelled)])
    header = ["Corruption", "What it does", "Level", "Rows changed", "Of labelled rows"]
    table = Table("Counts are those of the first seed.", header, rows, "corruptions").trimmed()
    corrupts = any(share for _, share in design.arms())
    blocks: list[Block] = [table] if corrupts else [Text("Nothing: every outcome is as drawn.")]
    return Section("corruption", "What the corruption changed", blocks)


def worlds(shown: Shown) -> Section:
    uses, summaries = shown.design.worlds, shown.found.worlds
    rows: list[list[Entry]] = [
        [name, use.about or _apart(name, uses), *_sizes(summaries.get(name))]
        for name, use in uses.items()
    ]
    header = ["World", "What it asks", "Rows", "Features"]
    blocks: list[Block] = [Table("", header, rows, "worlds").trimmed()]
    disclosed = sorted({item for world in summaries.values() for item in world.disclosed})
    if disclosed:
        blocks.append(Text(f"As a declared exception, learners were handed: {joined(disclosed)}."))
    if facts := list(dict.fromkeys(name for world in summaries.values() for name in world.facts)):
        rows = [
            [name, *(Number(figure(w.facts.get(f))) for f in facts)]
            for name, w in summaries.items()
        ]
        blocks.append(
            Table(
                "Facts about the draws, as means over seeds", ["World", *facts], rows, folded=True
            )
        )
    return Section("worlds", "The worlds", [*blocks, _every_setting("World", uses)])


def learners(shown: Shown) -> Section:
    design, rows = shown.design, []
    roles = {name: "baseline" for gate in design.gates for name in gate.rivals()}
    roles |= {gate.candidate: "candidate" for gate in design.gates}
    for name in shown.learners:
        cells = [result for result in shown.found.cells if result.cell.model == name]
        sizes = extent(cell.parameters for cell in cells if cell.parameters is not None)
        best = [cell.best_epoch for cell in cells if cell.best_epoch is not None]
        about = design.learners[name].about or _apart(name, design.learners)
        row: list[Entry] = [name, about, roles.get(name, ""), sizes and Number(sizes)]
        rows.append([*row, Number(f"{median(best):,.0f}") if best else ""])
    header = ["Learner", "What it is", "Role", "Parameters", "Median best epoch"]
    matched = [
        Text(f"The sizes of {one} and {other} are matched to within 1%.", aside=True)
        for one, other in design.matched_size
    ]
    table = Table("", header, rows, "learners").trimmed()
    return Section(
        "learners", "The learners", [table, *matched, _every_setting("Learner", design.learners)]
    )


def _failures(shown: Shown) -> list[Table]:
    causes: dict[tuple[str, str], int] = {}
    for result in shown.found.cells:
        if result.status != "ok":
            key = (result.cell.model, result.note)
            causes[key] = causes.get(key, 0) + 1
    rows: list[list[Entry]] = [[*key, Number(f"{count:,}")] for key, count in causes.items()]
    return [Table("Cells that failed", ["Learner", "Cause", "Cells"], rows)] if rows else []


def _sizes(world: WorldSummary | None) -> list[Entry]:
    if world is None:
        return ["", ""]
    return [
        Number(figure(world.train + world.validation + world.test)),
        Number(figure(world.features)),
    ]


def _apart(name: str, uses: Mapping[str, Use]) -> str:
    """For an entry with no `about`: what it is, and the settings that tell it from its like."""
    own = uses[name]
    alike = [use.settings for use in uses.values() if use.use == own.use]
    apart = {k: v for k, v in own.settings.items() if any(other.get(k) != v for other in alike)}
    return f"{own.use}, with {_settings(apart)}" if _settings(apart) else own.use


def _every_setting(kind: str, uses: Mapping[str, Use]) -> Table:
    rows: list[list[Entry]] = [
        [name, use.use, _settings(use.settings), _settings(getattr(use, "tune", {}))]
        for name, use in uses.items()
    ]
    header = [kind, "Uses", "Settings", "Tuned over"]
    return Table("Every setting", header, rows, folded=True).trimmed()


def _settings(settings: Mapping[str, JsonValue], prefix: str = "") -> str:
    parts = [
        _settings(value, f"{prefix}{key}.")
        if isinstance(value, dict)
        else f"{prefix}{key} = {value}"
        for key, value in settings.items()
        if value not in (None, [])
    ]
    return ", ".join(filter(None, parts))
