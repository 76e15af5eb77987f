"""What git knows of a folder. Every question is read-only."""

import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from unitmech.errors import InputError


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
