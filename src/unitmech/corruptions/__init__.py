"""What a protocol can name as a corruption. The registry lists them."""
