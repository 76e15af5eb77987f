"""The depths of the audit that score or train again."""
