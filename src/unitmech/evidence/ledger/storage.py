"""Reading and writing the JSON files of ledgers and locks."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from unitmech.errors import InputError
from unitmech.evidence.ledger.records import FORMAT
from unitmech.project import Project
from unitmech.schema import SchemaT, validate


class NewerFormatError(InputError):
    """A later version of unitmech wrote the file."""


def to_json(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def read_json(path: Path, fix: str = "Restore it from git.") -> Any:
    try:
        value = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. {fix}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is truncated or damaged ({error}). {fix}") from None
    refuse_newer(value, path)
    return value


def read_stored(schema: type[SchemaT], path: Path) -> SchemaT:
    return validate(schema, read_json(path), str(path))


def refuse_newer(value: object, path: Path) -> None:
    found = value.get("format") if isinstance(value, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise NewerFormatError(
            f"{path} has format {found}, and this unitmech reads up to {FORMAT}. Upgrade unitmech."
        )


@contextmanager
def writing(project: Project) -> Iterator[None]:
    """One writer at a time. The kernel frees the lock of a writer that is killed."""
    from filelock import FileLock  # Slow to import, and readers have no use for it.

    project.results.mkdir(parents=True, exist_ok=True)
    with FileLock(project.results / "ledgers.lock", is_singleton=True):
        yield
