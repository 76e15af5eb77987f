"""What a reviewer runs: the audit at each depth, plans and bundles."""
