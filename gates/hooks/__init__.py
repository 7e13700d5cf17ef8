"""Hook managers: reading their configs, and running the commit gates."""
