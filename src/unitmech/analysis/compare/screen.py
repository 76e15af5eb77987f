"""Plans and runs the screen, through the same stages as any experiment."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from unitmech.analysis.compare.giveaways import find_giveaways
from unitmech.analysis.compare.methods import LONG_TABLE, protocol
from unitmech.evidence.measurements import Measurements
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.loading import resolve
from unitmech.pipeline.local import Progress, run_design
from unitmech.project import Project
from unitmech.tables.encoding import Encoder
from unitmech.worlds.base import Folders
from unitmech.worlds.table import TableWorld

MAX_VALUES = 60_000_000
"""Rows times encoded columns. One job on that many stays under 4 GB; more rows are sampled."""
_SHARED_VALUES = 20_000_000
"""Up to here, two jobs fit in that memory together."""


@dataclass(frozen=True)
class Screen:
    design: Design
    target: str
    notes: tuple[str, ...]
    """What was read, what was dropped, and what will be run."""
    warnings: tuple[str, ...]
    """Features that give the target away."""
    cores: int


def plan_screen(world: TableWorld, methods: Sequence[str] = ()) -> Screen:
    """Reads the table, so that any fault in it shows before a job starts."""
    problem = world.problem(Folders(Path(), Project(Path()).data))
    total = len(problem.target)
    sample = problem.features.sample(frac=world.split[0], random_state=0)
    width = max(1, len(Encoder.fit(sample).names))
    rows = min(total, world.max_rows or total, MAX_VALUES // width)
    settings = world.model_dump(mode="json") | {"max_rows": rows}
    raw = protocol(settings, rows, methods)
    design = resolve(raw, Path(), "compare", "screen", "development", "compare")
    drawn = f"{rows:,} rows" + (f" drawn from {total:,}" if rows < total else "")
    notes = [
        *problem.notes,
        f"Predicting {problem.target.name!r} from {problem.features.shape[1]:,} features, "
        f"on {len(design.seeds)} splits of {drawn}.",
    ]
    if rows > LONG_TABLE and not methods:
        notes.append(
            f"Over {LONG_TABLE:,} rows, the slower methods are left out, unit_regressor among "
            f"them. Name them with --method, or use --max-rows {LONG_TABLE}."
        )
    warnings = tuple(find_giveaways(problem))
    cores = 1 if rows * width > _SHARED_VALUES else 2
    return Screen(design, str(problem.target.name), tuple(notes), warnings, cores)


def run_screen(screen: Screen, progress: Progress = lambda cells: None) -> Measurements:
    """Nothing is recorded, and no file is left behind."""
    with TemporaryDirectory(prefix="unitmech-") as folder:
        project = Project(Path.cwd())
        return run_design(screen.design, project, Path(folder), screen.cores, progress).measurements
