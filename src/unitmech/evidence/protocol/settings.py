"""A component's settings: merged, and with their defaults filled in."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

from unitmech.component import Kind, Use, builtin
from unitmech.errors import InputError
from unitmech.evidence.protocol.design import SECTIONS, Design
from unitmech.outside import declares_budget


@contextmanager
def at(where: str) -> Iterator[None]:
    """Lead the message of any InputError with a file or a field."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{where}: {error}" if where else str(error)) from None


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
