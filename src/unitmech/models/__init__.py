"""Networks written for stacks: every tensor is shaped (models, features, rows)."""
