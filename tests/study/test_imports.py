"""What a component imports: keys cover it, and a plug-in can load it."""

import subprocess
import sys
import zipfile
from importlib import invalidate_caches

import pytest
from evidence.studies import PROTOCOL, Study, protocol
from pipeline.projects import job_of, learner, run_job

from unitmech.code import PACKAGE, check_imports, code_digest, own_files, stage_code
from unitmech.component import Use
from unitmech.errors import InputError
from unitmech.evidence.bundle import write_bundle
from unitmech.evidence.freezing import freeze
from unitmech.evidence.ledger.lock import admit
from unitmech.pipeline.stages.archive import Archive
from unitmech.registry import BUILT_IN

LEARNER = """
from unitmech.learners.base import Learner

class Mine(Learner):
    def fit(self, task):
        {}
        return value
"""
MINE = Use(use="plugins/mine.py")


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    invalidate_caches()


def ours(stage, use, root=PACKAGE):
    files = stage_code(stage, [use], root).files
    return {p.relative_to(PACKAGE).as_posix() for p in files if p.is_relative_to(PACKAGE)}


def test_a_world_is_keyed_by_the_catalogue_only_if_it_reads_it():
    assert "tables/datasets/regression.yaml" in ours("generate", Use(use="table"))
    assert not [name for name in ours("generate", Use(use="bilinear")) if "tables/" in name]


@pytest.mark.parametrize(
    "line",
    ["from unitmech import UnitRegressor", "import unitmech", "import unitmech.laws"],
)
def test_a_plugin_is_keyed_by_the_estimators_that_it_can_reach(tmp_path, line):
    wanted = {"estimators/unit_regressor.py", "methods/regression/fit.py"}
    write(tmp_path, {MINE.use: LEARNER.format("pass")})
    assert not wanted & ours("train", MINE, tmp_path)
    write(tmp_path, {MINE.use: LEARNER.format(line)})
    assert wanted <= ours("train", MINE, tmp_path)
    assert wanted <= ours("train", Use(use="unitmech.UnitRegressor"))


