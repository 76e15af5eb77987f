# Inputs are `ancient` because a path holds the digest of all that its file depends on.


rule generate:
    """Draw each world at each seed."""
    output:
        temp(session.outputs("generate")),
    params:
        command=session.command("generate"),
    log:
        "results/logs/generate-{key}.log",
    conda:
        ENVIRONMENT
    shell:
        "{params.command:q} 2> {log:q}"


rule seal:
    """Part the public rows from the sealed truth."""
    input:
        ancient(session.inputs("seal")),
    output:
        session.outputs("seal"),
    params:
        command=session.command("seal"),
    log:
        "results/logs/seal-{key}.log",
    conda:
        ENVIRONMENT
    shell:
        "{params.command:q} 2> {log:q}"


rule corrupt:
    """Corrupt training and validation outcomes, and emit the learners' only input."""
    input:
        ancient(session.inputs("corrupt")),
    output:
        session.outputs("corrupt"),
    params:
        command=session.command("corrupt"),
    log:
        "results/logs/corrupt-{key}.log",
    conda:
        ENVIRONMENT
    shell:
        "{params.command:q} 2> {log:q}"


rule train:
    """Train and predict, inside the truth firewall."""
    input:
        ancient(session.inputs("train")),
    output:
        session.outputs("train"),
    params:
        command=session.command("train"),
    log:
        "results/logs/train-{key}.log",
    resources:
        **session.accelerator,
    conda:
        ENVIRONMENT
    shell:
        "{params.command:q} 2> {log:q}"


rule evaluate:
    """Join predictions to the sealed truth, one row a cell."""
    input:
        ancient(session.inputs("evaluate")),
    output:
        session.outputs("evaluate"),
    params:
        command=session.command("evaluate"),
    log:
        "results/logs/evaluate-{key}.log",
    conda:
        ENVIRONMENT
    shell:
        "{params.command:q} 2> {log:q}"


rule gate:
    """Judge the run's gates."""
    localrule: True
    input:
        ancient(session.inputs("gate")),
    output:
        session.outputs("gate"),
    params:
        command=session.command("gate"),
    log:
        "results/logs/gate-{key}.log",
    conda:
        ENVIRONMENT
    shell:
        "{params.command:q} 2> {log:q}"


rule ledger:
    """Record the run. The ledger is a side effect, since Snakemake deletes outputs."""
    localrule: True
    input:
        ancient(session.inputs("ledger")),
    output:
        session.outputs("ledger"),
    params:
        command=session.command("ledger"),
    log:
        "results/logs/ledger-{key}.log",
    conda:
        ENVIRONMENT
    shell:
        "{params.command:q} 2> {log:q}"
