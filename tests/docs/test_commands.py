"""Runs the shell blocks of the README and the guides, and the commands in the report's pages.

The tutorials are followed in `study/test_tutorial.py`. Their section "Install" downloads packages,
so only a slow test runs it.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from docs.pages import FENCE, PAGES, ROOT, blocks, commands_in
from evidence.studies import PAPER, Study, call, ledgers
from panels.test_panel_commands import shops
from study.conftest import GIT
from study.runs import LEARNER
from tables.test_fetching import CONTENT, declare, server  # noqa: F401

from unitmech.tables.catalogue import catalogue

# The commands that cannot run here as they are written: a pattern, what runs instead, and why.
STAND_INS = [
    (r"^make\b([^&]*).*", r"make --dry-run\1", "It installs packages, and CI itself runs it."),
    (
        r"^pip install",
        "python -m pip install --dry-run --no-index --no-deps --no-build-isolation",
        "It downloads packages.",
    ),
    (r" --profile profiles/slurm", " --dry-run", "It needs Slurm. `make test-slurm` starts one."),
    (r"device=cuda$", r"\g<0> --dry-run", "It needs a GPU."),
    (r"--sdm conda$", "--dry-run", "It needs conda and downloads R. A slow test uses conda."),
    (r"^snakemake --config run=ualbm/.*", r"\g<0> --dry-run", "It is slow, and `make` runs it."),
    (
        r"learning-discoscm(/e01)? (?=--retrain|--replicate)",
        "my-paper/outliers ",
        "The real paper takes minutes, and its locked code is in the git history.",
    ),
    (r"^unitmech plan learning-discoscm/.*", r"\g<0> --no-pilot", "Its pilot trains 70 networks."),
    (r"^unitmech compare .*", r"\g<0> --method boosting", "A slow test runs every method."),
    (r"^python benchmarks/regressor.py \w+", r"\g<0> diabetes", "It is slow on 18 tables."),
]
INSTALLER = "Makefile", "constraints.txt", "pyproject.toml"
FOLLOWED = set()


def follows(*pages):
    """Marks the test that runs every shell block of these pages."""
    FOLLOWED.update(pages)
    return pytest.mark.parametrize("page", pages)


def commands(page, part=slice(None)):
    return [command for block in blocks("sh")[page][part] for command in commands_in(block)]


def stand_in(command):
    for pattern, replacement, _ in STAND_INS:
        command = re.sub(pattern, replacement, command)
    return command


def run(written):
    """What a command prints. It must succeed."""
    command = stand_in(written)
    program, first, *rest = shlex.split(command)
    # `unitmech run` replaces its process. Other commands save their imports by running in this one.
    if program == "unitmech" and first != "run" and not re.search(r"[&|<>;$]", command):
        done = call(first, *rest)
        status, said = done.exit_code, done.output
    else:
        done = subprocess.run(["bash", "-e", "-c", command], capture_output=True, text=True)
        status, said = done.returncode, done.stdout + done.stderr
    assert status == 0, f"{command}\n{said}"
    return said


def follow(page, part=slice(None)):
    """What the page's shell blocks print, in the working folder."""
    return "".join(map(run, commands(page, part)))


@pytest.fixture(scope="module", autouse=True)
def _terminal(tmp_path_factory):
    variables = GIT | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "UNITMECH_DATA": str(tmp_path_factory.mktemp("data")),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        yield


@pytest.fixture
def here(tmp_path, monkeypatch):
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    return folder


def take(folder, *names):
    """Copies files and folders of this repository."""
    for name in names:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)


@pytest.fixture
def clone(here):
    take(here, "config", "ledgers", "profiles", "Snakefile")
    take(here, *INSTALLER, "README.md", "LICENSE")
    (here / "src").symlink_to(ROOT / "src")
    return here


def protocol(first_seed):
    gate = {"kind": "log_effect", "metric": "rmse", "candidate": "mine", "baseline": "other"}
    return {
        "worlds": {"main": {"use": "bilinear", "law": "gaussian", "units": 100}},
        "learners": {name: {"use": "mine.py", "name": name} for name in ("mine", "other")},
        "metrics": ["point"],
        "gates": [{"claim": "helps", **gate}],
        "tiers": {
            "development": {"seeds": [1, 2]},
            "confirmatory": {"seeds": {"first": first_seed, "count": 8}},
        },
    }


