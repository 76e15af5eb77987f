# snakemake --profile profiles/slurm. Snakemake adds profiles/default by itself.
executor: slurm
jobs: 100
# Seconds for a shared file system to show a finished job's output.
latency-wait: 60
# Slurm requeues a pre-empted job, and Snakemake submits a cancelled or failed one again.
slurm-requeue: true
retries: 3
# This works with accounting or without. Where squeue forgets jobs too soon, the workflow uses sacct.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10

# Minutes and megabytes, which grow with each attempt. Add slurm_account and slurm_partition here.
default-resources:
  runtime: 20 * attempt
  mem_mb: 2000 * attempt
set-resources:
  train:
    runtime: 60 * attempt
    mem_mb: 4000 * attempt
