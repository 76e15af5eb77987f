"""Every version of a project's ledger files and locks that git has held."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from unitmech.evidence.audit.git import git, git_lines
from unitmech.evidence.ledger.records import Lock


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
