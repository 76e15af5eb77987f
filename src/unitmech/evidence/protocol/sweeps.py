"""An entry with a `sweep` stands for one entry at each point, such as `waves@rows=100`."""

import json
from itertools import product
from math import prod
from typing import Any

from pydantic import JsonValue

from unitmech.component import merged, nested
from unitmech.errors import InputError, at
from unitmech.evidence.protocol.design import Sweep
from unitmech.evidence.protocol.syntax import Body, SweptEntry
from unitmech.schema import validate

MAX_POINTS = 1_000

_LISTS = {"worlds": "worlds", "baseline": "learners", "against": "learners"}
_SINGLES = {"world": "worlds", "candidate": "learners"}


def expanded(body: Body) -> tuple[Body, list[Sweep]]:
    raw, sweeps = body.model_dump(), []
    for section in ("worlds", "learners"):
        entries: dict[str, Any] = {}
        for name, entry in getattr(body, section).items():
            with at(f"{section}.{name}.sweep"):
                points = _points(name, entry)
                if taken := points.keys() & (raw[section].keys() - {name}):
                    raise InputError(f"{min(taken)!r} is another entry's name too. Rename it.")
            plain = raw[section][name] | {"sweep": {}}
            if entry.sweep:
                sweeps.append(Sweep(section=section, name=name, points=points))
                plain["use"] = entry.use or name
            for point, settings in points.items():
                entries[point] = plain
                # Another tool applies the settings of an external entry, which only names them.
                if plain["use"] == "external":
                    continue
                for path, value in settings.items():
                    entries[point] = merged(entries[point], nested(path, value))
        raw[section] = entries
    return (validate(Body, raw), sweeps) if sweeps else (body, [])


def _points(name: str, entry: SweptEntry) -> dict[str, dict[str, JsonValue]]:
    grid = dict(sorted(entry.sweep.items()))  # A lock ignores key order, so names must too.
    size = prod(map(len, grid.values()))
    if size > MAX_POINTS:
        raise InputError(f"it is over the limit of {MAX_POINTS:,} points.")
    for path in grid:
        if path.split(".")[0] in type(entry).model_fields or path in getattr(entry, "tune", ()):
            raise InputError(f"{path!r} cannot be swept. Name a setting that is not tuned.")
    points = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    named = {name + "".join(f"@{k}={_text(v)}" for k, v in own.items()): own for own in points}
    if len(named) < size:
        raise InputError("a value is repeated. Keep one.")
    return named


def _text(value: JsonValue) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), sort_keys=True)


def narrowed_sweeps(sweeps: list[Sweep], kept: Body) -> list[Sweep]:
    return [
        sweep.model_copy(update={"points": points})
        for sweep in sweeps
        if (points := {k: v for k, v in sweep.points.items() if k in getattr(kept, sweep.section)})
    ]


def spelt_out(names: list[Any], section: str, sweeps: list[Sweep]) -> list[Any]:
    """Each sweep's name gives way to its points. Of two sweeps with one name, the later counts."""
    points = {sweep.name: list(sweep.points) for sweep in sweeps if sweep.section == section}
    return [point for name in names for point in points.get(str(name), [name])]


def gates_at_points(raw: dict[str, Any], sweeps: list[Sweep]) -> list[dict[str, Any]]:
    """A gate that names a sweep must hold at each of its points."""
    raw = dict(raw)
    for key in raw.keys() & _LISTS:
        names = raw[key] if isinstance(raw[key], list) else [raw[key]]
        if (points := spelt_out(names, _LISTS[key], sweeps)) != names:
            raw[key] = points
    choices = {
        key: spelt_out([raw[key]], own, sweeps) for key, own in _SINGLES.items() if key in raw
    }
    return [raw | dict(zip(choices, each, strict=True)) for each in product(*choices.values())]
