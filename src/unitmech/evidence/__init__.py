"""Protocols, locks, gates, ledgers and the audit. Nothing here imports torch."""
