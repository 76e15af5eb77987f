import shutil
import sys

import numpy as np
import pytest
from pipeline.projects import job_of, make_project, run_job, snakemake, trained
from pipeline.test_firewall import STRONG

from unitmech.code import code_digest, own_files
from unitmech.errors import InputError, UnavailableError
from unitmech.laws import Categorical
from unitmech.learners.command import Command
from unitmech.methods.base import Task
from unitmech.pipeline.execution import run_design
from unitmech.pipeline.jobs import plan_jobs
from unitmech.rows import Rows
from unitmech.schema import validate

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
CALL = "Rscript fit.R {train} {test} {predictions}"
READ = "a <- commandArgs(TRUE); train <- read.csv(a[1]); test <- read.csv(a[2])\n"
ZERO = "write.csv(data.frame(prediction = 0 * test[[1]]), a[3])\n"


def task(classes=()):
    rng = np.random.default_rng(0)
    x, query = rng.normal(size=(60, 2)), rng.normal(size=(60, 1))
    y = x @ [1, -2] + query[:, 0] + rng.normal(size=60)
    rows = Rows(x, query, (y > 0) * 2.0 if classes else y, columns=["y", 'a, "b"'], classes=classes)
    return Task(rows.take(slice(40)), rows.take(slice(40, 50)), 2**62), rows.take(slice(50, 60))


def in_r(folder, monkeypatch, script):
    monkeypatch.chdir(folder)
    (folder / "fit.R").write_text(READ + script)
    return Command(command=CALL, files=["fit.R"])


@needs_r
def test_least_squares_in_r_is_numpys_on_the_rows_and_on_the_grid(tmp_path, monkeypatch):
    script = """m <- lm(y ~ ., train)
        write.csv(data.frame(prediction = predict(m, test), sd = sigma(m)), a[3])"""
    (given, test), grid = task(), np.array([[-1.0], [0.0], [3.0]])
    found = in_r(tmp_path, monkeypatch, script).fit(given).predict(test.unlabelled(), grid)
    design = np.c_[np.ones(40), given.train.evidence, given.train.query]
    slopes, (squares,), *_ = np.linalg.lstsq(design, given.train.y)
    base = slopes[0] + test.evidence @ slopes[1:3]
    np.testing.assert_allclose(found.factual.location, base + slopes[3] * test.query[:, 0])
    np.testing.assert_allclose(found.grid.location, base[:, None] + slopes[3] * grid.T)
    np.testing.assert_allclose(found.factual.variance(), squares / 36)


@needs_r
def test_a_class_that_training_lacks_has_no_chance(tmp_path, monkeypatch):
    script = "p <- mean(train$y == 2) + 0 * test[[1]]; write.csv(cbind(p2 = p, p0 = 1 - p), a[3])"
    given, test = task(classes=["a", "b", "c"])
    law = in_r(tmp_path, monkeypatch, script).fit(given).predict(test.unlabelled(), None).factual
    share = np.mean(given.train.y == 2)
    assert isinstance(law, Categorical)
    np.testing.assert_allclose(law.probabilities, [[1 - share, 0, share]] * 10)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("true", "wrote no file"),
        ("seq 11 > $1", "a header with the column `prediction`"),
        ("(echo prediction; seq 9) > $1", "9 predictions for 10 rows"),
        ("(echo prediction; seq 9; echo high) > $1", "must hold numbers"),
        ("echo singular matrix >&2; exit 3", "status 3: singular matrix"),
        ("cat undeclared.txt", "undeclared.txt.*only its `files`"),
    ],
)
def test_a_bad_answer_is_named(tmp_path, monkeypatch, script, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "undeclared.txt").touch()
    given, test = task()
    with pytest.raises(InputError, match=words):
        Command(command=f"sh -c '{script}' {{test}} {{predictions}}").fit(given).predict(test, None)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"command": "fit {trian} {test} {predictions}"}, "Did you mean 'train'"),
        ({"command": "fit {train} {test}"}, "must be given {predictions}"),
        ({"command": CALL, "parameters": {"span": 1}}, "must be given {span}"),
        ({"command": CALL + " 'open"}, "No closing quotation"),
        ({"command": CALL, "files": ["../fit.R"]}, "inside the project"),
    ],
)
def test_bad_settings_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        validate(Command, settings)


def test_a_missing_program_only_makes_its_experiment_unavailable():
    with pytest.raises(UnavailableError, match="no program 'no-such-program'"):
        Command(command="no-such-program {test} {predictions}").check_available()


