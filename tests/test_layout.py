"""Imports run one way. `lint-imports` checks the layers themselves."""

import tomllib
from graphlib import TopologicalSorter
from importlib import import_module
from itertools import chain
from pathlib import Path

import grimp
import pytest

from unitmech.code import PACKAGE
from unitmech.component import _defined_in, builtin
from unitmech.registry import BASES, BUILT_IN, LEARNING


@pytest.fixture(scope="module")
def imports():
    """Every module's imports, those in functions and for type checking included."""
    graph = grimp.build_graph("unitmech", cache_dir=None)
    return {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}


@pytest.mark.parametrize("depth", [2, 3, None], ids=["packages", "subpackages", "modules"])
def test_there_is_no_circle_of_imports(imports, depth):
    def group(name):
        return ".".join(name.split(".")[:depth])

    order = TopologicalSorter()
    for name, imported in imports.items():
        order.add(group(name), *{group(other) for other in imported} - {group(name)})
    assert set(order.static_order()) == set(map(group, imports))


def test_the_learning_packages_are_those_below_the_worlds():
    settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
    contracts = settings["tool"]["importlinter"]["contracts"]
    (layers,) = (c["layers"] for c in contracts if c.get("containers") == ["unitmech"])
    below = chain(*(line.split(" | ") for line in layers[layers.index("worlds") + 1 :]))
    assert {name for name in below if (PACKAGE / name).is_dir()} == set(LEARNING)


@pytest.mark.parametrize("kind", BASES)
def test_the_registry_lists_every_component_with_a_description(imports, kind):
    package = f"unitmech.{BASES[kind].partition('.')[0]}."
    modules = [import_module(name) for name in imports if name.startswith(package)]
    listed = {builtin(kind, name) for name in BUILT_IN[kind]}
    defined = {found for module in modules for found in _defined_in(module, kind)}
    assert listed - defined == {builtin(kind, "external")} and defined <= listed
    assert all(found.__doc__ for found in listed)
