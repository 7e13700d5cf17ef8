"""A verdict in words, with the next command."""
