import os
import shutil
import subprocess
from pathlib import Path

import pytest
import sklearn
from pipeline.projects import forget_code, job_of, learner, make_project, run_job, trained

import unitmech
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.stages.evaluate import over_jobs
from unitmech.pipeline.stages.firewall import policy_of
from unitmech.pipeline.stages.sandbox import abi_version

PACKAGE = Path(unitmech.__file__).parent
BWRAP = "bwrap", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc", "true"
HAS_BWRAP = bool(shutil.which("bwrap")) and not subprocess.run(BWRAP).returncode
needs_landlock = pytest.mark.skipif(not abi_version(), reason="this kernel has no Landlock")
needs_bwrap = pytest.mark.skipif(not HAS_BWRAP, reason="bubblewrap does not run here")
STRONG = [
    pytest.param("kernel", marks=needs_landlock),
    pytest.param("namespace", marks=needs_bwrap),
]
SANDBOX = "from unitmech.pipeline.stages import sandbox\n"
OLD_KERNEL = SANDBOX + "sandbox.abi_version = lambda: 0"

PRYING = """
import pyarrow
ways = {
    "open": lambda path: open(path, "rb").read(1),
    "numpy": lambda path: np.fromfile(path, np.uint8, 1),
    "pyarrow": lambda path: pyarrow.OSFile(path).read(1),
    "child": lambda path: subprocess.run(["cat", path], capture_output=True, check=True),
}
for way, read in ways.items():
    for name, path in (self.paths | {"own": __file__}).items():
        try:
            read(path)
            facts[f"{way} {name}"] = 1.0
        except (OSError, subprocess.CalledProcessError):
            facts[f"{way} {name}"] = 0.0
"""
OWN_FILE = {"open own", "numpy own", "pyarrow own", "child own"}


def pry(root, firewall, package=PACKAGE, prelude=""):
    """Which of a learner's attempts to read a file worked, and the job's firewall level."""
    job = job_of("train", root, learners=learner(root, PRYING))
    paths = {
        "truth": job.canary,
        "clean": job.canary.with_name("public.zip"),
        "masks": job.inputs["rows"].with_name("changes.zip"),
        "seed": next(root.glob("results/tickets/generate-*")),
        "protocol": root / "config/papers/study/trial.yaml",
        "world": package / "worlds/bilinear.py",
        "diabetes": Path(sklearn.__file__).parent / "datasets/data/diabetes_target.csv.gz",
    }
    learners = learner(root, PRYING, paths={name: str(path) for name, path in paths.items()})
    job = job_of("train", root, {"firewall": firewall}, learners=learners)
    code, said = run_job(job, prelude)
    assert code == 0, said
    assert all(path.is_file() for path in paths.values())
    attempts, level = trained(job)
    assert len(attempts) == 4 * 8
    return {name for name, worked in attempts.items() if worked}, level


@needs_landlock
def test_the_kernel_denies_every_way_to_every_sealed_file(tmp_path):
    assert pry(tmp_path, "auto") == (OWN_FILE, "kernel")


@needs_bwrap
def test_without_landlock_a_mount_namespace_denies_them(tmp_path):
    assert pry(tmp_path, "auto", prelude=OLD_KERNEL) == (OWN_FILE, "namespace")


@pytest.mark.parametrize("level", STRONG)
def test_it_holds_with_the_package_and_the_project_on_the_import_path(tmp_path, monkeypatch, level):
    installed = tmp_path / ".venv/site-packages/unitmech"
    shutil.copytree(PACKAGE, installed)
    monkeypatch.setattr("unitmech.code.PACKAGE", installed)
    folders = installed.parent, tmp_path, tmp_path.parent
    monkeypatch.setenv("PYTHONPATH", ":".join(map(str, folders)))
    forget_code()
    try:
        assert pry(tmp_path, level, installed) == (OWN_FILE, level)
    finally:
        forget_code()


