"""Turns designs into jobs, keyed by content."""
