"""Reading, encoding and fetching real tables."""
