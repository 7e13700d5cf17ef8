"""Reads a command line as bash would, and lists what it runs. Nothing is executed."""
