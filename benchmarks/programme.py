"""`snakemake all` in a fresh clone. It needs the `peers` extra and `unitmech data`."""

import os
import re
import sys

from timing import ROOT, SNAKEMAKE, command, fresh_clone, header, row

from unitmech.project import Project

if __name__ == "__main__":
    os.environ["UNITMECH_DATA"] = str(Project.open(ROOT).data)
    with fresh_clone() as clone:
        cold, unchanged = (command([*SNAKEMAKE, "all"], clone) for _ in range(2))
    (ROOT / "results" / "programme.log").write_text(cold.output)
    sizes = re.findall(r"^Running \S+: ([\d,]+) cell", cold.output, re.MULTILINE)
    agreed = cold.output.count("This reproduction AGREES")
    header("`snakemake all`", "Seconds", "Peak GB", "Experiments", "Cells", "Agree")
    row("Cold", cold, len(sizes), sum(int(size.replace(",", "")) for size in sizes), agreed)
    row("With nothing changed", unchanged, "", "", "")
    print("\nDisagree:", *re.findall(r"DISAGREES with run ([\w-]+)", cold.output) or ["none"])
    if skipped := re.findall(r"^.* was not run: .*$", cold.output, re.MULTILINE):
        sys.exit("\n".join(skipped))
