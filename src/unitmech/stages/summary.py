"""The end of every target: each verdict in plain words."""

import argparse
import sys
from pathlib import Path

from unitmech.errors import InputError
from unitmech.evidence.recording import Outcome, refresh_views
from unitmech.evidence.wording import describe
from unitmech.project import Project
from unitmech.schema import read_result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("receipts", nargs="*", type=Path)
    parser.add_argument("--skipped", nargs="*", default=[])
    arguments = parser.parse_args()
    refresh_views(Project.open())
    outcomes = [describe(read_result(Outcome, receipt)) for receipt in arguments.receipts]
    print("", "\n\n".join([*outcomes, *arguments.skipped]) or "Nothing to run.", "", sep="\n")


if __name__ == "__main__":
    try:
        main()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
