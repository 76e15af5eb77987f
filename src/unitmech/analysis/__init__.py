"""A user's table in, a result out."""
