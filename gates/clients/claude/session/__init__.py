"""The start and the end of a turn."""
