"""Macros, tables and a sample paper."""
