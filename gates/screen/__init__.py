"""A person's review at a terminal."""
