import gzip
import hashlib
import os
import subprocess
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from typer.testing import CliRunner

from unitmech.cli.main import app
from unitmech.errors import UnavailableError
from unitmech.evidence.protocol.loading import resolve
from unitmech.pipeline.schedule import plan_runs
from unitmech.project import Project
from unitmech.tables.catalogue import Dataset, catalogue
from unitmech.tables.fetching import fetch
from unitmech.tables.supervised import read_dataset

CONTENT = b"x,y\n1,2\n"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    served = tmp_path / "served"
    served.mkdir()
    (served / "plain.csv").write_bytes(CONTENT)
    (served / "packed.csv.gz").write_bytes(gzip.compress(CONTENT, 1))
    (served / "other.csv").write_bytes(b"x,y\n1,3\n")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield http
        http.shutdown()


@pytest.fixture
def declare(server, monkeypatch):
    def entry(remote, path="toy/t.csv", name="toy", **fields):
        url = f"http://127.0.0.1:{server.server_port}/{remote}"
        file = {"path": path, "sha256": hashlib.sha256(CONTENT).hexdigest(), "url": url}
        monkeypatch.setitem(catalogue(), name, Dataset(citation="", files=[file | fields]))

    return entry


@pytest.mark.parametrize("remote", ["plain.csv", "packed.csv.gz"])
def test_a_download_is_stored_as_its_name_says_and_then_needs_no_server(remote, declare, tmp_path):
    declare(remote)
    assert fetch("toy", tmp_path)[0].read_bytes() == CONTENT
    declare(remote, "toy/t.csv.gz")
    (path,) = fetch("toy", tmp_path)
    assert gzip.decompress(path.read_bytes()) == CONTENT
    (tmp_path / "served" / remote).unlink()
    assert fetch("toy", tmp_path) == [path]


@pytest.mark.parametrize(("remote", "cause"), [("other.csv", "pinned hash"), ("gone", "HTTP 404")])
def test_a_failed_download_leaves_nothing_and_says_what_to_do(remote, cause, declare, tmp_path):
    declare(remote)
    with pytest.raises(UnavailableError, match=f"{cause}.*unitmech data toy.*UNITMECH_DATA"):
        fetch("toy", tmp_path / "data")
    assert not (tmp_path / "data").exists()


def test_an_unreachable_server_is_reported(declare, server, tmp_path):
    declare("plain.csv")
    server.shutdown()
    server.server_close()
    with pytest.raises(UnavailableError, match="no connection"):
        fetch("toy", tmp_path)


def test_an_altered_file_is_refused_and_kept(declare, tmp_path):
    declare("plain.csv", "t.csv")
    (tmp_path / "t.csv").write_text("mine")
    with pytest.raises(UnavailableError, match="not the pinned copy"):
        fetch("toy", tmp_path)
    assert (tmp_path / "t.csv").read_text() == "mine"


def test_the_command_goes_on_past_a_missing_data_set(declare, tmp_path, monkeypatch):
    monkeypatch.setenv("UNITMECH_DATA", str(tmp_path / "data"))
    declare("gone", "a.csv", "lost")
    declare("plain.csv")
    assert CliRunner().invoke(app, ["data", "toy", "--offline"]).exit_code == 1
    result = CliRunner().invoke(app, ["data", "lost", "toy"])
    assert result.exit_code == 1
    assert "1 of 2 data sets are ready" in result.output
    assert CliRunner().invoke(app, ["data", "toy", "diabetes", "--offline"]).exit_code == 0


def test_diabetes_is_scikit_learns_and_needs_no_data_folder(tmp_path):
    features, target = load_diabetes(return_X_y=True, scaled=False)
    assert np.array_equal(read_dataset("diabetes", tmp_path).frame, np.c_[features, target])


def test_each_entry_that_lists_its_columns_names_its_target_among_them():
    tables = [dataset for dataset in catalogue().values() if dataset.columns]
    assert len(tables) >= 12
    assert all({dataset.target, *dataset.drop} <= set(dataset.columns) for dataset in tables)


