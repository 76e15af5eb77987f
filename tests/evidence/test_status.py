import pytest
from evidence.studies import PAPER, call

from unitmech.errors import InputError


def test_a_papers_name_leaves_the_others_out(study):
    study.write("config/papers/another/paper.yaml", PAPER)
    assert call("status").output.count("helps: OPEN") == 2
    assert call("status", "p").output.count("helps: OPEN") == 1
    with pytest.raises(InputError, match="Did you mean 'another'"):
        call("status", "anther")


def test_a_frozen_experiment_is_named_until_it_runs(frozen):
    assert "p/e is frozen, and has not run." in call("status").output
    frozen.run()
    assert "has not run" not in call("status").output


def test_a_verdict_stands_beside_the_statement_that_was_tested(frozen):
    frozen.run()
    bolder = [{"id": "helps", "statement": "It always helps."}]
    frozen.write("config/papers/p/paper.yaml", PAPER | {"claims": bolder})
    assert "helps: CONFIRMED\n    It helps.\n" in call("status").output
