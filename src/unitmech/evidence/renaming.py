"""Renaming a paper. Its records and locks keep their bytes, and its ledger lists the old name."""

import shutil

import yaml

from unitmech.errors import InputError, suggest
from unitmech.evidence.ledger.ledger import NAMES, ledger_names, names_of, present_names
from unitmech.evidence.ledger.records import Names, sole_writer, to_json
from unitmech.evidence.ledger.views import refresh_views
from unitmech.evidence.protocol.loading import list_papers, protocol_path
from unitmech.files import write_text
from unitmech.project import Project


def rename_paper(project: Project, old: str, new: str) -> None:
    """It also completes a rename that was begun by moving either folder, or was cut short."""
    source, target = (protocol_path(project, name, "paper").parent for name in (old, new))
    with sole_writer(project):
        _refuse_clash(project, old, new)
        ledger = project.ledgers / new
        if source.exists():
            source.rename(target)
        if (project.ledgers / old).exists() and new not in ledger_names(project):
            shutil.rmtree(ledger, ignore_errors=True)  # It holds views alone.
            (project.ledgers / old).rename(ledger)
        former = [name for name in dict.fromkeys([*names_of(ledger), old]) if name != new]
        write_text(ledger / NAMES, to_json(Names(former=former).model_dump()))
        _rename_default(project, old, new)
        refresh_views(project)


def _refuse_clash(project: Project, old: str, new: str) -> None:
    papers, ledgers = list_papers(project), ledger_names(project)
    if old not in papers and new not in papers:
        raise InputError(f"there is no paper {old!r}. {suggest(old, papers)}")
    taken = (old in papers and (project.papers / new).exists()) or {old, new} <= set(ledgers)
    if taken or old == new or present_names(project).get(new, old) != old:
        raise InputError(f"the name {new!r} is, or was, a paper's. Choose another.")


def _rename_default(project: Project, old: str, new: str) -> None:
    """In the config's list of default runs. Its comments and layout stay."""
    path = project.root / "config" / "config.yaml"
    text = path.read_bytes().decode() if path.exists() else ""
    config = yaml.compose(text, yaml.SafeLoader)
    listed = _child(_child(config, "unitmech") or config, "default")
    for node in reversed(listed.value if listed else []):
        if node.value.partition("/")[0] == old:
            start = text.index(old, node.start_mark.index)
            text = text[:start] + new + text[start + len(old) :]
            write_text(path, text)


def _child(node: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return next((value for name, value in pairs if name.value == key), None)
