"""From names such as `paper`, `paper/experiment` or `paper/experiment/tier` to designs."""

import sys
from collections.abc import Sequence

from unitmech.errors import InputError, suggest
from unitmech.evidence.ledger.lock import lock_path
from unitmech.evidence.protocol.design import Design, Tier
from unitmech.evidence.protocol.loading import list_experiments, list_papers, load_design, tiers_of
from unitmech.project import Project


def select(project: Project, names: Sequence[str], smoke: bool) -> list[Design]:
    """No names mean every paper. Without a tier, an experiment runs at the highest that it may."""
    papers, experiments = list_papers(project), list_experiments(project)
    runs: dict[tuple[str, str, Tier], None] = {}
    for name in names or papers:
        parts = tuple(name.strip().split("/", 2))
        found = [pair for pair in experiments if pair[: len(parts)] == parts[:2]]
        if not found and name not in papers:
            known = [*papers, *map("/".join, experiments)]
            raise InputError(f"there is no paper or experiment {name!r}. {suggest(name, known)}")
        for pair in found:
            runs[*pair, _tier(project, *pair, "smoke" if smoke else "".join(parts[2:]))] = None
    return [load_design(project, *run) for run in runs]


def _tier(project: Project, paper: str, experiment: str, asked: str) -> Tier:
    tiers = tiers_of(project, paper, experiment)
    if asked:
        if asked not in tiers:
            raise InputError(f"{paper}/{experiment} has no tier {asked!r}. {suggest(asked, tiers)}")
        return tiers[tiers.index(asked)]
    frozen = lock_path(project, paper, experiment).exists()
    if tiers[-2:] == ["development", "confirmatory"] and not frozen:
        print(f"{paper}/{experiment} is not frozen, so its development tier runs.", file=sys.stderr)
        return "development"
    return tiers[-1]
