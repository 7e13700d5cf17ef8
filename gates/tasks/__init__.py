"""The task pipeline: a plan, each task's brief, and the ledger that git's records amount to. See docs/pipeline.md."""
