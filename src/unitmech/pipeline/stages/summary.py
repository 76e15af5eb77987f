"""The end of every target: each verdict in plain words, then what did not run."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from unitmech.evidence.ledger.outcome import Outcome
from unitmech.evidence.ledger.views import refresh_views
from unitmech.evidence.wording import describe
from unitmech.pipeline.stages.supervisor import exiting_plainly
from unitmech.project import Project
from unitmech.schema import read_result


def print_verdicts(receipts: Iterable[Path], skipped: Iterable[str], errors: Iterable[str]) -> None:
    """Exits with status 1 if there are errors."""
    outcomes = [describe(read_result(Outcome, receipt)) for receipt in receipts]
    problems = [f"error: {error}" for error in errors]
    if paragraphs := [*outcomes, *skipped] or ([] if problems else ["Nothing to run."]):
        print("", "\n\n".join(paragraphs), sep="\n", flush=True)
    if problems:
        sys.exit("\n" + "\n\n".join(problems))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--receipts", nargs="*", type=Path, default=[])
    parser.add_argument("--skipped", action="append", default=[])
    arguments = parser.parse_args()
    refresh_views(Project.open())
    print_verdicts(arguments.receipts, arguments.skipped, [])


if __name__ == "__main__":
    with exiting_plainly():
        main()
