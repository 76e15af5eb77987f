"""Plug-ins that hang, exit or crash, files that change under a job, and runs that are killed."""

import time
from contextlib import suppress

import psutil
import pytest
from pipeline.projects import job_of, learner, make_project, run_job, snakemake, start_job
from study.runs import half_written, started, wait_for

from unitmech.pipeline.preflight import plugin_faults

IMPATIENT = "from unitmech.pipeline.stages import supervisor; supervisor.PATIENCE = 0.1"
HELD = "while os.path.exists('hold'): time.sleep(0.02)"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("sys.exit(0)", "learner 'mine' raised SystemExit: 0 (mine.py, line 19)"),
        ("os._exit(0)", "learner 'mine' exited (0) before it had finished."),
        ("ctypes.string_at(0)", "learner 'mine' crashed (Segmentation fault"),
        ("input()", "learner 'mine' raised EOFError"),
    ],
)
def test_a_learner_that_ends_its_process_is_named(tmp_path, body, words):
    job = job_of("train", tmp_path, learners=learner(tmp_path, body))
    code, said = run_job(job)
    assert code and words in said.splitlines()[-1]
    assert not job.outputs["predictions"].exists()


def test_a_hang_is_named_while_it_lasts_and_ends_at_the_time_limit(tmp_path):
    holding_the_interpreter = "ctypes.PyDLL(None).sleep(1000)"
    learners = learner(tmp_path, holding_the_interpreter)
    code, said = run_job(job_of("train", tmp_path, {"time_limit": 2}, learners=learners), IMPATIENT)
    assert code and said.startswith("Still waiting for learner 'mine'")
    assert 'mine.py", line 19 in fit' in said
    assert "learner 'mine' passed the time limit of 2 s a cell" in said.splitlines()[-1]


@pytest.mark.parametrize(
    ("line", "words"),
    [("time.sleep(1000)", "learner 'mine' passed the time limit"), ("sys.exit()", "SystemExit")],
)
def test_a_plugin_that_hangs_or_exits_as_it_loads_is_named_before_any_job(tmp_path, line, words):
    (tmp_path / "mine.py").write_text(f"import sys, time\n{line}")
    learners = {"mine": {"use": "mine.py"}}
    project, design = make_project(tmp_path, {"time_limit": 2}, learners=learners, budget={})
    (fault,) = plugin_faults([design], project)
    assert words in str(fault)


@pytest.mark.parametrize("victim", ["snakemake", "the job"])
def test_no_worker_outlives_a_killed_run(tmp_path, victim):
    learners = learner(tmp_path, "subprocess.run(['sleep', '1000'])")
    job_of("generate", tmp_path, learners=learners)

    def sleeping():
        with suppress(psutil.NoSuchProcess):
            family = psutil.Process(run.pid).children(recursive=True)
            return family if any(each.name() == "sleep" for each in family) else None

    with started(tmp_path) as run:
        family = wait_for(sleeping, run)
        (run if victim == "snakemake" else family[0]).kill()
        for each in family:
            with suppress(psutil.NoSuchProcess):
                while each.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.05)


def test_an_edit_during_a_job_stops_it_even_if_it_was_undone(tmp_path):
    job = job_of("train", tmp_path, learners=learner(tmp_path, HELD))
    plugin, hold = tmp_path / "mine.py", tmp_path / "hold"
    hold.touch()
    process = start_job(job)
    wait_for(lambda: half_written(tmp_path), process)
    source = plugin.read_text()
    plugin.write_text(source.replace("zeros", "ones"))
    plugin.write_text(source)
    hold.unlink()
    said, _ = process.communicate()
    assert process.returncode and "mine.py was edited after this run began" in said
    assert not [*job.folder.iterdir()]


def table_project(root):
    rows = [f"{i},{i * i % 17},{i % 7 + i / 10}" for i in range(60)]
    (root / "mine.csv").write_text("\n".join(["a,b,y", *rows, ""]))
    world = {"use": "table", "path": "mine.csv", "target": "y"}
    return {"worlds": {"main": world}, "learners": learner(root, HELD)}


def test_a_table_saved_after_planning_is_not_cached_under_its_old_hash(tmp_path):
    job = job_of("generate", tmp_path, **table_project(tmp_path))
    with (tmp_path / "mine.csv").open("a") as table:
        table.write("1,2,3\n")
    code, said = run_job(job)
    assert code and "mine.csv was edited after this run began" in said
    assert not job.outputs["draws"].exists()


def test_a_table_saved_after_it_was_read_stops_the_run_before_the_ledger(tmp_path):
    job = job_of("generate", tmp_path, **table_project(tmp_path))
    table, hold, log = tmp_path / "mine.csv", tmp_path / "hold", tmp_path / "said.txt"
    original = table.read_text()
    hold.touch()
    with log.open("w") as output, started(tmp_path, output=output) as run:
        wait_for(lambda: half_written(tmp_path), run)
        table.write_text(original + "1,2,3\n")
        hold.unlink()
        assert run.wait()
    assert "study/trial stopped: mine.csv was edited after this run began" in log.read_text()
    assert not (tmp_path / "ledgers/study/runs").exists()

    table.write_text(original)
    code, said = snakemake(tmp_path, "--until", "ledger")
    assert code == 0 and "trained" not in said, said
    (record,) = tmp_path.glob("ledgers/study/runs/*/record.json")
    assert job.files[table] in record.read_text()
