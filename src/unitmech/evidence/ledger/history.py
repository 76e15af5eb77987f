"""What git knows of a project: its commit, and every version of its ledgers and locks."""

import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from unitmech.errors import InputError
from unitmech.evidence.ledger.records import Lock


def git(folder: Path, *arguments: str, feed: bytes = b"") -> bytes:
    # File names are users' text, never patterns; and no setting of the repository may run a hook.
    options = ["--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=false"]
    options += ["-c", "core.quotePath=false", "-c", "log.showSignature=false"]
    done = subprocess.run(
        ["git", *options, *arguments], cwd=folder, input=feed, capture_output=True, check=False
    )
    if done.returncode:
        raise InputError(
            f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}"
        )
    return done.stdout


def git_lines(folder: Path, *arguments: str) -> list[str]:
    return git(folder, *arguments).decode(errors="replace").splitlines()


def top_level(folder: Path) -> Path | None:
    """The root of the repository that holds `folder`, if one does."""
    resolved = folder.resolve()
    if not any((parent / ".git").exists() for parent in (resolved, *resolved.parents)):
        return None
    if shutil.which("git") is None:
        return None
    return Path(git_lines(folder, "rev-parse", "--show-toplevel")[0]).resolve()


def head(folder: Path) -> str | None:
    """The current commit. None outside a repository, and before its first commit."""
    if top_level(folder) is None:
        return None
    return next(iter(git_lines(folder, "rev-list", "--ignore-missing", "-1", "HEAD")), None)


def uncommitted(top: Path, paths: Iterable[Path]) -> list[str]:
    """Those of `paths` that differ from the last commit. Files that git ignores are not told."""
    inside = [str(path.resolve()) for path in paths if path.resolve().is_relative_to(top)]
    if not inside:
        return []
    lines = git_lines(top, "status", "--porcelain", "--untracked-files=all", "--", *inside)
    return [line[3:] for line in lines]


class Version(NamedTuple):
    commit: str
    blob: str


class History:
    """Of the commits that HEAD descends from. `root` lies in a repository that has a commit."""

    def __init__(self, root: Path) -> None:
        self.root = root
        shallow, *prefix = git_lines(root, "rev-parse", "--is-shallow-repository", "--show-prefix")
        self.shallow = shallow == "true"
        self.versions: dict[Path, list[Version]] = defaultdict(list)
        """Oldest first. A deletion is no version."""
        # A merge shows only what it holds and no parent does, and no side of one is pruned.
        walk = ["--full-history", "--topo-order", "--reverse", "-c", "--root", "--format=%H"]
        shape = ["--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative"]
        log = git(root, "log", *walk, *shape, "--", "ledgers", "config/papers")
        fields, commit = iter(log.decode(errors="surrogateescape").split("\0")), ""
        for field in map(str.strip, fields):
            if not field.startswith(":"):
                commit = field or commit
                continue
            path, blob = root / next(fields).removeprefix("".join(prefix)), field.split()[-2]
            if blob.strip("0"):
                self.versions[path].append(Version(commit, blob))

    def blobs(self, paths: list[Path]) -> dict[Path, str]:
        """The id that git would give each file's present bytes."""
        feed = b"".join(bytes(path.resolve()) + b"\n" for path in paths)
        ids = git(self.root, "hash-object", "--no-filters", "--stdin-paths", feed=feed).split()
        return {path: blob.decode() for path, blob in zip(paths, ids, strict=True)}

    def locks(self, path: Path) -> list[tuple[str, Lock]]:
        """Each whole lock that was committed at `path`, with its commit. Oldest first."""
        found = []
        for commit, blob in self.versions.get(path, []):
            with suppress(ValueError):
                lock = Lock.model_validate_json(git(self.root, "cat-file", "blob", blob))
                if lock.digest == lock.content_digest():
                    found.append((commit, lock))
        return found

    def precedes(self, earlier: str, later: str) -> bool:
        """Whether `later` is `earlier`, or descends from it."""
        return not git(self.root, "rev-list", "-1", earlier, f"^{later}", "--")

    def commits(self) -> set[str]:
        return set(git_lines(self.root, "rev-list", "HEAD", "--"))
