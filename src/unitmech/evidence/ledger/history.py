"""What git knows of a project: its commit, and every version of its ledgers and locks."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from unitmech.errors import InputError
from unitmech.evidence.ledger.ledger import present_names
from unitmech.evidence.ledger.records import Lock
from unitmech.project import Project

_EVIDENCE = re.compile(
    r"(?P<home>(?:.*/)?)(?P<top>ledgers|config/papers)/(?P<paper>[\w-]+)/"
    r"(?P<rest>runs/\w[\w-]*/[^./][^/]*|amendments/\w[\w-]*\.json|[\w-]+\.(?:lock\.json|yaml))",
    re.DOTALL,
)


def git(folder: Path, *arguments: str, feed: bytes = b"", index: Path | None = None) -> bytes:
    """`index` is a file to use in place of the repository's own index."""
    # No setting of the repository may run a hook.
    options = ["--no-optional-locks", "-c", "core.fsmonitor=false"]
    options += ["-c", "core.quotePath=false", "-c", "log.showSignature=false"]
    options += ["-c", f"core.hooksPath={os.devnull}", "-c", "core.splitIndex=false"]
    variables = os.environ | ({"GIT_INDEX_FILE": str(index)} if index else {})
    done = subprocess.run(
        ["git", *options, *arguments],
        cwd=folder,
        env=variables,
        input=feed,
        capture_output=True,
        check=False,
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
    inside = [f":(literal){path.resolve()}" for path in paths if path.resolve().is_relative_to(top)]
    if not inside:
        return []
    lines = git_lines(top, "status", "--porcelain", "--untracked-files=all", "--", *inside)
    return [line[3:] for line in lines]


class Version(NamedTuple):
    commit: str
    blob: str


class _Change(NamedTuple):
    commit: str
    home: str
    """The folder of the file's project, from the top of the repository."""
    name: str
    """Its path in that project, under its paper's present name."""
    blob: str
    """Empty for a deletion."""

    @property
    def is_stored(self) -> bool:
        return bool(self.blob) and not self.name.endswith(".yaml")


class History:
    """Of the commits that HEAD descends from, wherever in the repository the project then lay."""

    def __init__(self, project: Project) -> None:
        self.root = root = project.root
        asked = "--is-shallow-repository", "--show-toplevel", "--show-prefix"
        shallow, top, *prefix = git_lines(root, "rev-parse", *asked)
        self.shallow, self._top = shallow == "true", Path(top)
        changes = _changes(root, present_names(project))
        self._homes = self._follow("".join(prefix), changes)
        self.versions: dict[Path, list[Version]] = defaultdict(list)
        """Of each record's file and lock, by its present path. Oldest first."""
        self.vanished: set[str] = set()
        """Folders that held records, are gone, and are not known to have been this project."""
        for position, change in enumerate(changes):
            if change.is_stored and position <= self._homes.get(change.home, -1):
                self.versions[root / change.name].append(Version(change.commit, change.blob))
            elif change.is_stored and self._is_gone(change.home):
                self.vanished.add(change.home or "./")

    def _follow(self, home: str, changes: list[_Change]) -> dict[str, int]:
        """Each folder that the project has lain in, with the position of its last change there."""
        homes = {home: len(changes)}
        if all(change.home != home for change in changes):
            # A move that is not committed yet.
            latest = {(change.home, change.name): change.blob for change in changes}
            for (old, name), blob in latest.items():
                if blob and (self.root / name).exists() and self._is_gone(old):
                    homes[old] = len(changes)
        while True:
            own = [change for change in changes if change.blob and change.home in homes]
            arrivals = {(change.commit, change.name) for change in own}
            stored = {(change.name, change.blob) for change in own if change.is_stored}
            found = {}
            for position, (commit, old, name, blob) in enumerate(changes):
                moved = not blob and (commit, name) in arrivals
                if old in homes or not (moved or (name, blob) in stored):
                    continue
                if self._is_gone(old):
                    found[old] = len(changes)
                elif moved:
                    found[old] = position
            if not found:
                return homes
            homes |= found

    def _is_gone(self, home: str) -> bool:
        return not any((self._top / home).glob("config/papers/*/*.yaml"))

    def extract(self, commit: str, folder: Path) -> None:
        """Writes the project as `commit` held it, less its evidence, and leaves git untouched."""
        if not re.fullmatch("[0-9a-f]+", commit) or not self._holds(commit, ""):
            raise InputError(f"this history lacks commit {commit[:12]}.")
        homes = (home for home in self._homes if self._holds(commit, f"{home}config"))
        tree = f"{commit}:{next(homes, next(iter(self._homes)))}"
        with TemporaryDirectory() as scratch:
            index = Path(scratch, "index")
            git(self._top, "read-tree", tree, index=index)
            left_out = ("ledgers", "results", "config/papers", "config/config.yaml")
            wanted = [f":(exclude){name}" for name in left_out]
            names = git(self._top, "ls-files", "-z", "--", *wanted, index=index)
            writing = "checkout-index", "-z", "--stdin", f"--prefix={folder}/"
            git(self._top, *writing, feed=names, index=index)

    def _holds(self, commit: str, path: str) -> bool:
        answer = git(self.root, "cat-file", "--batch-check", feed=f"{commit}:{path}\n".encode())
        return answer.split()[1:2] == [b"tree"]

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


def _changes(root: Path, present: dict[str, str]) -> list[_Change]:
    """To the protocols, locks and records of every project in the repository. Oldest first."""
    # A merge shows only what it holds and no parent does, and no side of one is pruned.
    walk = ["--full-history", "--topo-order", "--reverse", "-c", "--root", "--format=%H"]
    shape = ["--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative"]
    places = [f":(top,glob)**/{top}/**" for top in ("ledgers", "config/papers")]
    log = git(root, "log", *walk, *shape, "--", *places)
    fields, commit, changes = iter(log.decode(errors="surrogateescape").split("\0")), "", []
    for field in map(str.strip, fields):
        if not field.startswith(":"):
            commit = field or commit
        elif path := _EVIDENCE.fullmatch(next(fields)):
            name = f"{path['top']}/{present.get(path['paper'], path['paper'])}/{path['rest']}"
            blob = field.split()[-2]
            changes.append(_Change(commit, path["home"], name, blob if blob.strip("0") else ""))
    return changes
