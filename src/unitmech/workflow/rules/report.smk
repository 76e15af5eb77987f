rule report:
    """Write the pages, LaTeX and figures that the ledgers have made stale."""
    localrule: True
    retries: 0
    input:
        session.receipts,
    # The report knows what is up to date, so its output is only a marker that orders the jobs.
    output:
        temp(touch(session.reported)),
    params:
        python=session.python,
    log:
        "results/logs/report.log",
    conda:
        ENVIRONMENT
    shell:
        "{params.python} -P -m unitmech report 2> {log:q}"
