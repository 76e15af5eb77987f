"""Curves of an outcome against a continuous treatment."""
