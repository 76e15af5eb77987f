"""The README's findings and its figure, which the ledgers decide."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from unitmech.errors import InputError
from unitmech.evidence.ledger.claims import ClaimStatus
from unitmech.evidence.ledger.ledger import Run
from unitmech.files import digest, sha256, write_text
from unitmech.project import Project
from unitmech.report.blocks import Figure
from unitmech.report.charts import Chart
from unitmech.report.pages import claim_badge, claim_counts, explanation
from unitmech.report.sections.errors import errors
from unitmech.report.sections.gates import gates
from unitmech.report.summary import PaperEvidence, read_papers

START, END = "<!-- verdicts:start -->", "<!-- verdicts:end -->"
FIGURE = "docs/figures/headline.svg"
_FIX = "Run `unitmech report --readme`."


def refresh_readme(project: Project) -> list[Path]:
    """Rewrites only what is stale, so another version of matplotlib changes no file."""
    papers = read_papers(project)
    path, figure = project.root / "README.md", project.root / FIGURE
    before, _, after = _split(path)
    headline = _headline(project, papers)
    if headline and not _holds(figure, *headline):
        from unitmech.report.drawing import side_by_side

        picture = side_by_side(_charts(*headline), headline[0].caveat(headline[1]))
        write_text(figure, picture + _seal(picture, *headline))
    write_text(path, before + _block(project, papers, headline) + after)
    return [path, figure] if headline else [path]


def stale_readme(project: Project) -> list[str]:
    papers, problems = read_papers(project), []
    headline = _headline(project, papers)
    if _split(project.root / "README.md")[1] != _block(project, papers, headline):
        problems.append(f"The verdicts in README.md differ from the ledgers. {_FIX}")
    if headline and not _holds(project.root / FIGURE, *headline):
        problems.append(f"{FIGURE} differs from the ledgers. {_FIX}")
    return problems


def _split(path: Path) -> tuple[str, str, str]:
    text = path.read_bytes().decode(errors="replace") if path.is_file() else ""
    found = re.fullmatch(f"(.*?{START})(.*?)({END}.*)", text, flags=re.S)
    if found is None or "\N{REPLACEMENT CHARACTER}" in text:
        raise InputError(f"{path} must be UTF-8 text with the lines {START} and {END}. Add them.")
    return found[1], found[2], found[3]


def _headline(
    project: Project, papers: Sequence[PaperEvidence]
) -> tuple[PaperEvidence, Run] | None:
    """The run of the main job's first experiment, or else the first run that has a chart."""
    runs = [(e, run) for e in papers for run in map(e.main_run, e.titles) if run]
    first = "/".join("".join(project.config.default[:1]).split("/")[:2])
    runs.sort(key=lambda pair: pair[1].record.design.name != first)
    return next((pair for pair in runs if _charts(*pair)), None)


def _charts(evidence: PaperEvidence, run: Run) -> list[Chart]:
    """The first chart of the errors, and the first of the gates."""
    sections = errors(evidence.summary(run)), gates(evidence, run)
    figures = ([b for b in section.flattened() if isinstance(b, Figure)] for section in sections)
    charts = [own[0].charts[0] for own in figures if own]
    # Apart from its neighbour on the page, a chart has no scale to share.
    return [replace(chart, y=replace(chart.y, covers=())) for chart in charts]


def _seal(picture: str, evidence: PaperEvidence, run: Run) -> str:
    """Ties the picture's bytes to the numbers that it draws, whichever matplotlib drew it."""
    series = [[asdict(each) for each in chart.series] for chart in _charts(evidence, run)]
    numbers = re.sub(r"-?\d+\.\d+(e[-+]?\d+)?", lambda n: f"{float(n[0]):.6g}", repr(series))
    drawn = sha256(picture)
    return f"<!-- {digest([run.id, evidence.caveat(run), numbers, drawn])} -->\n"


def _holds(figure: Path, evidence: PaperEvidence, run: Run) -> bool:
    text = figure.read_bytes().decode(errors="replace") if figure.is_file() else ""
    picture, mark, seal = text.rpartition("<!-- ")
    return mark + seal == _seal(picture, evidence, run)


def _block(
    project: Project, papers: Sequence[PaperEvidence], headline: tuple[PaperEvidence, Run] | None
) -> str:
    paragraphs = []
    if headline:
        evidence, run = headline
        name, title = run.record.design.name, evidence.titles[run.record.experiment]
        paragraphs += [f"![Errors and gate of {name}]({FIGURE})", f"*{_text(f'{name}: {title}')}*"]
    paragraphs += [_finding(*pair) for pair in _central_claims(project, papers)]
    paragraphs.append(_text(f"In all, the project has {' '.join(claim_counts(papers))}"))
    return "\n" + "\n\n".join(paragraphs) + "\n\n"


def _central_claims(
    project: Project, papers: Sequence[PaperEvidence]
) -> list[tuple[PaperEvidence, ClaimStatus]]:
    """Of the main job's papers. Where none of their claims is marked central, all are."""
    main = {target.split("/")[0] for target in project.config.default}
    shown = [evidence for evidence in papers if evidence.name in main or not main]
    central = [(e, e.claims[claim.id]) for e in shown for claim in e.paper.claims if claim.central]
    return central or [(e, claim) for e in shown for claim in e.claims.values()]


def _finding(evidence: PaperEvidence, claim: ClaimStatus) -> str:
    badge = claim_badge(claim)
    notes = [
        *badge.notes,
        *(["fresh data"] if claim.evidence and not claim.previously_seen else []),
    ]
    lead = f"**{badge.text.capitalize()}**" + (f" ({', '.join(notes)})" if notes else "")
    lines = [claim.statement or claim.id, *explanation(evidence, claim)]
    return f"- {lead}: " + "\\\n  ".join(map(_text, lines))


def _text(text: str) -> str:
    """Markdown reads a character reference as text. An underscore inside a word is plain too."""
    signs = r"[\\`*\[\]<>&|~$]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(signs, lambda sign: f"&#{ord(sign[0])};", " ".join(text.split()))
