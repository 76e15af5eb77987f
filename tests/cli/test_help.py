from typer.testing import CliRunner

from unitmech.cli.main import COMMANDS, app


def test_each_command_has_one_whole_line_on_a_narrow_terminal():
    output = CliRunner().invoke(app, ["--help"], terminal_width=78).output
    lines = output.partition("Commands:\n")[2].splitlines()
    assert [line.split()[0] for line in lines] == [command.__name__ for command in COMMANDS]
    assert [line for line in lines if line.endswith("...")] == []