def test_locks_and_keys_cover_its_files_and_environment(tmp_path):
    files = [tmp_path / name for name in ("R/helper.R", "env.yaml", "fit.R")]
    files[0].parent.mkdir()
    for file in files:
        file.touch()
    mine = {"use": "command", "command": CALL, "files": ["fit.R", "R"], "conda": "env.yaml"}
    project, design = make_project(tmp_path, learners={"mine": mine, "other": {"use": "unit"}})
    assert own_files(design.uses(), tmp_path) == files
    seen = []
    for file in (tmp_path / "unrelated.R", *files):
        file.write_text("# edited")
        first, second = (j for j in plan_jobs(design, project, tmp_path) if j.stage == "train")
        assert (first.conda, second.conda) == (None, "env.yaml")
        seen.append((first.key, second.key, code_digest(design.uses(), tmp_path)))
    assert [len(set(column)) for column in zip(*seen, strict=True)] == [1, 4, 4]
    files[2].unlink()
    with pytest.raises(InputError, match=r"no file .*fit\.R"):
        code_digest(design.uses(), tmp_path)


@pytest.mark.parametrize("sealed", ["mine.csv", "config"])
def test_nothing_sealed_can_be_one_of_its_files(tmp_path, sealed):
    (tmp_path / "mine.csv").write_text("x,y\n1,2\n")
    world = {"use": "table", "path": "mine.csv", "target": "y"}
    mine = {"use": "command", "command": CALL, "files": [sealed]}
    with pytest.raises(InputError, match=f"{sealed}.*sealed"):
        job_of("generate", tmp_path, worlds={"main": world}, learners={"mine": mine})


@needs_r
@pytest.mark.parametrize("level", STRONG)
def test_r_runs_inside_the_firewall_and_a_denied_path_is_named(tmp_path, level):
    (root := tmp_path / "project").mkdir()
    (tmp_path / "library").mkdir()
    (tmp_path / "library/helper.R").touch()
    (root / "fit.R").write_text(
        f"{READ}source('{tmp_path}/library/helper.R')\n"
        "truth <- try(suppressWarnings(readBin(a[4], 'raw')), silent = TRUE)\n"
        f"stopifnot(inherits(truth, 'try-error'))\n{ZERO}"
    )

    def job(truth, **config):
        mine = {"use": "command", "command": f"{CALL} {truth}", "files": ["fit.R"]}
        return job_of("train", root, {"firewall": level, **config}, learners={"mine": mine})

    truth = job("").canary
    code, said = run_job(job(truth))
    assert code and "library/helper.R" in said.splitlines()[-1]
    assert "add its folder to `readable`" in said
    allowed = job(truth, readable=["../library"])
    code, said = run_job(allowed)
    assert code == 0 and truth.is_file(), said
    assert trained(allowed)[1] == level


def test_a_python_script_is_a_command_too(tmp_path):
    (tmp_path / "fit.py").write_text(
        "import sys, numpy as np\n"
        "rows = np.loadtxt(sys.argv[1], delimiter=',', skiprows=1)\n"
        "np.savetxt(sys.argv[2], rows[:, 0], header='prediction', comments='')\n"
    )
    call = f"{sys.executable} fit.py {{test}} {{predictions}}"
    mine = {"use": "command", "command": call, "files": ["fit.py"]}
    code, said = run_job(job_of("train", tmp_path, learners={"mine": mine}))
    assert code == 0, said


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not installed")
def test_snakemake_builds_and_activates_its_conda_environment(tmp_path):
    (tmp_path / "env.yaml").write_text("channels: [conda-forge]\ndependencies: [gawk]")
    (tmp_path / "fit.awk").write_text(
        """BEGIN { "command -v gawk" | getline at; if (at !~ /.snakemake.conda/) exit 1 }
        { print (NR == 1 ? "prediction" : 0) > out }"""
    )
    call = "gawk -v out={predictions} -f fit.awk {test}"
    mine = {"use": "command", "command": call, "files": ["fit.awk"], "conda": "env.yaml"}
    project, design = make_project(tmp_path, learners={"mine": mine}, metrics=["point"], budget={})
    code, said = snakemake(tmp_path, "smoke")
    assert code and "Run with `--sdm conda`" in said
    code, said = snakemake(tmp_path, "smoke", "--sdm", "conda")
    assert code == 0 and "2 of 2 cells are complete" in said, said
    cells = run_design(design, project, tmp_path / "elsewhere").measurements.cells
    assert [cell.status for cell in cells] == ["ok"] * 6
