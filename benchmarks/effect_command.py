"""The wall time of `unitmech effect` on 1,000 rows: the least of three runs."""

import samples
from table_commands import EFFECT, treated
from timing import UNITMECH, command, header, row, scratch

if __name__ == "__main__":
    header("Treatment", "Seconds", "Peak GB")
    for name, sample in (("Two arms", samples.binary), ("A dose", samples.dose)):
        with scratch() as folder:
            treated(sample(1000)).to_csv(folder / "table.csv", index=False)
            row(name, min(command([*UNITMECH, *EFFECT, "--overwrite"], folder) for _ in range(3)))
