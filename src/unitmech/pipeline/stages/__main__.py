"""`python -P -m unitmech.pipeline.stages STAGE` runs one job, on the paths that Snakemake gives."""

import argparse
import gc
import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from unitmech.code import installed_versions
from unitmech.errors import DamagedError, InputError
from unitmech.files import file_digest, write_text
from unitmech.pipeline.stages import firewall
from unitmech.pipeline.stages.supervisor import (
    FirewallError,
    exiting_plainly,
    serve,
    supervise,
)
from unitmech.pipeline.stages.tickets import (
    STAGE_OUTPUTS,
    Ticket,
    TrainTicket,
    condition,
    read_ticket,
)

# One thread a job gives the same bits whatever the number of cores.
_THREADS = "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=STAGE_OUTPUTS)
    parser.add_argument("--ticket", type=Path, required=True)
    parser.add_argument("--parent", type=int, default=os.getppid())
    parser.add_argument("--inside", type=int, help="In a mount namespace, the supervisor's pipe.")
    for name in ("canary", *(name for names in STAGE_OUTPUTS.values() for name in names)):
        parser.add_argument(f"--{name}", type=Path, nargs="+")
    given = vars(parser.parse_args())
    os.environ.update(dict.fromkeys(_THREADS, "1"))
    # Full collections would take a sixth of the time that imports do.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    ticket = read_ticket(given["stage"], given["ticket"])
    if given["inside"] is None:
        run_job(_placed(ticket, given).anchored(), given["parent"])
    else:
        serve(partial(_in_namespace, ticket, given["ticket"].parent), given["inside"])


def _placed(ticket: Ticket, given: dict[str, list[Path]]) -> Ticket:
    """With Snakemake's paths, which are a storage plug-in's copies if there is one."""
    if ticket.stage == "gate":
        inputs = dict(zip(ticket.inputs, given["scores"], strict=True))
    else:
        inputs = {name: given[name][0] for name in ticket.inputs}
    for name, stored in ticket.inputs.items():
        # An archive checks each member as it is read. Damaged JSON can still parse.
        if stored.suffix == ".json" and condition(stored, inputs[name]) == "damaged":
            raise DamagedError(stored)
    placed = {name: given[name][0] for name in STAGE_OUTPUTS[ticket.stage]}
    canary = {"canary": given["canary"][0]} if ticket.stage == "train" else {}
    return ticket.model_copy(update={"inputs": inputs, "placed": placed, **canary})


def run_job(ticket: Ticket, parent: int) -> None:
    seconds = 0.0
    if isinstance(ticket, TrainTicket) and ticket.reuse:
        ticket, seconds = _reusing(ticket)
    for output in ticket.outputs.values():
        output.parent.mkdir(parents=True, exist_ok=True)
    with _unchanged(ticket), tempfile.TemporaryDirectory(prefix="unitmech-") as scratch:
        if ticket.stage in firewall.REFUSALS:
            _run_confined(ticket, Path(scratch).resolve(), parent)
        else:
            supervise(partial(_run, ticket, "process"), ticket.time_limit, parent)
    ticket.mark_finished(seconds + sum(os.times()[:4]))


def _reusing(ticket: TrainTicket) -> tuple[TrainTicket, float]:
    """With the fits that finished jobs on the same rows hold, and about what those cost."""
    copied, seconds = dict[str, Path](), 0.0
    for folder in ticket.folder.parent.glob(f"{ticket.key.rpartition('-')[0]}-*"):
        other = ticket.model_copy(update={"key": folder.name, "placed": {}})
        path = other.outputs["predictions"]
        with suppress(OSError, ValueError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            held = {name.split(".")[0] for name in archive.namelist() if ".job." in name}
            found = {name for name, fit in ticket.fits.items() if fit in held} - set(copied)
            if found and other.key != ticket.key and condition(path) == "sound":
                seconds += float(other.cost.read_text()) * len(found) / len(held)
                copied |= dict.fromkeys(sorted(found), path)
    return ticket.model_copy(update={"copied": copied}), seconds


@contextmanager
def _unchanged(ticket: Ticket) -> Iterator[None]:
    """Outputs stay only if each file and library was as planned, from before the job to after."""
    stamps = {path: _stamp(path) for path in ticket.files}
    for path, planned in ticket.files.items():
        if stamps[path] is None or file_digest(path) != planned:
            raise _edited(path)
    for error in _upgrades(ticket):
        raise error
    try:
        yield
    finally:
        # A job that failed may have failed for this reason.
        edits = [_edited(path) for path, stamp in stamps.items() if _stamp(path) != stamp]
        for error in (*edits, *_upgrades(ticket)):
            for output in ticket.outputs.values():
                output.unlink(missing_ok=True)
            raise error


def _upgrades(ticket: Ticket) -> list[InputError]:
    now = installed_versions(ticket.versions)
    return [
        InputError(f"{name} was {old} when this run began, and has changed since. Run again.")
        for name, old in ticket.versions.items()
        if now.get(name) != old
    ]


def _stamp(path: Path) -> tuple[int, ...] | None:
    """The time of the last change of status shows even an edit that was undone."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


def _edited(path: Path) -> InputError:
    return InputError(f"{os.path.relpath(path)} was edited after this run began. Run again.")


def _run_confined(ticket: Ticket, scratch: Path, parent: int) -> None:
    """At the strongest level of the firewall that proves itself here."""
    levels, policy = firewall.levels(ticket), firewall.policy_of(ticket, scratch)
    for level in levels:
        try:
            supervise(partial(_enter, ticket, level, policy), ticket.time_limit, parent)
            return
        except FirewallError as error:
            if level == levels[-1]:
                raise InputError(f"{error} The job did not run.") from None
            print(f"warning: {error} The job goes on at a weaker level.", flush=True)


def _enter(ticket: Ticket, level: str, policy: firewall.Policy) -> None:
    # Libraries look for caches and temporary folders.
    tempfile.tempdir = scratch = str(policy.scratch)
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TMP", "TEMP", "TEMPDIR"), scratch))
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"
    if level == "namespace":
        write_text(policy.scratch / "ticket.json", ticket.model_dump_json())
        write_text(policy.scratch / "policy.json", policy.model_dump_json())
        again = "-P", "-m", __package__, ticket.stage, "--ticket", f"{scratch}/ticket.json"
        firewall.enter_namespace(policy, [sys.executable, *again, "--inside"])
    _run_inside(ticket, level, policy)


def _in_namespace(ticket: Ticket, scratch: Path) -> None:
    policy = firewall.Policy.model_validate_json((scratch / "policy.json").read_bytes())
    _run_inside(ticket, "namespace", policy)


def _run_inside(ticket: Ticket, level: str, policy: firewall.Policy) -> None:
    # Before numpy and torch load: a thread or a handle from earlier would escape it.
    firewall.raise_firewall(ticket, level, policy)
    with firewall.explaining_denials(ticket.stage, level):
        _run(ticket, level)


def _run(ticket: Ticket, level: str) -> None:
    os.chdir(ticket.root)
    stage = import_module(f"unitmech.pipeline.stages.{ticket.stage}")
    stage.run(*((ticket, level) if ticket.stage == "train" else (ticket,)))


if __name__ == "__main__":
    try:
        with exiting_plainly():
            main()
    except KeyboardInterrupt:
        sys.exit("error: it was interrupted. Run again: finished jobs are kept.")
