"""Locks, run records and amendments, and the views derived from them."""
