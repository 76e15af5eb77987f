rule report:
    """Write the pages, LaTeX and figures that the ledgers have made stale."""
    localrule: True
    retries: 0
    input:
        session.receipts,
    # The report knows what is up to date, so its output is only a marker that orders the jobs.
    output:
        temp(touch(local("results/logs/report.done"))),
    params:
        python=python,
    log:
        local("results/logs/report.log"),
    conda:
        no_environment
    shell:
        "{params.python} -m unitmech report 2> {log:q}"
