cores: all
scheduler: greedy
quiet: [rules, host, reason]
# One failed experiment does not stop the others.
keep-going: true
# Outputs are keyed by content and checked by digest, and the workflow holds a lock of its own.
ignore-incomplete: true
rerun-incomplete: true
rerun-triggers: [mtime]
nolock: true
