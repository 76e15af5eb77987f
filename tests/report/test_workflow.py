import shutil

from pipeline.projects import make_project
from pipeline.test_snakemake import snakemake


def test_the_report_is_the_last_rule_and_the_verdicts_the_last_words(tmp_path):
    make_project(
        tmp_path, learners={"ridge": {"use": "sklearn.linear_model.Ridge"}}, metrics=["curve"]
    )
    report = tmp_path / "results/report"
    code, output = snakemake(tmp_path, "smoke", "--dry-run")
    assert code == 0 and "\nledger " in output and "\nreport " not in output

    code, output = snakemake(tmp_path)
    assert code == 0, output
    assert output.index("The report is at") < output.index("Recorded in ledgers/study")
    assert "6 of 6 cells are complete" in (report / "study/trial/index.html").read_text()

    shutil.rmtree(report)
    (tmp_path / "results/logs/report.done").touch()
    assert snakemake(tmp_path, "report")[0] == 0
    assert (report / "index.html").exists()
