"""Sentences about an experiment and its components. None of them holds a result."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import JsonValue

from unitmech.component import Kind, Use, builtin
from unitmech.errors import InputError
from unitmech.evidence.protocol.design import SECTIONS, Design
from unitmech.evidence.protocol.syntax import Protocol
from unitmech.schema import Schema, validate
from unitmech.yamlfile import read_yaml


class Prose(Schema):
    """A protocol's title and `about` texts, which may be reworded after a run is recorded."""

    title: str = ""
    abouts: dict[str, dict[str, tuple[str, str]]] = {}
    """By section and name, each entry's `use` and `about`."""

    @classmethod
    def read(cls, path: Path) -> "Prose":
        try:
            protocol = validate(Protocol, read_yaml(path))
        except InputError:
            # A protocol that is half written must not hold up the report of recorded runs.
            return cls()
        abouts = {
            section: {
                name: (e.use or name, e.about) for name, e in getattr(protocol, section).items()
            }
            for section in SECTIONS
        }
        return cls(title=protocol.title, abouts=abouts)

    def applied(self, design: Design) -> Design:
        def reworded(section: str, name: str, use: Use) -> Use:
            component, about = self.abouts.get(section, {}).get(name, ("", ""))
            return (
                use.model_copy(update={"about": about}) if about and component == use.use else use
            )

        sections = {
            section: {
                name: reworded(section, name, use) for name, use in getattr(design, section).items()
            }
            for section in SECTIONS
        }
        return design.model_copy(update=sections)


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
    try:
        component = builtin(kind, use) if "." not in use else None
    except InputError:
        component = None
    if component is None:
        return use
    return (component.__doc__ or use).splitlines()[0].replace("`", "")
