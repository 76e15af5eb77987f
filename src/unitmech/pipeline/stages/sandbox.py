"""What Linux offers a firewall: Landlock (linux/landlock.h), bubblewrap, and ELF run paths."""

import ctypes
import mmap
import os
import re
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PR_SET_NO_NEW_PRIVS = 38
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_PT_LOAD, _PT_DYNAMIC, _DT_STRTAB, _DT_RPATH, _DT_RUNPATH = 1, 2, 5, 15, 29
_NO_CODE = ("__pycache__", "include", "tests")

LIST = _READ_DIR
READ = _EXECUTE | _READ_FILE | _READ_DIR
WRITE = (1 << 15) - 1


def _call(number: int, *arguments: bytes | int | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result = int(ctypes.CDLL(None, use_errno=True).syscall(ctypes.c_long(number), *words))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result


def abi_version() -> int:
    """0 where the kernel has no Landlock."""
    try:
        return _call(_CREATE_RULESET, None, 0, 1) if sys.platform == "linux" else 0
    except OSError:
        return 0


def restrict(rules: Iterable[tuple[Path, int]]) -> None:
    """Leave this thread, and all that it starts, only these rights beneath these paths."""
    # Versions 2 and 3 each added one right to the first thirteen.
    handled = (1 << (12 + min(abi_version(), 3))) - 1
    ruleset = _call(_CREATE_RULESET, struct.pack("=Q", handled), 8, 0)
    for path, rights in rules:
        try:
            target = os.open(path, os.O_PATH | os.O_CLOEXEC)
        except OSError:
            continue
        rights &= handled if path.is_dir() else handled & _FILE_RIGHTS
        _call(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, target), 0)
        os.close(target)
    ctypes.CDLL(None).prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    _call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def bubblewrap(readable: set[Path], writable: set[Path], closed: set[Path]) -> list[str]:
    """The start of a command that runs in a mount namespace. A closed path is left empty."""
    mounts = {path: ["--ro-bind-try", str(path)] for path in readable}
    mounts |= {path: ["--dev-bind-try", str(path)] for path in writable}
    for path in closed:
        if not path.is_symlink() and path.exists():
            mounts[path] = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
    words = ["bwrap", "--unshare-pid", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
    for path in sorted(mounts):
        above = next((at for at in path.parents if at in mounts), None)
        shown = path in readable and above in readable
        if not shown and not path.is_relative_to("/proc"):
            words += [*mounts[path], str(path)]
    return words


def library_folders(starts: set[Path], known: set[Path]) -> set[Path]:
    """The other folders from which these programs, and the packages in these folders, load code.

    Spack, Nix and EasyBuild put each library in a prefix of its own, and reach it by an RPATH or
    by a link. The loader's cache may name further prefixes.
    """
    found, pending, covered = set[Path](), list(starts), starts | known

    def add(folders: Iterable[Path]) -> None:
        for folder in folders:
            if covered.isdisjoint((folder, *folder.parents)) and folder.is_dir():
                covered.add(folder)
                found.add(folder)
                pending.append(folder)

    with suppress(OSError):
        cached = re.findall(rb"\0(/[^\0]+)/[^/\0]+\.so", Path("/etc/ld.so.cache").read_bytes())
        add(Path(os.fsdecode(name)).resolve() for name in set(cached))
    while pending:
        start = pending.pop()
        add(_run_path(start) if start.is_file() else _reached_from(start))
    return found


def _reached_from(folder: Path) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            is_library = entry.name.endswith(".so") or ".so." in entry.name
            if entry.is_symlink():
                target = Path(entry.path).resolve()
                packages = [above for above in target.parents if above.name.endswith("-packages")]
                if packages or is_library:
                    yield packages[0] if packages else target.parent
            if is_library:
                yield from _run_path(Path(entry.path))
            elif entry.is_dir(follow_symlinks=False) and entry.name not in _NO_CODE:
                yield from _reached_from(Path(entry.path))


def _run_path(file: Path) -> Iterator[Path]:
    """The RPATH and RUNPATH of a 64-bit, little-endian ELF file. Any other file has none."""
    with (
        suppress(OSError, ValueError, KeyError, StopIteration, struct.error),
        file.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        if data[:6] != b"\x7fELF\x02\x01":
            return
        start, size, count = struct.unpack_from("<32xQ14xHH", data)
        segments = [struct.unpack_from("<I4xQQ8xQ", data, start + i * size) for i in range(count)]
        _, offset, _, length = next(each for each in segments if each[0] == _PT_DYNAMIC)
        tags = dict(struct.iter_unpack("<qQ", data[offset : offset + length]))
        strings = next(
            offset + tags[_DT_STRTAB] - address
            for kind, offset, address, length in segments
            if kind == _PT_LOAD and address <= tags[_DT_STRTAB] < address + length
        )
        for at in (strings + tags[tag] for tag in (_DT_RPATH, _DT_RUNPATH) if tag in tags):
            text = os.fsdecode(data[at : data.find(b"\0", at)]).replace("${ORIGIN}", "$ORIGIN")
            names = text.replace("$ORIGIN", str(file.parent)).split(":")
            yield from (Path(name).resolve() for name in names if name.startswith("/"))
