"""What a protocol can name as a metric. The registry lists them."""
