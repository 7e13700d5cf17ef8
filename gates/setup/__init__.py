"""Setting a clone up, undoing that, and proving that it works."""
