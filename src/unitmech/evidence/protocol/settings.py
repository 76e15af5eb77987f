"""A design's settings: merged, filled in with their defaults, and compared."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any

from unitmech.component import Kind, Use, builtin
from unitmech.errors import InputError, suggest
from unitmech.evidence.protocol.design import SECTIONS, Design
from unitmech.imports import declares_budget

_ABSENT = object()
_WIDTH = 70


@contextmanager
def at(where: str) -> Iterator[None]:
    """Lead the message of any InputError with a file or a field."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{where}: {error}" if where else str(error)) from None


def require(names: Iterable[object], known: Collection[object], field: str, what: str) -> None:
    for name in names:
        if name not in known:
            advice = suggest(str(name), map(str, known))
            raise InputError(f"{field}: there is no {what} {name!r}. {advice}")


def merged(base: Any, over: Any) -> Any:
    """`over` laid on `base`, mapping by mapping. An entry with another `use` starts afresh."""
    if not (isinstance(base, Mapping) and isinstance(over, Mapping)):
        return over
    if "use" in over and over["use"] != base.get("use"):
        return over
    return {**base, **{key: merged(base.get(key), value) for key, value in over.items()}}


def is_builtin(use: str, kind: Kind) -> bool:
    return not (use.endswith(".py") or (kind == "learner" and "." in use))


def takes_budget(use: str, settings: Mapping[str, object], root: Path) -> bool:
    """Others' code is not run to find out: its source tells, or its entry has a `budget` key."""
    if is_builtin(use, "learner"):
        return "budget" in builtin("learner", use).model_fields
    return "budget" in settings or (use.endswith(".py") and declares_budget(root / use))


def filled(design: Design, root: Path) -> Design:
    """The design with today's defaults wherever a built-in component has no setting."""
    sections: dict[str, dict[str, Use]] = {section: {} for section in SECTIONS}
    for section, kind in SECTIONS.items():
        for name, use in getattr(design, section).items():
            with at(f"{section}.{name}"):
                sections[section][name] = _filled(use, kind, root)
    return design.model_copy(update=sections)


def _filled(use: Use, kind: Kind, root: Path) -> Use:
    if use.is_plugin and PurePath(use.use).is_absolute():
        raise InputError("use: give the plug-in's path from the project's folder.")
    if not is_builtin(use.use, kind):
        return use
    return use.model_copy(update={"settings": use.build(kind, root).model_dump(mode="json")})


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
