"""The robustness screen on a user's own table, behind `unitmech compare`."""
