"""The `unitmech` command."""
