rule generate:
    """Draw each world at each seed."""
    output:
        session.outputs("generate"),
    params:
        ticket=session.ticket("generate"),
    log:
        "results/logs/generate-{key}.log",
    shell:
        "{session.command} generate {params.ticket:q} 2>&1 | tee {log:q}"


rule seal:
    """Part the public rows from the sealed truth."""
    input:
        session.inputs("seal"),
    output:
        session.outputs("seal"),
    params:
        ticket=session.ticket("seal"),
    log:
        "results/logs/seal-{key}.log",
    shell:
        "{session.command} seal {params.ticket:q} 2>&1 | tee {log:q}"


rule corrupt:
    """Corrupt training and validation outcomes, and emit the learners' only input."""
    input:
        session.inputs("corrupt"),
    output:
        session.outputs("corrupt"),
    params:
        ticket=session.ticket("corrupt"),
    log:
        "results/logs/corrupt-{key}.log",
    shell:
        "{session.command} corrupt {params.ticket:q} 2>&1 | tee {log:q}"


rule train:
    """Train and predict, inside the truth firewall."""
    input:
        session.inputs("train"),
    output:
        session.outputs("train"),
    params:
        ticket=session.ticket("train"),
    log:
        "results/logs/train-{key}.log",
    shell:
        "{session.command} train {params.ticket:q} 2>&1 | tee {log:q}"


rule evaluate:
    """Join predictions to the sealed truth, one row a cell."""
    input:
        session.inputs("evaluate"),
    output:
        session.outputs("evaluate"),
    params:
        ticket=session.ticket("evaluate"),
    log:
        "results/logs/evaluate-{key}.log",
    shell:
        "{session.command} evaluate {params.ticket:q} 2>&1 | tee {log:q}"


rule gate:
    """Judge the run's gates."""
    localrule: True
    input:
        session.inputs("gate"),
    output:
        session.outputs("gate"),
    params:
        ticket=session.ticket("gate"),
    log:
        "results/logs/gate-{key}.log",
    shell:
        "{session.command} gate {params.ticket:q} 2>&1 | tee {log:q}"


rule ledger:
    """Record the run. The ledger is a side effect, since Snakemake deletes outputs."""
    localrule: True
    input:
        session.inputs("ledger"),
    output:
        session.outputs("ledger"),
    params:
        ticket=session.ticket("ledger"),
    log:
        "results/logs/ledger-{key}.log",
    shell:
        "{session.command} ledger {params.ticket:q} 2>&1 | tee {log:q}"
