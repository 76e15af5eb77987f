"""Tries a plug-in on a small case, before a run depends on it."""
