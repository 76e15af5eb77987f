"""One entry point per workflow rule."""
