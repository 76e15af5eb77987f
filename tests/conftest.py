import sys

import pytest

from unitmech.cli.main import main


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `unitmech` as a terminal would. Gives its exit status, its output and its errors."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["unitmech", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
