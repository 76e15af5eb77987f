"""A design's settings: merged, filled in with their defaults, and compared."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from unitmech.component import Kind, Use, builtin, merged, nested
from unitmech.errors import InputError, at, suggest
from unitmech.evidence.protocol.design import SECTIONS, Design, LearnerUse
from unitmech.imports import declares_budget

_ABSENT = object()
_WIDTH = 70


def require(names: Iterable[object], known: Collection[object], field: str, what: str) -> None:
    for name in names:
        if name not in known:
            advice = suggest(str(name), map(str, known))
            raise InputError(f"{field}: there is no {what} {name!r}. {advice}")


def is_builtin(use: str, kind: Kind) -> bool:
    return not (use.endswith(".py") or (kind == "learner" and "." in use))


def takes_budget(use: str, settings: Mapping[str, object], root: Path) -> bool:
    """Others' code is not run to find out: its source tells, or its entry has a `budget` key."""
    if is_builtin(use, "learner"):
        return "budget" in builtin("learner", use).model_fields
    return "budget" in settings or (use.endswith(".py") and declares_budget(root / use))


def filled(design: Design, locked: Mapping[str, Any] | None = None) -> Design:
    """The design under today's names, with a default wherever a built-in component has no setting.

    `locked` is the design in the protocol's lock, as JSON. A stored design is its own.
    """
    locked = design.model_dump(mode="json") if locked is None else locked

    def fill(section: str, name: str, use: Use) -> Use:
        with at(f"{section}.{name}"):
            return _filled(use, SECTIONS[section], locked.get(section, {}).get(name, {}))

    return design.with_uses(fill)


def _filled(use: Use, kind: Kind, locked: Mapping[str, Any]) -> Use:
    if use.is_plugin and PurePath(use.use).is_absolute():
        raise InputError("use: give the plug-in's path from the project's folder.")
    if not is_builtin(use.use, kind):
        return use
    component = builtin(kind, use.use)
    settings = component.renamed(use.settings)
    if locked.get("use") == use.use:
        frozen = component.renamed(locked["settings"])
        for name, values in component.former_defaults.items():
            for former in (nested(name, value) for value in values):
                # The lock has that value, or is older than the setting.
                if merged(former, frozen) == merged(frozen, former):
                    settings = merged(former, settings)
    built, unmet = component.configured(settings)
    tune = {"tune": component.renamed(use.tune)} if isinstance(use, LearnerUse) else {}
    return use.model_copy(update={"settings": built.model_dump(mode="json") | unmet, **tune})


def differences(stored: Design, current: Design) -> list[str]:
    """One line a changed field. A setting that a component gained since is not one."""
    if stored.digest() == current.digest():
        return []
    # A design that today's components refuse is compared as it was stored.
    with suppress(InputError):
        stored, current = filled(stored), filled(current)
    return list(changed_fields(stored.substance(), current.substance()))


def changed_fields(old: object, new: object, field: str = "") -> Iterator[str]:
    if _text(old) == _text(new):
        return
    if isinstance(old, list) and isinstance(new, list) and _are_records(old) and _are_records(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner = field if key == "settings" else f"{field}.{key}".removeprefix(".")
            yield from changed_fields(old.get(key, _ABSENT), new.get(key, _ABSENT), inner)
    else:
        yield f"{field} was {_brief(old)}, and is now {_brief(new)}"


def _are_records(values: list[object]) -> bool:
    return all(isinstance(value, dict) for value in values)


def _text(value: object) -> str:
    return "absent" if value is _ABSENT else json.dumps(value, sort_keys=True, ensure_ascii=False)


def _brief(value: object) -> str:
    text = _text(value)
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH // 2]} ... {text[-_WIDTH // 2 :]}"
