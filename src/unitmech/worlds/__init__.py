"""What a protocol can name as a world: one module each, with one World class."""
