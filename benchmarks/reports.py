"""`unitmech report` on a fresh clone of this repository, then with nothing changed."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import ROOT, command, header, row

REPORT = (sys.executable, "-m", "unitmech", "report")


def main() -> None:
    header("Report", "Pages", "PDF figures", "Seconds", "Peak GB", "Target, seconds")
    with TemporaryDirectory() as folder:
        clone = Path(folder, "clone")
        command(["git", "clone", "--quiet", ROOT, clone])
        for name, target in (("Fresh clone", 30), ("Nothing changed", "")):
            cost = command(REPORT, clone)
            counts = (len([*clone.glob(f"results/report/**/*.{kind}")]) for kind in ("html", "pdf"))
            row(name, *counts, *cost, target)


if __name__ == "__main__":
    main()
