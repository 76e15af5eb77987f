cores: all
scheduler: greedy
quiet: [rules, host, reason]
# Outputs are keyed by content and written atomically, and the workflow holds a lock of its own.
rerun-incomplete: true
rerun-triggers: [mtime]
nolock: true