@pytest.fixture(scope="module")
def verdict(tmp_path_factory, _terminal):
    """A project with no torch that has followed the first block of "Freezing", and what it said."""
    made = Study(tmp_path_factory.mktemp("study"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(made.root)
        run("unitmech init .")
        shutil.rmtree("plugins")
        Path("mine.py").write_text(LEARNER)
        made.write("config/papers/my-paper/paper.yaml", PAPER)
        made.write("config/papers/my-paper/outliers.yaml", protocol(101))
        made.commit()
        said = follow("docs/freezing.md", slice(1))
        made.commit()
    return made.root, said


@pytest.fixture
def study(verdict, here):
    shutil.copytree(verdict[0], here, dirs_exist_ok=True)
    return Study(here)


@pytest.fixture
def papers(study):
    """The study, and beside it the committed paper that the manual's examples name."""
    take(study.root, "config/papers/learning-discoscm", "ledgers/learning-discoscm")
    run("unitmech status --refresh")
    return study


def table(rows=80):
    """It has each column that a page's command names."""
    rng = np.random.default_rng(0)
    age, arm, mg = rng.normal(50, 10, rows), rng.integers(2, size=rows), rng.uniform(0, 9, rows)
    noise = rng.normal(size=(3, rows))
    return pd.DataFrame(
        {"age": age, "sex": rng.choice(["f", "m"], rows), "arm": arm, "mg": mg}
        | {"price": age + noise[0], "y": arm + noise[1], "pressure": mg + noise[2]}
        | {"recovered": np.where(rng.random(rows) < 0.3 + 0.4 * arm, "yes", "no")}
    )


@follows("README.md")
def test_the_readme(page, clone):
    table()[["age", "arm", "price", "y"]].to_csv("yours.csv", index=False)
    said = follow(page)
    assert ".venv/bin/snakemake" in said and "\nSOUND" in said
    written = {path.name for path in clone.iterdir()}
    assert {"my-study", "yours.predictions.csv", "yours.effects.csv"} <= written


@follows("docs/freezing.md")
def test_freezing_and_amending(page, study, verdict):
    assert "16 of 16 cells" in verdict[1]
    study.write("config/papers/my-paper/outliers.yaml", protocol(201))
    assert "Since attempt 1, which stays listed" in follow(page, slice(1, None))


@follows("docs/auditing.md")
def test_auditing(page, papers):
    take(papers.root, *INSTALLER)
    said = follow(page)
    assert said.count("\nSOUND") == 4
    assert said.count("equal in every stored digit") == 3
    assert "on your seeds, not recorded" in said


@follows("docs/ledgers.md")
def test_status_and_renaming(page, papers):
    assert '"paper": "learning-discoscm"' in follow(page)
    assert "\nSOUND" in run("unitmech audit robust-losses")


@follows("docs/reports.md")
def test_reports(page, study):
    assert "Everything agrees with the ledgers." in follow(page)
    assert Path("manuscript/results/my-paper/macros.tex").exists()


@follows("docs/power.md")
def test_planning(page, clone):
    assert "1,400 cells" in follow(page)


@follows("docs/running.md")
def test_running(page, clone):
    said = follow(page)
    assert "12 of 12 cells" in said and "\nledger " in said


@follows("docs/clusters.md")
def test_clusters(page, clone):
    said = follow(page)
    assert "Would install unitmech" in said and said.count("\ntrain ") >= 2


@follows("docs/commands.md")
def test_conda(page, study):
    learners, environment = blocks("yaml")[page]
    added = yaml.safe_load(learners)
    added["learners"]["smoother"]["conda"] = "envs/r.yaml"
    for name, text in {"envs/r.yaml": environment, "fit.R": "", "R/helper.R": ""}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    study.write("config/papers/my-paper/r.yaml", protocol(301) | added | {"gates": []})
    assert "\ntrain " in follow(page)


@follows("docs/data.md")
def test_fetching_from_a_server_of_our_own(page, here, declare, monkeypatch):  # noqa: F811
    monkeypatch.delenv("UNITMECH_DATA")
    for name in list(catalogue()):
        declare("plain.csv", f"{name}.csv", name)
    said = follow(page)
    assert said.count(f"{len(catalogue())} of {len(catalogue())} data sets are ready") == 2
    assert Path("data/yacht.csv").read_bytes() == CONTENT


@follows("docs/tables.md")
def test_comparing(page, here):
    assert "442 rows" in follow(page)
    assert "boosting" in Path("diabetes.html").read_text()


@follows("docs/predict.md")
def test_predicting(page, here):
    houses = table()[["age", "sex", "price"]]
    houses.to_csv("houses.csv", index=False)
    for name in ("offers", "later"):
        houses.drop(columns="price").head(9).to_csv(f"{name}.csv", index=False)
    follow(page)
    offers, later = (pd.read_csv(f"{name}.predictions.csv") for name in ("offers", "later"))
    assert len(offers) == 9 and offers.prediction.equals(later.prediction)


@follows("docs/effect.md", "docs/doses.md")
def test_effects(page, here):
    columns = ["mg", "pressure"] if "doses" in page else ["arm", "recovered"]
    table(120)[["age", "sex", *columns]].to_csv("trial.csv", index=False)
    follow(page)
    effects = pd.read_csv("trial.effects.csv").effect
    assert len(effects) == 120 and effects.mean() > 0


@follows("docs/panels.md")
def test_panels(page, here):
    shops().rename(columns=str.lower).to_csv("shops.csv", index=False)
    shops(3, seed=1).rename(columns=str.lower).to_csv("openings.csv", index=False)
    assert "first 3 events" in follow(page)
    assert len(pd.read_csv("openings.predictions.csv")) == 18


@follows("docs/results/regressor.md")
@pytest.mark.skipif(not find_spec("ngboost"), reason="needs the peers extra")
def test_the_regressors_benchmark(page, here, monkeypatch, capsys):
    fetching, *benchmarks = commands(page)
    assert fetching in commands("docs/data.md")
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    for command in benchmarks:
        _, script, *arguments = shlex.split(stand_in(command))
        monkeypatch.setattr(sys, "argv", [script, *arguments, "--cache", "fits"])
        runpy.run_path(str(ROOT / script), run_name="__main__")
        assert "\n| diabetes | " in capsys.readouterr().out


@follows("docs/results/factorisation.md")
def test_the_figure_of_the_factorisation_shows_what_the_ledgers_hold(page, here):
    (here / "docs").symlink_to(ROOT / "docs")
    follow(page)
    drawn, committed = (
        re.findall(r">([^<>]+)</text>", (folder / "factorisation.svg").read_text())
        for folder in (here, ROOT / "docs/figures")
    )
    assert len(drawn) > 50 and drawn == committed


def printed(page):
    """The commands that a page of the report offers, for a new run or a check."""
    text = Path("results/report", page, "index.html").read_text()
    return re.findall(r"unitmech (?:run|record|audit) .*?(?=<|\. )", text)


def test_a_report_says_how_to_repeat_and_check_a_run(study):
    again, check = printed("my-paper/outliers")
    shutil.rmtree("results")
    recorded = ledgers(study.root)
    assert "reproduc" in run(again) and ledgers(study.root) == recorded
    assert check in map(stand_in, commands("docs/auditing.md"))  # Retraining once is enough.


def test_a_report_says_how_to_record_and_check_another_tools_scores(here):
    run("unitmech init . --template scores")
    run("unitmech report")
    _, first = printed("my-paper/moons")
    assert "Recorded in ledgers/my-paper" in run(first.replace("FILE", "scores.csv"))
    run("unitmech report")
    again, check = printed("my-paper/moons")
    assert "reproduc" in run(again.replace("FILE", "scores.csv"))
    assert "\nSOUND" in run(check)


def test_every_block_has_a_test():
    tutorials = (ROOT / "tests/study/test_tutorial.py").read_text()
    tested = {
        "sh": FOLLOWED | {page for page in PAGES if f'"{page}"' in tutorials},
        "python": PAGES,  # test_pages.py
        "pycon": PAGES,  # test_pages.py
        "latex": ["docs/reports.md"],  # test_pages.py
        "yaml": PAGES,  # test_references.py
        "snakemake": ["docs/running.md"],  # study/test_workflow.py
        "text": PAGES,  # Pictures, formulas and messages, which nobody types.
    }
    found = {(page, kind) for page, text in PAGES.items() for kind, _ in FENCE.findall(text)}
    assert sorted((page, kind) for page, kind in found if page not in tested.get(kind, ())) == []
    assert [page for page, text in PAGES.items() if re.search("```|~~~", FENCE.sub("", text))] == []


def test_every_stand_in_is_needed():
    written = "\n".join(command for page in FOLLOWED for command in commands(page))
    assert [pattern for pattern, *_ in STAND_INS if not re.search(pattern, written, re.M)] == []
