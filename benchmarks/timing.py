"""Shared by the benchmarks: timers and Markdown rows."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The least wall time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def command(arguments: Sequence[object], cwd: Path = ROOT) -> tuple[float, float]:
    """Wall seconds of a command, and the peak gigabytes of its largest process."""
    start = time.perf_counter()
    words = [str(word) for word in arguments]
    process = subprocess.Popen(words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = process.stdout.read() if process.stdout else b""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(words)} failed:\n{output.decode()[-2000:]}")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
