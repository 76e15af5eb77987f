"""Shared by the benchmarks: timers, a fresh clone and Markdown rows."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

import psutil

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parent
SNAKEMAKE = sys.executable, "-m", "snakemake"
UNITMECH = sys.executable, "-m", "unitmech"


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of the resident memory of all its processes together."""
    output: str


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The least wall time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def command(arguments: Sequence[object], cwd: Path = ROOT, refusal: str = "") -> Cost:
    """Runs a command, which must succeed, or else fail with `refusal` in its message."""
    words, done, start = [*map(str, arguments)], Event(), time.perf_counter()
    process = psutil.Popen(
        words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    with ThreadPoolExecutor() as pool:
        peak = pool.submit(_peak, process, done)
        try:
            output, _ = process.communicate()
        finally:
            done.set()
        taken = time.perf_counter() - start
    if bool(process.returncode) != bool(refusal) or refusal not in output:
        sys.exit(f"{' '.join(words)} did not end as it should:\n{output[-4000:]}")
    return Cost(taken, peak.result() / 1e9, output)


def _peak(process: psutil.Process, done: Event) -> int:
    """Samples often at first, for short commands, and then too seldom to slow a long one."""
    peak, pause = 0, 0.01
    while not done.wait(pause):
        with suppress(psutil.Error):
            family = process, *process.children(recursive=True)
            peak = max(peak, sum(each.memory_info().rss for each in family))
        pause = min(1.1 * pause, 0.25)
    return peak


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def fresh_clone() -> Iterator[Path]:
    """The last commit's protocols and ledgers, with no results. The installed code runs them."""
    with scratch() as folder:
        command(["git", "clone", "--quiet", ROOT, folder / "clone"])
        yield folder / "clone"


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    """A cost fills two cells: its seconds and its gigabytes."""
    flat = [part for cell in cells for part in (cell[:2] if isinstance(cell, Cost) else [cell])]
    print(f"| {' | '.join(map(_text, flat))} |", flush=True)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell < 100:
        return f"{cell:.3g}"
    return f"{cell:,.0f}" if isinstance(cell, int | float) else str(cell)