def test_a_panels_target_can_be_its_log(declare, tmp_path, monkeypatch):
    declare("plain.csv")
    entry = catalogue()["toy"].model_copy(update={"target": "y", "log_target": True})
    monkeypatch.setitem(catalogue(), "toy", entry)
    fetch("toy", tmp_path)
    assert read_dataset("toy", tmp_path).frame.to_dict("list") == {"x": [1], "y": [np.log(2)]}


@pytest.mark.parametrize("conversion", ["crlf", "giks_rows", "giks_curves"])
def test_a_conversion_is_stored_only_if_it_gives_the_pinned_bytes(conversion, declare, tmp_path):
    pinned = CONTENT.replace(b"\n", b"\r\n")
    declare("plain.csv", sha256=hashlib.sha256(pinned).hexdigest(), conversion=conversion)
    if conversion == "crlf":
        assert fetch("toy", tmp_path)[0].read_bytes() == pinned
    else:
        with pytest.raises(UnavailableError, match="did not match the pinned hash"):
            fetch("toy", tmp_path)


def test_the_files_that_ship_are_the_pinned_ones(tmp_path):
    shipped = [file for dataset in catalogue().values() for file in dataset.files if file.package]
    contents = (gzip.decompress(file.locate(tmp_path).read_bytes()) for file in shipped)
    assert [hashlib.sha256(each).hexdigest() for each in contents] == [f.sha256 for f in shipped]
    assert {file.package for file in shipped} == {"sklearn", "unitmech"}


class Upstream(BaseHTTPRequestHandler):
    """Answers /OWNER/NAME/COMMIT/PATH as GitHub's server of raw files does, but from clones."""

    def do_GET(self):
        owner, name, commit, path = self.path.split("/", 4)[1:]
        clone = Path(os.environ["UNITMECH_UPSTREAM"], owner, name)
        shown = subprocess.run(
            ["git", "-C", clone, "show", f"{commit}:{path}"], capture_output=True
        )
        self.send_response(404 if shown.returncode else 200)
        self.end_headers()
        self.wfile.write(shown.stdout)


@pytest.mark.skipif("UNITMECH_UPSTREAM" not in os.environ, reason="needs the sources' clones")
def test_one_command_fills_an_empty_folder_from_the_sources_bytes(server, tmp_path, monkeypatch):
    server.RequestHandlerClass, host = Upstream, "https://raw.githubusercontent.com/"
    here = f"http://127.0.0.1:{server.server_port}/"
    for name, dataset in catalogue().items():
        assert all(file.package or file.url.startswith(host) for file in dataset.files)
        files = [f.model_copy(update={"url": f.url.replace(host, here)}) for f in dataset.files]
        monkeypatch.setitem(catalogue(), name, dataset.model_copy(update={"files": files}))
    monkeypatch.setenv("UNITMECH_DATA", str(tmp_path / "data"))
    result = CliRunner().invoke(app, ["data"])
    assert f"{len(catalogue())} of {len(catalogue())} data sets are ready" in result.output
    for name, dataset in catalogue().items():
        if dataset.target:
            frame = read_dataset(name, tmp_path / "data").frame
            assert {dataset.target, dataset.unit, dataset.time} - {""} <= set(frame), name


def test_a_missing_data_set_stops_only_the_experiment_that_needs_it(declare, tmp_path, monkeypatch):
    monkeypatch.setenv("UNITMECH_DATA", str(tmp_path / "data"))
    declare("gone")
    monkeypatch.setitem(catalogue(), "toy", catalogue()["toy"].model_copy(update={"target": "y"}))
    Project(tmp_path).papers.mkdir(parents=True)
    designs = []
    for name in ("toy", "diabetes"):
        raw = {
            "worlds": {"table": {"dataset": name}},
            "learners": ["unit"],
            "tiers": {"smoke": {"seeds": [0]}},
        }
        designs.append(resolve(raw, tmp_path, "paper", name, "smoke", name))
    schedule = plan_runs(Project(tmp_path), designs, True)
    assert [run.design.experiment for run in schedule.runs] == ["diabetes"]
    (reason,) = schedule.skipped
    assert "unitmech data toy" in reason
