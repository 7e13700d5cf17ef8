"""Plans, each task's brief, and the ledger that the records in git amount to."""
