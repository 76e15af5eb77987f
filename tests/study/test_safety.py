import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, suppress

import pytest
from evidence.studies import ledgers
from pipeline.projects import SNAKEMAKE, snakemake
from study.runs import finished, half_written, small_project, started, wait_for

from unitmech.pipeline.stages import tickets


@pytest.fixture(scope="module")
def untroubled(tmp_path_factory):
    root = small_project(tmp_path_factory.mktemp("untroubled"))
    code, output = snakemake(root)
    assert code == 0, output
    return root, output


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_a_run_ends_on_its_outcome_without_snakemakes_chatter(untroubled):
    _, output = untroubled
    assert output.strip().splitlines()[-1].strip().startswith("Recorded in ledgers/study/runs/")
    assert "Select jobs" not in output


def test_one_trouble_after_another_loses_nothing_and_names_each_cause(tmp_path, untroubled):
    root = small_project(tmp_path / "a study")

    (root / "hold-mine").touch()
    with started(root) as first:
        wait_for(lambda: half_written(root), first)
        code, output = snakemake(root)
        assert code != 0
        assert "another run is using this project" in output
        assert first.poll() is None
        assert half_written(root)
    (root / "hold-mine").unlink()
    kept = finished(root)
    assert len(kept) == 4

    (root / "raise-mine").touch()
    code, output = snakemake(root)
    assert code != 0
    cause, log = output.strip().splitlines()[-2:]
    assert "study/trial stopped: learner 'mine' raised RuntimeError: the solver gave up" in cause
    assert "mine.py, line 24" in cause
    assert "Traceback" in (root / log.split()[-1]).read_text()
    assert "Traceback" not in output
    assert not half_written(root)
    assert not (root / "ledgers/study/runs").exists()
    (root / "raise-mine").unlink()

    # A limit on file size needs no root, and fails a write as a full disk does.
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    code, output = snakemake(root, preexec_fn=limit)
    assert code != 0
    assert "the disk is full" in output.strip().splitlines()[-2]
    assert finished(root) == kept

    (rows,) = root.glob("results/corrupt/*/rows.zip")
    flip_a_byte(rows)
    code, output = snakemake(root)
    assert code == 0, output
    assert f"{rows.relative_to(root)} was damaged" in output
    assert ledgers(root) == ledgers(untroubled[0])
    assert all(finished(root)[mark] == kept[mark] for mark in kept if "seal" in mark.parts)


@pytest.mark.slow
def test_damage_that_still_parses_never_reaches_a_ledger(tmp_path, untroubled):
    root = shutil.copytree(untroubled[0], tmp_path / "copy")
    shutil.rmtree(root / "ledgers")
    (scores,), (judged,) = (
        root.glob("results/*/*/scores.json"),
        root.glob("results/*/*/judged.json"),
    )
    for path in (scores, judged):
        path.write_text(path.read_text().replace('"mae":', '"mae":1'))
    for ticket in root.glob("results/tickets/*"):
        ticket.write_text("{")
    code, output = snakemake(root)
    assert code == 0, output
    assert output.count("was damaged") == 2
    assert "trained" not in output
    assert ledgers(root) == ledgers(untroubled[0])
    assert tickets.condition(scores) == "sound"


@pytest.mark.slow
def test_a_failing_experiment_and_a_missing_library_stop_no_other(tmp_path):
    root = small_project(tmp_path)
    protocol = (root / "config/papers/study/trial.yaml").read_text()
    failing = protocol.replace("name: mine", "name: other")
    missing = protocol.replace("mine.py", "no_such_library.Regressor")
    (root / "config/papers/study/failing.yaml").write_text(failing)
    (root / "config/papers/study/missing.yaml").write_text(missing)
    (root / "raise-other").touch()
    code, output = snakemake(root, "--cores", "1")
    assert code != 0
    recorded, skipped, failed = (
        output.rindex(words)
        for words in ("Recorded in", "study/missing was not run", "study/failing stopped")
    )
    assert recorded < skipped < failed


def killed_at_random(root, rng, whole_group, groups):
    """Whether a run was killed before it ended. The moment is a random wait after a random step."""

    def steps():
        return len([*root.glob("results/logs/*")])

    step = steps() + rng.choice([0, 1, 2, 4])
    run = groups.enter_context(started(root))
    while run.poll() is None and steps() < step:
        time.sleep(0.02)
    with suppress(subprocess.TimeoutExpired):
        assert run.wait(rng.uniform(0, 1.5)) == 0
        return False
    (os.killpg if whole_group else os.kill)(run.pid, signal.SIGKILL)
    run.wait()
    return True


@pytest.mark.slow
@pytest.mark.parametrize("whole_group", [True, False], ids=["with its jobs", "Snakemake alone"])
def test_twenty_kills_at_random_moments_change_no_ledger(tmp_path, whole_group):
    def project(name):
        learners = {"mine": {"use": "mine.py", "name": "mine"}, "network": {"use": "direct"}}
        root = small_project(tmp_path / name, learners=learners, budget={"epochs": 3})
        (root / "config/config.yaml").write_text("cells_per_job: 4")
        return root

    reference, rng, kills = project("reference"), random.Random(whole_group), 0
    assert snakemake(reference)[0] == 0
    while kills < 20:
        root, kept = project(f"after {kills} kills"), {}
        with ExitStack() as groups:
            while kills < 20 and killed_at_random(root, rng, whole_group, groups):
                kills += 1
                # A job that is just ending may finish after the next run has planned it again.
                kept = finished(root) | kept
            code, output = snakemake(root)
        assert code == 0, output
        assert ledgers(root) == ledgers(reference)
        assert kept.items() <= finished(root).items() or not whole_group
        assert not [*root.glob("ledgers/**/*.partial")]


FILLINGS = {
    "from the start": "cat /dev/zero > filler; run",
    "by a job": "head -c 150k /dev/zero > spare; cat /dev/zero > filler; rm spare; run",
    "during training": """
        touch hold-mine; run &
        until compgen -G 'results/train/*/.*.partial'; do sleep 0.1; done
        cat /dev/zero > filler; rm hold-mine; wait
    """,
}


@pytest.mark.slow
@pytest.mark.parametrize("filled", FILLINGS)
def test_a_full_disk_is_named_and_the_run_resumes(tmp_path, untroubled, filled):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this system gives users no mount namespace")
    small_project(tmp_path / "source")
    script = f"""
        snakemake=("$@"); run() {{ "${{snakemake[@]}}" > ../full.txt 2>&1; }}
        mkdir disk && mount -t tmpfs -o size=8m tmpfs disk && cp -r source/. disk && cd disk || exit
        {FILLINGS[filled]}
        rm filler && "$@" && cp -r ledgers ..
    """
    command = ["unshare", "-rm", "bash", "-c", script, "bash", *SNAKEMAKE]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    said = (tmp_path / "full.txt").read_text()
    assert "the disk is full" in "".join(said.splitlines()[-3:]), said
    assert "Traceback" not in said
    assert ledgers(tmp_path) == ledgers(untroubled[0])
