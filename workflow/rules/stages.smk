# Snakemake cannot see edits to imported code, so each wildcard is a digest of one step's code and
# settings, and a file's path holds the digests of all the steps behind it:
#
#   draws    a block of worlds and seeds      scoring  the metrics
#   arms     the corruptions and levels       run      every score, and the gates
#   team     the learners of one job          lock     the protocol's lock and amendments
#
# A ticket holds the job's settings, and is all that it is told beside these paths.


include: "common.smk"


wildcard_constraints:
    **dict.fromkeys(["draws", "arms", "team", "scoring", "run", "lock"], "[0-9a-f]{16}"),


rule generate:
    """Draw each world at each seed."""
    output:
        draws=temp("results/generate/{draws}/draws.zip"),
    params:
        run=run_stage,
        ticket="results/tickets/generate-{draws}.json",
    log:
        local("results/logs/generate-{draws}.log"),
    conda:
        no_environment
    shell:
        "{params.run} generate --draws {output.draws:q} --ticket {params.ticket:q} 2> {log:q}"


rule seal:
    """Part the public rows from the sealed truth."""
    input:
        draws="results/generate/{draws}/draws.zip",
    output:
        public="results/seal/{draws}/public.zip",
        truth="results/seal/{draws}/truth.zip",
    params:
        run=run_stage,
        ticket="results/tickets/seal-{draws}.json",
    log:
        local("results/logs/seal-{draws}.log"),
    conda:
        no_environment
    shell:
        "{params.run} seal --draws {input.draws:q} --public {output.public:q} --truth {output.truth:q}"
        " --ticket {params.ticket:q} 2> {log:q}"


rule corrupt:
    """Corrupt training and validation outcomes, and emit the learners' only input."""
    input:
        public="results/seal/{draws}/public.zip",
    output:
        rows="results/corrupt/{draws}-{arms}/rows.zip",
        changes="results/corrupt/{draws}-{arms}/changes.zip",
    params:
        run=run_stage,
        ticket="results/tickets/corrupt-{draws}-{arms}.json",
    log:
        local("results/logs/corrupt-{draws}-{arms}.log"),
    conda:
        no_environment
    shell:
        "{params.run} corrupt --public {input.public:q} --rows {output.rows:q}"
        " --changes {output.changes:q} --ticket {params.ticket:q} 2> {log:q}"


rule train:
    """Train and predict, inside the truth firewall. The job proves that it cannot read `canary`."""
    input:
        rows="results/corrupt/{draws}-{arms}/rows.zip",
        canary="results/seal/{draws}/truth.zip",
    output:
        predictions="results/train/{draws}-{arms}-{team}/predictions.zip",
    params:
        run=run_stage,
        ticket="results/tickets/train-{draws}-{arms}-{team}.json",
    log:
        local("results/logs/train-{draws}-{arms}-{team}.log"),
    resources:
        gpu=gpus,
    conda:
        learners_environment
    shell:
        "{params.run} train --rows {input.rows:q} --canary {input.canary:q}"
        " --predictions {output.predictions:q} --ticket {params.ticket:q} 2> {log:q}"


rule evaluate:
    """Join predictions to the sealed truth, one row a cell."""
    input:
        public="results/seal/{draws}/public.zip",
        truth="results/seal/{draws}/truth.zip",
        changes="results/corrupt/{draws}-{arms}/changes.zip",
        predictions="results/train/{draws}-{arms}-{team}/predictions.zip",
    output:
        scores="results/evaluate/{draws}-{arms}-{team}-{scoring}/scores.json",
    params:
        run=run_stage,
        ticket="results/tickets/evaluate-{draws}-{arms}-{team}-{scoring}.json",
    log:
        local("results/logs/evaluate-{draws}-{arms}-{team}-{scoring}.log"),
    conda:
        no_environment
    shell:
        "{params.run} evaluate --public {input.public:q} --truth {input.truth:q}"
        " --changes {input.changes:q} --predictions {input.predictions:q}"
        " --scores {output.scores:q} --ticket {params.ticket:q} 2> {log:q}"


rule gate:
    """Judge the run's gates."""
    localrule: True
    input:
        scores=scores_of_run,
    output:
        judged=local("results/gate/{run}/judged.json"),
    params:
        run=run_stage,
        ticket="results/tickets/gate-{run}.json",
    log:
        local("results/logs/gate-{run}.log"),
    conda:
        no_environment
    shell:
        "{params.run} gate --scores {input.scores:q} --judged {output.judged:q}"
        " --ticket {params.ticket:q} 2> {log:q}"


rule ledger:
    """Record the run. The ledger is a side effect, since Snakemake deletes outputs."""
    localrule: True
    input:
        judged=local("results/gate/{run}/judged.json"),
    output:
        receipt=local("results/ledger/{run}-{lock}/receipt.json"),
    params:
        run=run_stage,
        ticket="results/tickets/ledger-{run}-{lock}.json",
    log:
        local("results/logs/ledger-{run}-{lock}.log"),
    conda:
        no_environment
    shell:
        "{params.run} ledger --judged {input.judged:q} --receipt {output.receipt:q}"
        " --ticket {params.ticket:q} 2> {log:q}"
