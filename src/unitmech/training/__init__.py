"""The stack trainer."""
