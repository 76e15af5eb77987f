"""`make bench`: every benchmark in turn, or the ones named. Keep the machine otherwise idle."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    "training", "workflow", "planning", "scaling", "ledgers", "scores", "reading", "table_commands",
    "gates", "estimators", "regressor", "table_study", "programme",
    "coverage_of_effects", "panels", "panel_speed",
)  # fmt: skip

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {min(unknown)!r}. Choose from: {', '.join(BENCHMARKS)}.")
    failed = []
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n## {name}", flush=True)
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
    sys.exit(f"These benchmarks failed: {', '.join(failed)}" if failed else 0)
