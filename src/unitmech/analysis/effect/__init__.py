"""A treatment's effect in a user's table: what `unitmech effect` does."""