def test_where_bubblewrap_is_refused_too_only_pythons_own_open_is_stopped(tmp_path, monkeypatch):
    refusing = tmp_path / "bin/bwrap"
    refusing.parent.mkdir()
    refusing.write_text("#!/bin/sh\necho 'No permissions to create a namespace' >&2; exit 1")
    refusing.chmod(0o755)
    monkeypatch.setenv("PATH", f"{refusing.parent}:{os.environ['PATH']}")
    worked, level = pry(tmp_path, "auto", prelude=OLD_KERNEL)
    assert level == "process"
    assert {name for name in worked if name.startswith(("open", "numpy"))} <= OWN_FILE
    assert "pyarrow truth" in worked


@needs_landlock
def test_a_mount_whose_rules_never_match_lowers_the_level_aloud(tmp_path):
    as_on_9p = SANDBOX + (
        "real = sandbox.restrict\n"
        "sandbox.restrict = lambda rules: real("
        f"rule for rule in rules if not rule[0].is_relative_to({str(tmp_path)!r}))"
    )
    job = job_of("train", tmp_path, learners=learner(tmp_path, ""))
    code, said = run_job(job, as_on_9p)
    assert code == 0, said
    assert "level `kernel` denies" in said and "weaker level" in said
    assert trained(job)[1] == ("namespace" if HAS_BWRAP else "process")

    job = job_of("train", tmp_path, {"firewall": "kernel"}, learners=learner(tmp_path, ""))
    code, said = run_job(job, as_on_9p)
    assert code and "rows.zip, which it should allow" in said
    assert not job.outputs["predictions"].exists()


def test_a_run_records_the_weakest_level_of_its_jobs():
    def weakest(*levels):
        return over_jobs([{"firewall": level, "environment": {}} for level in levels])["firewall"]

    assert weakest("kernel", "namespace", "kernel") == "namespace"
    assert weakest("process", "namespace") == "process"


def test_training_does_not_start_if_the_canary_can_be_read(tmp_path):
    job = job_of("train", tmp_path, learners=learner(tmp_path, ""))
    code, said = run_job(job.model_copy(update={"canary": job.inputs["rows"]}))
    assert code and "firewall does not hold" in said.splitlines()[-1]
    assert not job.outputs["predictions"].exists()


def test_a_training_ticket_names_no_world_seed_or_corruption(tmp_path):
    tiers = {"smoke": {"seeds": [0]}, "development": {"seeds": [987654321]}}
    project, design = make_project(tmp_path, tiers=tiers)
    generate, _, corrupt, train, *_ = (
        job.model_dump_json() for job in plan_jobs(design, project, project.results)
    )
    for secret in ("987654321", "bilinear", "shuffle"):
        assert secret in generate + corrupt
        assert secret not in train


def library(folder, name, value, needs=None):
    """A shared library in a prefix of its own, as Spack builds them."""
    folder.mkdir(parents=True)
    source, link = f"int {name}(void) {{ return {value}; }}", []
    if needs:
        source = f"int {needs.stem[3:]}(void);\n{source}"
        link = [f"-L{needs.parent}", f"-l{needs.stem[3:]}", f"-Wl,-rpath,{needs.parent}"]
    built = folder / f"lib{name}.so"
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", built, *link]
    subprocess.run(command, input=source, text=True, check=True)
    return built


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
@pytest.mark.parametrize("level", STRONG)
def test_libraries_are_found_by_rpath_and_others_name_their_setting(tmp_path, monkeypatch, level):
    deep = library(tmp_path / "spack/deep/lib", "deep", "40")
    middle = library(tmp_path / "spack/middle/lib", "middle", "deep() + 1", deep)
    top = library(tmp_path / "site-packages/native", "top", "middle() + 1", middle)
    stray = library(tmp_path / "opt/lib", "stray", "7")
    # A Spack view links each file to its own prefix.
    viewed = library(tmp_path / "spack/viewed/site-packages/native", "viewed", "5")
    (link := top.with_name(viewed.name)).symlink_to(viewed)
    monkeypatch.setenv("PYTHONPATH", str(top.parents[1]))
    (root := tmp_path / "project").mkdir()
    body = "facts = {name: getattr(ctypes.CDLL(at), name)() for name, at in self.paths.items()}"
    paths = {"top": str(top), "viewed": str(link), "stray": str(stray)}
    learners = learner(root, body, paths=paths)

    code, said = run_job(job_of("train", root, {"firewall": level}, learners=learners))
    assert code and "libstray.so" in said.splitlines()[-1]
    assert "add its folder to `readable`" in said

    job = job_of("train", root, {"firewall": level, "readable": ["../opt"]}, learners=learners)
    code, said = run_job(job)
    assert code == 0, said
    assert trained(job) == ({"top": 42, "viewed": 5, "stray": 7}, level)


