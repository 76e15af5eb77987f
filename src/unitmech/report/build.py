"""Writes the parts of the report that are out of date."""

import gc
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context, parent_process
from pathlib import Path
from threading import Thread

from filelock import FileLock

from unitmech.errors import InputError
from unitmech.files import sha256
from unitmech.project import Project
from unitmech.report.blocks import Page
from unitmech.report.html import render
from unitmech.report.latex import claims_table, exhibits, macros, sample, tabular
from unitmech.report.manifest import (
    Built,
    Manifest,
    Part,
    default_folder,
    list_parts,
    report_digest,
)
from unitmech.report.pages import experiment_page, index_page, paper_page
from unitmech.report.summary import PaperEvidence, read_papers

_PARTS_PER_WORKER, _MOST_WORKERS = 6, 8
_NOTICE = "% Written by `unitmech report` from the ledgers. Do not edit.\n"
# These tables mix runs, and label each one's tier themselves.
_SELF_LABELLED = ("attempts", "published")


def build_report(project: Project, folder: Path | None = None) -> list[str]:
    """Gives the parts that it wrote. It removes only files that an earlier report made."""
    target = folder or default_folder(project)
    project.results.mkdir(parents=True, exist_ok=True)
    with FileLock(project.results / "report.lock"):
        papers, old = read_papers(project), Manifest.read(target)
        if old is None:
            if folder and folder.exists() and any(folder.iterdir()):
                raise InputError(f"{folder} holds other files. Name an empty or a new folder.")
            # Should this build be cut short, the manifest marks the folder as a report's.
            (old := Manifest(parts={})).write(target)
        parts = list_parts(papers)
        due = [part for part in parts if not _is_current(part, old, target)]
        written = [part.folder for part in due]
        built = old.parts | dict(zip(written, _built(papers, due, target), strict=True))
        new = Manifest(parts={part.folder: built[part.folder] for part in parts})
        _remove(target, old.files() - new.files())
        new.write(target)
    return written


def _is_current(part: Part, manifest: Manifest, folder: Path) -> bool:
    built = manifest.parts.get(part.folder)
    if built is None or (built.inputs, built.code) != (part.inputs, report_digest()):
        return False
    return not built.altered(folder)


def _built(papers: Sequence[PaperEvidence], due: Sequence[Part], folder: Path) -> Iterator[Built]:
    workers = _workers(len(due))
    if workers < 2:
        yield from (_write(papers, part, folder) for part in due)
        return
    with ProcessPoolExecutor(workers, get_context("spawn"), _keep, (papers,)) as pool:
        yield from pool.map(_write_kept, due, [folder] * len(due))


def _workers(parts: int) -> int:
    return min(_MOST_WORKERS, os.cpu_count() or 1, parts // _PARTS_PER_WORKER)


_kept: list[PaperEvidence] = []


def _keep(papers: Sequence[PaperEvidence]) -> None:
    """A worker gets the papers once, and so reads each run's cells once."""
    _kept[:] = papers
    # At the usual threshold, the collector takes a tenth of the drawing time.
    gc.freeze()
    gc.set_threshold(50_000)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would wait for ever for a parent that was killed."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _write_kept(part: Part, folder: Path) -> Built:
    return _write(_kept, part, folder)


def _write(papers: Sequence[PaperEvidence], part: Part, folder: Path) -> Built:
    digests = {}
    (folder / part.folder).mkdir(parents=True, exist_ok=True)
    for name, content in _contents(papers, part.folder).items():
        path = Path(part.folder, name)
        # A file that is cut short fails its digest, and is written again.
        (folder / path).write_bytes(content)
        digests[path.as_posix()] = sha256(content)
    return Built(inputs=part.inputs, code=report_digest(), files=digests)


def _remove(folder: Path, names: set[str]) -> None:
    inside = folder.resolve()
    for path in ((folder / name).resolve() for name in sorted(names)):
        if path.is_relative_to(inside):
            path.unlink(missing_ok=True)
            for parent in path.relative_to(inside).parents[:-1]:
                with suppress(OSError):
                    (inside / parent).rmdir()


def _contents(papers: Sequence[PaperEvidence], folder: str) -> dict[str, bytes]:
    """Each file by its name, with the page first."""
    if not folder:
        return _files(index_page(papers), {})
    name, _, experiment = folder.partition("/")
    evidence = next(evidence for evidence in papers if evidence.name == name)
    if not experiment:
        claims = tabular(claims_table(evidence))
        latex = {"macros": macros(evidence), "claims": claims, "sample": sample(evidence)}
        return _files(paper_page(evidence), latex)
    page, run = experiment_page(evidence, experiment), evidence.main_run(experiment)
    caveat = evidence.caveat(run) if run else ""
    notes = {caveat: f"{caveat.capitalize()} run: it supports no claim."} if caveat else {}
    if run and run.record.design.is_imported:
        notes["imported"] = "Imported scores."
    stamp, note = ", ".join(notes), " ".join(notes.values())
    return _files(page, {"exhibits": exhibits(experiment, page)}, stamp, note)


def _files(page: Page, latex: dict[str, str], stamp: str = "", note: str = "") -> dict[str, bytes]:
    """`stamp` goes on each figure, and `note` under each table."""
    drawn, figures = {}, {}
    for chart in page.charts():
        from unitmech.report.drawing import inline_and_pdf  # Not every page needs matplotlib.

        drawn[chart.name], figures[f"{chart.name}.pdf"] = inline_and_pdf(chart, stamp)
    tables = {
        table.name: tabular(table, "" if table.name.startswith(_SELF_LABELLED) else note)
        for table in page.named_tables()
    }
    texts = {f"{name}.tex": (_NOTICE + text).encode() for name, text in (latex | tables).items()}
    return {"index.html": render(page, drawn).encode(), **page.attachments, **texts, **figures}
