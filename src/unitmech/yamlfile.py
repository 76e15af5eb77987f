"""Strict YAML: repeated keys and runaway aliases are refused."""

from pathlib import Path
from typing import Any

import yaml

from unitmech.errors import InputError

MAX_BYTES = 1_000_000
MAX_NODES = 200_000
MAX_DEPTH = 40


def read_yaml(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes.")
        loader = yaml.CSafeLoader(path.read_bytes())
        root = loader.get_single_node()
        if root is None:
            return {}
        _check(root, path)
        try:
            return loader.construct_document(root)
        except (ValueError, KeyError, AttributeError) as error:
            # PyYAML lets these through for a value such as the date 2024-13-01.
            raise InputError(f"{path} has a bad value ({error}). Quote it if it is text.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        reason = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise InputError(f"{path} is not valid YAML: {reason}") from None


def _check(root: yaml.Node, path: Path) -> None:
    """Walk the document with its aliases expanded, up to the limits."""
    pending = [(root, 0)]
    seen = 1
    while pending:
        node, depth = pending.pop()
        children: list[yaml.Node] = []
        if isinstance(node, yaml.MappingNode):
            _refuse_repeats(node, path)
            children = [part for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            children = node.value
        seen += len(children)
        if seen > MAX_NODES or depth > MAX_DEPTH:
            raise InputError(
                f"{path} expands past {MAX_NODES:,} values or {MAX_DEPTH} levels. "
                "Remove its nested aliases."
            )
        pending.extend((child, depth + 1) for child in children)


def _refuse_repeats(mapping: yaml.MappingNode, path: Path) -> None:
    names = set()
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in names:
                line = key.start_mark.line + 1
                raise InputError(f"{path}: line {line}: key {key.value!r} is repeated. Keep one.")
            names.add(key.value)
