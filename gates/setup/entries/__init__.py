"""Adding our entries to each hook manager's files, and taking them out again."""