def test_a_learners_key_covers_every_module_that_its_fit_loads():
    script = """
import sys
import zipfile
import numpy as np
from pathlib import Path
from unitmech.component import Use
from unitmech.methods.base import Task
from unitmech.rows import Rows

rows = Rows(np.eye(40), np.ones((40, 1)), np.arange(40.0))
learner = Use(use="unit", settings={"budget": {"epochs": 1}}).build("learner", Path())
learner.fit(Task(rows, rows, 0)).predict(rows, None)
print(*(m.__file__ for name, m in sys.modules.items() if name.startswith("unitmech")), sep="\\n")
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    covered = stage_code("train", [Use(use="unit")], PACKAGE).files
    assert len(loaded) > 20 and set(loaded) <= set(map(str, covered))


def test_only_a_learner_with_a_budget_is_keyed_by_the_trainer(tmp_path):
    write(tmp_path, {MINE.use: LEARNER.format("pass")})
    for use in (MINE, Use(use="sklearn.svm.SVR"), Use(use="pooled")):
        assert "training/stack.py" not in ours("train", use, tmp_path)
    network = Use(use=MINE.use, settings={"budget": {}})
    assert {"training/stack.py", "models/module.py"} <= ours("train", network, tmp_path)


def test_no_built_in_learner_is_keyed_by_sealed_code():
    for name in BUILT_IN["learner"].keys() - {"external"}:  # Another tool trains that one.
        packages = {file.partition("/")[0] for file in ours("train", Use(use=name))}
        assert packages.isdisjoint({"worlds", "corruptions", "scoring", "evidence"}), name


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("from helper import value", {"plugins/helper.py": "value = 1"}),
        ("from .types import value", {"plugins/types.py": "value = 1"}),
        ("import lib.a; value = lib.a.value", {"lib/a.py": "value = 1"}),
        ("from plugins.helper import value", {"plugins/helper.py": "value = 1"}),
        (
            "from lib import value",
            {
                "plugins/lib/__init__.py": "from .a import value",
                "plugins/lib/a.py": "from lib.b import value",
                "plugins/lib/b.py": "value = 1",
            },
        ),
    ],
)
def test_a_file_beside_a_plugin_is_loaded_and_locked(tmp_path, line, files):
    write(tmp_path, {MINE.use: LEARNER.format(line), "plugins/unused.py": "", **files})
    assert set(own_files([MINE], tmp_path)) == {tmp_path / name for name in (MINE.use, *files)}
    before = code_digest([MINE], tmp_path)
    assert MINE.build("learner", tmp_path).fit(None) == 1
    write(tmp_path, {"plugins/unused.py": "value = 3"})
    assert code_digest([MINE], tmp_path) == before
    write(tmp_path, {name: text.replace("= 1", "= 2") for name, text in files.items()})
    assert code_digest([MINE], tmp_path) != before
    assert MINE.build("learner", tmp_path).fit(None) == 2


def test_freezing_and_bundling_take_in_a_file_beside_a_plugin(tmp_path):
    learners = PROTOCOL["learners"] | {"ours": {"use": MINE.use}}
    study = Study.create(tmp_path, protocol(learners=learners))
    write(tmp_path, {MINE.use: LEARNER.format("from helper import value"), "Snakefile": ""})
    study.commit()
    write(tmp_path, {"plugins/helper.py": "value = 1"})
    with pytest.raises(InputError, match=r"Commit these first:\s+plugins/helper\.py"):
        freeze(study.project, "p", "e")
    study.commit()
    freeze(study.project, "p", "e")
    write_bundle(study.project, None, tmp_path / "b.zip")
    assert any(
        n.endswith("plugins/helper.py") for n in zipfile.ZipFile(tmp_path / "b.zip").namelist()
    )
    write(tmp_path, {"plugins/helper.py": "value = 2"})
    with pytest.raises(InputError, match="must be on the locked code"):
        admit(study.project, study.design())


def test_two_plugins_keep_their_own_helpers(tmp_path):
    for name in "ab":
        files = {
            "mine.py": LEARNER.format("from helper import value"),
            "helper.py": f"value={name!r}",
        }
        write(tmp_path / name, files)
    learners = [Use(use=f"{name}/mine.py").build("learner", tmp_path) for name in "ab"]
    assert [learner.fit(None) for learner in learners] == ["a", "b"]


def test_a_file_does_not_hide_the_library_of_its_name(tmp_path):
    write(tmp_path, {"json.py": LEARNER.format("from json import loads; value = loads('7')")})
    assert Use(use="json.py").build("learner", tmp_path).fit(None) == 7


@pytest.mark.parametrize(
    "use",
    [MINE, Use(use="her_lab.fit.SVR"), Use(use="pooled", settings={"path": "her_lab.fit.SVR"})],
    ids=["plug-in", "import path", "pooled"],
)
def test_an_editable_package_is_locked_by_what_is_imported_of_it(tmp_path, monkeypatch, use):
    digests = []
    for place, edited in [("here", None), ("there", None), ("third", "plots"), ("fourth", "core")]:
        root, source = tmp_path / place / "project", tmp_path / place / "src"
        files = {"__init__": "", "fit": "from .core import SVR", "core": "SVR = 1", "plots": ""}
        files |= {edited: "SVR = 2"} if edited else {}
        write(source, {f"her_lab/{name}.py": text for name, text in files.items()})
        write(root, {MINE.use: LEARNER.format("from her_lab.fit import SVR as value")})
        monkeypatch.syspath_prepend(source)
        digests.append(code_digest([use], root))
    assert digests[0] == digests[1] == digests[2] != digests[3]


@pytest.mark.parametrize("package", ["worlds", "corruptions", "scoring"])
def test_a_learner_that_imports_a_sealed_components_file_is_refused(tmp_path, package):
    files = {"plugins/helper.py": "import secret", "secret.py": f"import unitmech.{package}.base"}
    write(tmp_path, {MINE.use: LEARNER.format("import helper"), **files})
    with pytest.raises(InputError, match=f"imports secret.py, which imports unitmech.{package}"):
        check_imports(MINE, tmp_path)


@pytest.mark.parametrize("firewall", ["auto", "process"])
@pytest.mark.parametrize("source", ["elsewhere/src", "project/src"])
def test_inside_the_firewall_a_learner_reads_only_what_it_imports(
    tmp_path, monkeypatch, firewall, source
):
    root, source = tmp_path / "project", tmp_path / source
    lab = {"__init__": "", "fit": "from .core import value", "core": "value = 2", "truth": ""}
    write(source, {f"her_lab/{name}.py": text for name, text in lab.items()})
    write(root, {"lib/helper.py": "value = 3", "lib/truth.py": "", "truth.py": ""})
    monkeypatch.syspath_prepend(source)
    monkeypatch.setenv("PYTHONPATH", str(source))
    closed = {"a": source / "her_lab/truth.py", "b": root / "lib/truth.py", "c": root / "truth.py"}
    body = """
        import her_lab.fit, lib.helper
        facts["product"] = her_lab.fit.value * lib.helper.value
        for name, path in self.paths.items():
            try:
                facts[name] = len(open(path).read())
            except OSError:
                pass
    """
    learners = learner(root, body, paths={name: str(path) for name, path in closed.items()})
    job = job_of("train", root, {"firewall": firewall}, learners=learners)
    status, said = run_job(job)
    assert status == 0, said
    answer = Archive(job.outputs["predictions"])[f"{job.fits['mine']}.0.0"]
    assert answer["prediction"]["facts"] == {"product": 6}