@pytest.mark.parametrize("level", [*STRONG, "process"])
def test_a_learner_has_a_temporary_folder_and_one_thread(tmp_path, level):
    body = """
        import tempfile
        with tempfile.NamedTemporaryFile() as file:
            facts["written"] = file.write(b"four")
        facts["threads"] = int(os.environ["VECLIB_MAXIMUM_THREADS"])
    """
    job = job_of("train", tmp_path, {"firewall": level}, learners=learner(tmp_path, body))
    code, said = run_job(job, "import os; os.environ['VECLIB_MAXIMUM_THREADS'] = '8'")
    assert code == 0, said
    assert trained(job) == ({"written": 4, "threads": 1}, level)


def test_readable_opens_nothing_of_the_project(tmp_path):
    job = job_of("train", tmp_path, {"readable": ["results"]}, learners=learner(tmp_path, ""))
    code, said = run_job(job)
    assert code and "lies in the project or its data" in said


WORLD = """
import pyarrow
from unitmech.files import file_digest
from unitmech.worlds.base import Source
from unitmech.worlds.bilinear import BilinearWorld

class Reading(BilinearWorld):
    listed: list[str] = []
    read: str = ""
    native: bool = False

    def sources(self, folders):
        (folders.root / self.read).read_bytes()  # Looking at a file does not list it.
        return [Source(name="a table", sha256=file_digest(folders.root / n)) for n in self.listed]

    def draw(self, seed, folders):
        (pyarrow.OSFile if self.native else open)(str(folders.root / self.read)).read()
        return super().draw(seed, folders)
"""


@pytest.mark.parametrize("level", ["auto", "process"])
@pytest.mark.parametrize("file", ["tables/mine.csv", "../elsewhere.csv"])
def test_a_world_reads_a_data_file_only_if_it_lists_it(tmp_path, level, file):
    (root := tmp_path / "project").joinpath("tables").mkdir(parents=True)
    (root / "world.py").write_text(WORLD)
    (tmp_path / "annexed").write_text("x,y")
    (root / file).symlink_to(tmp_path / "annexed")
    native = level == "auto" and bool(abi_version() or HAS_BWRAP)

    def generate(**settings):
        world = {"use": "world.py", "read": file, "native": native, **settings}
        return run_job(job_of("generate", root, {"firewall": level}, worlds={"main": world}))

    code, said = generate()
    assert code and "world 'main'" in said and "the files whose hashes its `sources` lists" in said
    code, said = generate(listed=[file])
    assert code == 0, said


def test_a_metric_reads_no_file_that_a_lock_would_miss(tmp_path):
    (tmp_path / "weights.txt").write_text("1")
    (tmp_path / "metric.py").write_text(
        "from unitmech.scoring.base import Metric\n"
        "class Weighted(Metric):\n"
        "    columns = ('weighted',)\n"
        "    def measure(self, case): return {'weighted': float(open('weights.txt').read())}\n"
    )
    changes = {"learners": learner(tmp_path, ""), "metrics": {"weighted": {"use": "metric.py"}}}
    code, said = run_job(job_of("evaluate", tmp_path, **changes))
    assert code and "weights.txt" in said and "a metric reads only its code" in said


def test_a_world_reads_bundled_data_where_site_packages_lies_under_the_import_path(tmp_path):
    """As under conda, where site-packages is inside the standard library's folder."""
    above = Path(sklearn.__file__).resolve().parents[2]
    worlds = {"diabetes": {"use": "table", "dataset": "diabetes"}}
    job = job_of("generate", tmp_path, worlds=worlds, metrics=["point"])
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(above)
        assert above not in policy_of(job, tmp_path).closed
