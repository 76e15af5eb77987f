"""`make bench`: every benchmark in turn, or the ones named. Keep the machine otherwise idle."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
# Shared code, and the benchmark that needs a GPU.
BY_NAME_ONLY = {"run", "timing", "plain_models", "one_cell", "gpu"}

if __name__ == "__main__":
    names = sys.argv[1:] or sorted({path.stem for path in FOLDER.glob("*.py")} - BY_NAME_ONLY)
    failed = []
    for name in names:
        print(f"\n## {name}", flush=True)
        if subprocess.run([sys.executable, FOLDER / f"{name}.py"]).returncode:
            failed.append(name)
    sys.exit(f"These benchmarks failed: {', '.join(failed)}" if failed else 0)
