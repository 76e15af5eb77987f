"""What a protocol can name as a world. The registry lists them."""
