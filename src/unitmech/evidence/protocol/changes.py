"""How two designs differ."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from unitmech.errors import InputError
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.settings import filled

_ABSENT = object()
_WIDTH = 70


def differences(stored: Design, current: Design, root: Path) -> list[str]:
    """One line a changed field. A setting that a component gained since is not one."""
    if stored.digest() == current.digest():
        return []
    # A design that today's components refuse is compared as it was stored.
    with suppress(InputError):
        stored = filled(stored, root)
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
